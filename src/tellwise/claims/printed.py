"""The claims that a picture's text settles, so that no model need be asked about them."""

from collections.abc import Iterable

from tellwise.claims.parsing import Form, Statement
from tellwise.language.quoting import Sources, words_in
from tellwise.scene import Scene
from tellwise.vision.kinds import GRAPHIC_KINDS

_OF_LOOKS = (Form.THING, Form.COLOUR, Form.COUNT)
_STANDING_FOR_TEXT = frozenset(
    "content data heading information item label subtitle text title total word".split()
)
_SURE, _BARELY = 3.0, 0.3
# On lines that the recogniser is less sure of than this, it often has a letter wrong.
_CLEAR = 0.97


def sources_of(scene: Scene, context: str = "") -> Sources:
    return Sources(tuple(it.text for it in scene.printed), context)


def sorted_out(
    scene: Scene, said: Iterable[Statement], text: str, context: str
) -> tuple[dict[Statement, float], list[Statement]]:
    """The margin by which the text bears out or belies some, and those to ask about.

    The rest cannot be checked by looking: a name from the page, or how a diagram's labels relate.
    """
    if not scene.genre:
        return {}, list(said)
    printed, given = sources_of(scene), sources_of(scene, context)
    is_graphic = scene.genre.kind in GRAPHIC_KINDS or scene.genre.name in ("receipt", "page")
    settled, open_ = {}, []
    for each in said:
        words = text[slice(*each.span)]
        is_name = each.span[0] > 0 and words[0].isupper()
        if each.form is Form.QUOTE and scene.lines:
            settled[each] = _as_read(scene, words) if printed.prints(words) else -_SURE
        elif scene.genre.kind != "photo" and text[: each.span[1]].lower().endswith(
            scene.genre.name
        ):
            settled[each] = _SURE
        elif (is_name or is_graphic) and given.has_word(words):
            settled |= {each: _SURE} if printed.has_word(words) and each.form is Form.THING else {}
        elif not is_graphic or _is_plain_to_see(each):
            open_.append(each)
    return settled, open_


def _is_plain_to_see(said: Statement) -> bool:
    """In a graphic, a general noun such as a receipt's "items" stands for text."""
    if said.form is Form.THING and said.about:
        return said.about.head.lemma not in _STANDING_FOR_TEXT
    return said.form in (*_OF_LOOKS, Form.QUOTE)


def _as_read(scene: Scene, quotation: str) -> float:
    return _SURE if is_clear(scene, quotation) else _BARELY


def is_clear(scene: Scene, quotation: str) -> bool:
    """Whether every word of it stands on a clear line, where its spaces may have been lost."""
    clear = ["".join(words_in(it.text)) for it in scene.lines if it.confidence >= _CLEAR]
    return all(any(word in line for line in clear) for word in words_in(quotation))

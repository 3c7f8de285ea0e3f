"""Chooses among checked sentences those that meet the limits at the least risk, and joins them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

from tellwise.details.writing import PARTS, Sentence, shifted
from tellwise.language.clip_tokens import count_tokens
from tellwise.language.lexicon import Lexicon
from tellwise.language.tagging import Part, count_words, tag
from tellwise.language.word_classes import COLOURS
from tellwise.request import Request
from tellwise.results import Caption, Claim
from tellwise.search.frame import Frame
from tellwise.search.limits import measure

Slot = Sequence[Sentence]
"""Ways to say one thing, of which a text takes at most one."""

# A sentence that is riskier than this is used only to reach the length.
_WORTH_OF_A_SENTENCE, _WORTH_OF_A_CLAIM = 0.25, 0.04
_MEASURED = 24
# These say where or how something is, not what.
_FILLERS = PARTS | frozenset(
    "background foreground side plain picture photo visible stand sit lie fill cover rest hang run "
    "distance wear made behind nearby standing sitting lying front top".split()
)
_SAME = {
    word: words[0]
    for words in map(
        str.split,
        (
            "couch sofa",
            "road street",
            "sea ocean water lake river pond",
            "grass lawn",
            "cloth tablecloth",
            "pants pant trousers trouser jeans jean",
            "television tv",
            "bicycle bike",
            "airplane plane jet",
        ),
    )
    for word in words
}


def content_of(text: str) -> set[str]:
    words = (it for it in tag(text) if it.part is not Part.FUNCTION)
    return {it.lemma for it in words if _FILLERS.isdisjoint((it.lemma, it.lower))}


def adds_to(said: Sequence[str], text: str) -> bool:
    """Whether it brings a new thing, or says of a known one what no earlier sentence did."""
    own, earlier = content_of(text), [set(map(_usual_name, content_of(it))) for it in said]
    words = [it for it in tag(text) if it.lemma in own]
    known = set[str]().union(*earlier)
    nouns = [
        _usual_name(it.lemma) for it in words if it.part is Part.NOUN and it.lower not in COLOURS
    ]
    if not nouns:
        is_said = any("background is" in each for each in said)
        return bool(own) and text.startswith("The background is") and not is_said
    is_new = [it not in known for it in nouns]
    if any(is_new) or len(nouns) > 2:
        return 2 * sum(is_new) >= len(nouns) - 1
    looks = {it.lemma for it in words if it.part is Part.ADJECTIVE or it.lower in COLOURS}
    told = {it for each in earlier if each.intersection(nouns) for it in each}
    return len(looks - told) > len(looks & told)


def _usual_name(lemma: str) -> str:
    return _SAME.get(lemma, lemma)


def assembled(opening: Slot, slots: Sequence[Slot], request: Request, lexicon: Lexicon) -> Caption:
    """One of the openings, which hold the user's prefix, then the best of the slots, in order."""
    frame = Frame(suffix=request.suffix)
    chosen: list[tuple[Sentence, ...]] = [(each,) for each in opening]
    for slot in filter(None, slots):
        longer = [(*some, each) for some, each in product(chosen, slot)]
        chosen = _pruned([*chosen, *longer], request, frame)
    chosen.sort(key=lambda some: (_shortfall(some, request, frame), _cost(some)))
    # The level can only be measured on a whole text.
    tried = chosen[: _MEASURED if request.level else 1]
    measured = [(measure(frame.around(_joined(it)), request, lexicon), it) for it in tried]
    checked, best = min(measured, key=lambda it: it[0].shortfall)
    claims: list[Claim] = []
    start = 0
    for sentence in best:
        claims += shifted(sentence.claims, start)
        start += len(sentence.text) + 1
    return replace(checked.caption, claims=tuple(claims))


def _joined(sentences: Iterable[Sentence]) -> str:
    return " ".join(it.text for it in sentences)


def _cost(sentences: Sequence[Sentence]) -> float:
    return sum(
        it.risk - _WORTH_OF_A_SENTENCE - _WORTH_OF_A_CLAIM * len(it.claims) for it in sentences
    )


def _excess(text: str, request: Request) -> float:
    """In words, roughly."""
    most_words = request.words[1] if request.words else math.inf
    return max(
        count_words(text) - most_words,
        (len(text) - (request.max_chars or math.inf)) / 4,
        count_tokens(text) - request.max_tokens if request.max_tokens else 0,
        0,
    )


def _shortfall(
    sentences: Sequence[Sentence], request: Request, frame: Frame
) -> tuple[float, float]:
    """Running over is the worse miss: a trainer cuts the text, and a form refuses it."""
    text = frame.around(_joined(sentences))
    return _excess(text, request), max((request.words or (0,))[0] - count_words(text), 0)


def _pruned(
    choices: Sequence[tuple[Sentence, ...]], request: Request, frame: Frame
) -> list[tuple[Sentence, ...]]:
    """The cheapest of each length in words, of those that are not too long already."""
    by_length: dict[int, tuple[Sentence, ...]] = {}
    for some in sorted(choices, key=_cost):
        text = frame.around(_joined(some))
        if len(some) == 1 or not _excess(text, request):
            by_length.setdefault(count_words(text), some)
    return list(by_length.values())

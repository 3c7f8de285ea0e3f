"""How a picture was made: its medium, framing and light, each chosen from a closed set."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tellwise.details import prompts
from tellwise.details.writing import Sentence
from tellwise.language.grammar import indefinite_article
from tellwise.models.engine.adapter import Role
from tellwise.request import Effort, Request
from tellwise.results import Claim
from tellwise.scene import Scene
from tellwise.search.bans import Ban


class Term(NamedTuple):
    """One thing to say, as a tag and as part of a sentence."""

    tag: str
    phrase: str
    answers: str
    """The adapter's answers that bear it out."""
    least: float = 0.6
    """The probability that they need together."""


# For each question the first term that is likely enough is taken, so the vaguer ones come last.
_MEDIA = (
    Term("black and white photo", "black and white photo", "Monochrome"),
    Term("photo", "photo", "Photo Monochrome", 0.5),
    Term("painting", "painting", "Painting"),
    Term("drawing", "drawing", "Drawing"),
    Term("cartoon", "cartoon", "Cartoon"),
    Term("pixel art", "piece of pixel art", "Pixel"),
    Term("screenshot", "screenshot", "Screenshot"),
    Term("chart", "chart", "Chart"),
    Term("diagram", "diagram", "Diagram"),
    Term("document", "document", "Page"),
    Term("poster", "poster", "Poster"),
    Term("logo", "logo", "Logo"),
    Term("illustration", "illustration", "Illustration Painting Drawing Cartoon Pixel"),
)
_FRAMINGS = (
    Term("close-up", "a close-up", "Close"),
    Term("medium shot", "a medium shot", "Medium"),
    Term("full shot", "a full shot", "Full"),
    Term("wide shot", "a wide shot", "Wide"),
    Term("", "", "None"),
)
_PLACES = (
    Term("indoors", "indoors", "Indoors", 0.8),
    Term("outdoors", "outdoors", "Outdoors", 0.8),
    Term("", "", "Neither"),
)
_ANGLES = (
    Term("from above", "from above", "Above", 0.7),
    Term("from below", "from below", "Below", 0.7),
    Term("", "", "Level"),
)
_LIGHTS = (
    Term("sunlight", "in bright sunlight", "Sunny", 0.75),
    Term("overcast", "in overcast light", "Overcast", 0.7),
    Term("dusk", "in low sunlight", "Dusk", 0.7),
    Term("night", "at night", "Night", 0.7),
    Term("flash", "with a flash", "Flash", 0.8),
    Term("studio light", "in even studio light", "Studio", 0.7),
    Term("warm light", "in warm light", "Warm"),
    Term("dim light", "in dim light", "Dim Night", 0.7),
    Term("daylight", "in daylight", "Daylight Sunny Overcast Dusk", 0.8),
    Term("artificial light", "in artificial light", "Indoor Warm Flash Studio", 0.85),
)
_FOCUSES = (
    Term("blurred background", "with a blurred background", "Blurred", 0.7),
    Term("", "", "Sharp"),
)
_TERMS = {
    prompts.MEDIUM: _MEDIA,
    prompts.FRAMING: _FRAMINGS,
    prompts.PLACE: _PLACES,
    prompts.ANGLE: _ANGLES,
    prompts.LIGHT: _LIGHTS,
    prompts.FOCUS: _FOCUSES,
}


class Trait(NamedTuple):
    tag: str
    phrase: str
    chance: float


@dataclass(frozen=True)
class View:
    """What the model is unsure of is None. Only a photo has more than its medium."""

    medium: Trait | None = None
    framing: Trait | None = None
    place: Trait | None = None
    angle: Trait | None = None
    light: Trait | None = None
    focus: Trait | None = None

    @property
    def is_photo(self) -> bool:
        return bool(self.medium and self.medium.tag.endswith("photo"))

    def __iter__(self) -> Iterator[Trait]:
        return filter(None, vars(self).values())

    def without(self, banned: Ban) -> "View":
        traits = vars(self).values()
        return View(*(it if it and not banned.first(it.phrase) else None for it in traits))


def medium_of(scene: Scene, request: Request) -> Trait | None:
    return _traits(scene, {prompts.MEDIUM: _MEDIA}, request)[0]


def view_of(scene: Scene, request: Request) -> View:
    view = View(*_traits(scene, _TERMS, request))
    return view if view.is_photo else View(view.medium)


def view_sentences(view: View) -> list[Sentence]:
    """Ways to say it, from the fullest to the shortest."""
    if not view.medium:
        return []
    if not view.is_photo:
        start = f"The picture is {indefinite_article(view.medium.phrase)}"
        return [_sentence(start, [view.medium], view)]
    found = []
    ways = [view.place, view.angle, view.light, view.focus]
    for kept in (ways, ways[:3], ways[2:3], ways[:1], []):
        how: list[Trait | str] = [it for it in kept if it]
        if view.framing:
            parts = ["is", view.framing, *(["taken", *how] if how else [])]
            found.append(_sentence("The", [view.medium, *parts], view))
        elif how:
            found.append(_sentence("The", [view.medium, "was taken", *how], view))
    if not found and view.medium.tag != "photo":
        found.append(_sentence("It is a", [view.medium], view))
    return list(dict.fromkeys(found))


def _sentence(text: str, parts: list[Trait | str], view: View) -> Sentence:
    claims = []
    for part in parts:
        if isinstance(part, str):
            text += f" {part}"
            continue
        text += ", " if part is view.focus and view.light else " "
        span = len(text), len(text) + len(part.phrase)
        claims.append(Claim(part.phrase, span, "object", part.chance, True))
        text += part.phrase
    # A near miss, such as a medium shot called a full one, is not false.
    return Sentence(f"{text}.", tuple(claims), sum(1 - it.support for it in claims) / 4)


def _traits(
    scene: Scene, asked: Mapping[str, tuple[Term, ...]], request: Request
) -> list[Trait | None]:
    engine = scene.models.engine
    encoded = scene.encoded_by(engine)
    start = engine.start(engine.quickly(encoded) if request.effort is Effort.QUICK else encoded)
    questions = [
        (prompt, list(dict.fromkeys(word for term in terms for word in term.answers.split())))
        for prompt, terms in asked.items()
    ]
    answered = engine.choose(start, questions, Role.DETAIL)
    return [
        _likely(asked[prompt], dict(zip(words, np.exp(logprobs).tolist(), strict=True)))
        for (prompt, words), logprobs in zip(questions, answered, strict=True)
    ]


def _likely(terms: tuple[Term, ...], chances: Mapping[str, float]) -> Trait | None:
    for term in terms:
        chance = sum(chances[word] for word in term.answers.split())
        if term.tag and chance >= term.least:
            return Trait(term.tag, term.phrase, round(min(chance, 1.0), 4))
    return None

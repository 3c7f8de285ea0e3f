"""How a picture was made: its medium, framing and light, each chosen from a closed set.

A photo's traits come from linear probes on the mean image token, which `scripts.train_view` fits.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from tellwise.arrays import Floats, log_softmax
from tellwise.claims.asking import chances
from tellwise.claims.questions import Question
from tellwise.details.writing import Sentence
from tellwise.language.grammar import indefinite_article
from tellwise.request import Effort, Request
from tellwise.results import Claim
from tellwise.scene import Scene
from tellwise.search.bans import Ban
from tellwise.vision.kinds import Probe, genre_of

SHIPPED = Path(__file__).parent / "data" / "view.safetensors"
"""Each row is named for a trait and one of its labels: "light sunny"."""

_SURE_OF_KIND = 0.6
_FAINTEST_COLOUR = 10  # of 255, between a pixel's channels


class Term(NamedTuple):
    """One thing to say, as a tag and as part of a sentence."""

    tag: str
    phrase: str
    labels: str
    """Those that bear it out."""
    least: float = 0.65
    """The probability that they need together."""


# The first term that is likely enough is taken, so the vaguer ones come last.
_ART = (
    Term("painting", "painting", "painting"),
    Term("drawing", "drawing", "drawing"),
    Term("cartoon", "cartoon", "cartoon"),
    Term("illustration", "illustration", "illustration painting drawing cartoon"),
)
_WHICH_ART = Question(
    "Is this a painting, a drawing, a cartoon or an illustration?\nAnswer briefly.",
    tuple(_ART[-1].labels.split()),
)
_NIGHT = Term("night", "at night", "night", 0.8)
_DAY_OR_NIGHT = Question("Is it day or night?\nAnswer briefly.", ("day", "night"))
TERMS = {
    "framing": (
        Term("close-up", "a close-up", "close", 0.5),
        Term("medium shot", "a medium shot", "medium", 0.5),
        Term("full shot", "a full shot", "full", 0.5),
        Term("wide shot", "a wide shot", "wide", 0.5),
    ),
    "place": (
        Term("indoors", "indoors", "indoors", 0.85),
        Term("outdoors", "outdoors", "outdoors", 0.85),
    ),
    "angle": (
        Term("from above", "from above", "above", 0.8),
        Term("from below", "from below", "below", 0.8),
    ),
    "light": (
        Term("sunlight", "in bright sunlight", "sunny", 0.9),
        Term("overcast", "in overcast light", "overcast", 0.93),
        Term("dusk", "in low sunlight", "dusk", 0.85),
        _NIGHT,
        Term("flash", "with a flash", "flash", 0.95),
        Term("studio light", "in even studio light", "studio", 0.7),
        Term("warm light", "in warm light", "warm", 0.85),
        Term("dim light", "in dim light", "dim night", 0.7),
        Term("daylight", "in daylight", "daylight sunny overcast dusk", 0.8),
        Term("artificial light", "in artificial light", "indoor warm flash studio", 0.9),
    ),
    "focus": (Term("blurred background", "with a blurred background", "blurred", 0.6),),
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


def view_of(scene: Scene, request: Request) -> View:
    engine = scene.models.engine
    encoded = scene.encoded_by(engine)
    tokens = (
        engine.quickly(encoded) if request.effort is Effort.QUICK else encoded
    ).features.tokens
    genre = genre_of(tokens, engine.base.name)
    if not genre or genre.chance < _SURE_OF_KIND:
        return View()
    if genre.kind == "art":
        return View(likeliest(_ART, chances(scene, _WHICH_ART)))
    name = (
        "black and white photo" if genre.kind == "photo" and _is_grey(scene.picture) else genre.name
    )
    medium = Trait(name, name, round(genre.chance, 4))
    if genre.kind != "photo":
        return View(medium)
    found = label_chances(Probe.load(SHIPPED), tokens.mean(0))
    view = View(medium, **{name: likeliest(terms, found[name]) for name, terms in TERMS.items()})
    if request.effort is Effort.QUICK or found["place"]["outdoors"] < 0.5:
        return view
    # The probe has seen few nights, and takes floodlights for the sun.
    night = chances(scene, _DAY_OR_NIGHT)["night"]
    at_night = likeliest([_NIGHT], {"night": night})
    return view if night < 0.5 else replace(view, light=at_night)


def label_chances(probe: Probe, mean: Floats) -> dict[str, dict[str, float]]:
    """For each trait, the probability of each of its labels."""
    logits = probe.weight @ (mean / np.linalg.norm(mean)) + probe.bias
    traits, labels = np.array([row.split() for row in probe.genres]).T
    own = {trait: traits == trait for trait in TERMS}
    return {
        trait: dict(zip(labels[rows], np.exp(log_softmax(logits[rows])).tolist(), strict=True))
        for trait, rows in own.items()
    }


def likeliest(terms: Sequence[Term], found: Mapping[str, float]) -> Trait | None:
    for term in terms:
        if (chance := sum(found[label] for label in term.labels.split())) >= term.least:
            return Trait(term.tag, term.phrase, round(min(chance, 1.0), 4))
    return None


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
    return Sentence(f"{text}.", tuple(claims), sum(1 - it.support for it in claims) / 10)


def _is_grey(picture: Image.Image) -> bool:
    spread = np.ptp(np.asarray(picture.resize((64, 64), Image.Resampling.BOX)), axis=2)
    return bool(np.quantile(spread, 0.995) < _FAINTEST_COLOUR)

"""What a query means: the vectors that pictures are compared with, and the words it stands for."""

import re

import numpy as np

from tellwise.arrays import Floats
from tellwise.collection.index.query import Query
from tellwise.language.lexicon import is_listed
from tellwise.language.word_classes import DETERMINERS
from tellwise.vision.match import Matcher

# Some pictures are close to every short text. The mean of these is taken off, so that those lose.
_ANY_THING = (
    "lamp", "river", "shoe", "bridge", "a photo of a child", "a photo of a tower",
    "a photo of a cake", "a photo of a hammer",
)  # fmt: skip
_SHARE_TAKEN_OFF = 0.8

# Captions seldom use a general word, so SigLIP knows it less well than it knows the kinds.
_KINDS = {
    ("animal", "animals"): "dog cat bird horse cow fish",
    ("building", "buildings"): "house church tower skyscraper barn castle",
    ("child", "children", "kid", "kids"): "boy girl baby",
    ("clothes", "clothing"): "shirt dress jacket trousers",
    ("drink", "drinks"): "coffee beer wine juice",
    ("food", "meal", "meals"): "sandwich pizza cake salad fruit meat",
    ("fruit", "fruits"): "apple banana berry grape",
    ("furniture",): "chair table sofa bed desk",
    ("instrument", "instruments"): "guitar piano violin drum trumpet",
    ("men",): "man",
    ("person", "people", "someone", "human", "humans"): "man woman boy girl crowd",
    ("pet", "pets"): "dog cat",
    ("plant", "plants"): "flower tree bush houseplant",
    ("vehicle", "vehicles"): "car bus truck motorcycle train boat",
    ("water",): "river lake sea pool",
    ("women",): "woman",
}


def kinds_of(word: str) -> list[str]:
    """The commonest kinds of a general word's thing; none for any other word."""
    return next((kinds.split() for words, kinds in _KINDS.items() if word in words), [])


def directions_of(matcher: Matcher, query: Query) -> Floats:
    """[width, count]: a picture fits as well as it fits the nearest of these."""
    text = query.meaning or ""
    article = "" if text.split()[0].lower() in DETERMINERS else "a "
    # Two wordings, since SigLIP takes a bare noun for a printed word as readily as for a thing.
    own = matcher.embed_texts([text, f"a photo of {article}{text}"]).mean(0)
    kinds = kinds_of(query.words[0]) if len(query.words) == 1 else []
    rows = np.vstack([own, *(matcher.embed_texts([f"a photo of a {kind}"]) for kind in kinds)])
    return np.asarray(rows - _SHARE_TAKEN_OFF * matcher.embed_texts(_ANY_THING).mean(0)).T


def is_english(word: str) -> bool:
    parts = word.split("-")
    stems = (re.sub(f"{end}$", "", it) for it in parts for end in ("", "s", "es", "ing", "ed"))
    return any(map(is_listed, stems))

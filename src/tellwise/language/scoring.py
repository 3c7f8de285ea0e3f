"""The public way to score a text."""

import os
from collections.abc import Mapping
from pathlib import Path

from tellwise.errors import DataError, RequestError
from tellwise.language.lexicon import Lexicon
from tellwise.language.paper_score import paper_score
from tellwise.language.ratings import read_ratings
from tellwise.language.score import score_text
from tellwise.results import Score

LexiconSource = str | os.PathLike[str] | Mapping[str, float] | None
"""A table of word ratings, or the ratings themselves from 0 to 1."""

_METHODS = {"tellwise": score_text, "paper": paper_score}
_LONGEST_TEXT = 10_000


def open_lexicon(source: LexiconSource) -> Lexicon:
    if source is None:
        return Lexicon()
    if not isinstance(source, Mapping):
        return Lexicon(read_ratings(Path(source)))
    for word, rating in source.items():
        if not 0 <= rating <= 1:
            raise RequestError(f"the rating of {word!r} must be from 0 to 1, not {rating!r}")
    return Lexicon({word.lower(): rating for word, rating in source.items()})


def score_with(lexicon: Lexicon, text: str, method: str) -> Score:
    if method not in _METHODS:
        raise RequestError(f"unknown method {method!r}; use {' or '.join(_METHODS)}")
    if not text.strip():
        raise DataError("the text is empty")
    if len(text) > _LONGEST_TEXT:
        raise DataError(f"the text is over {_LONGEST_TEXT:,} characters; score its sentences")
    return _METHODS[method](text, lexicon)


def score(text: str, *, method: str = "tellwise", lexicon: LexiconSource = None) -> Score:
    """A text's imageability and level, with each word's part in it.

    `method="paper"` gives Eq. 1 of Kastner et al. Ratings in `lexicon` come first.
    """
    return score_with(open_lexicon(lexicon), text, method)


def imageability(text: str, *, method: str = "tellwise", lexicon: LexiconSource = None) -> float:
    """How easily a text calls up a picture, from 0 (abstract) to 1 (vivid)."""
    return score(text, method=method, lexicon=lexicon).imageability

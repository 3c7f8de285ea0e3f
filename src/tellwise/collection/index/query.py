"""What a search is asked, checked before any work."""

import unicodedata
from dataclasses import dataclass
from itertools import groupby

from tellwise.errors import RequestError
from tellwise.language.word_classes import DETERMINERS, LINKS

LONGEST_QUERY = 1000
USUAL_TOP = 20

_FILLERS = LINKS | DETERMINERS | {"it", "them", "there", "photo", "photos", "picture", "image"}
_JOINERS = "-_./\\:@&'\u2019"


@dataclass(frozen=True)
class Query:
    """Plain text, in which no quote or sign is an operator."""

    text: str

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise RequestError(f"the query must be text, not {type(self.text).__name__}")
        if len(self.text) > LONGEST_QUERY:
            raise RequestError(
                f"the query has {len(self.text):,} characters; the most is {LONGEST_QUERY:,}"
            )
        if not any(each.isprintable() and not each.isspace() for each in self.text):
            raise RequestError("the query is empty; say what the photo shows")

    @property
    def words(self) -> list[str]:
        """Those to look for in texts. "T-shirt" is one, and "the" none unless there is no other."""
        runs = ("".join(run) for is_word, run in groupby(self.text, _is_in_words) if is_word)
        words = (run.lower().replace("\u2019", "'").strip(_JOINERS) for run in runs)
        distinct = list(dict.fromkeys(word.removesuffix("'s") for word in words if word))
        return [word for word in distinct if word not in _FILLERS] or distinct

    @property
    def meaning(self) -> str | None:
        """For the model, which would run "black/white" together; None if it has no letter."""
        text = unicodedata.normalize("NFKC", self.text).replace("\u2019", "'")
        spaced = "".join(it if it.isalnum() or it == "'" else " " for it in text)
        return " ".join(spaced.split()) if any(map(str.isalpha, text)) else None


def query_of(text: str | None, *, has_picture: bool) -> Query | None:
    if text is None and not has_picture:
        raise RequestError("say what to search for: a query, or a picture that it is like")
    return None if text is None else Query(text)


def checked_top(top: object) -> int:
    if isinstance(top, bool) or not isinstance(top, int) or top < 1:
        raise RequestError(f"top must be a whole number of at least 1, not {top!r}")
    return top


def _is_in_words(character: str) -> bool:
    category = unicodedata.category(character)
    return category[0] in "LNM" or category == "So" or character in _JOINERS

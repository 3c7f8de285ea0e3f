"""A caption as trainers read it: items parted by commas, of which the short ones are tags."""

import re
import unicodedata
from collections.abc import Iterable

from tellwise.errors import RequestError
from tellwise.language.word_classes import DETERMINERS

LONGEST_TAG = 6
"""In words."""

# Neither "st. bernard" nor "u.s." nor "!?" is a sentence.
_SENTENCE_END = re.compile(r"\w\w[\"'\u201d)]?[.!?][\"'\u201d)]?(?:$|\s+(?=[A-Z]\w* ))")
_LONGEST_TRIGGER = 3


def key_of(tag: str) -> str:
    """The same for any letter case and spacing, and whether accents are composed or not."""
    return " ".join(unicodedata.normalize("NFKC", tag).casefold().split())


def one_tag(text: str) -> str:
    """What a person typed, if it would be read back as one tag."""
    tag = " ".join(text.split())
    if not tag:
        raise RequestError("a tag cannot be empty")
    if tags_in(tag) != [tag]:
        raise RequestError(f"a tag is up to {LONGEST_TAG} words, with no comma or full stop")
    return tag


def tags_in(caption: str) -> list[str]:
    """Those before and after any sentences, whose own commas part no tags."""
    items = caption.split(",")
    return [items[at].strip() for at in _places(items)]


def has_tags(caption: str, wanted: Iterable[str], unwanted: Iterable[str] = ()) -> bool:
    own = set(map(key_of, tags_in(caption)))
    return own.issuperset(map(key_of, wanted)) and own.isdisjoint(map(key_of, unwanted))


def with_tag(caption: str, tag: str, *, first: bool = False) -> str:
    """A tag that is there already stays where it is, unless it must come first."""
    has_it = has_tags(caption, [tag])
    if has_it and (not first or key_of(caption.partition(",")[0]) == key_of(tag)):
        return caption
    rest = (without_tag(caption, tag) if has_it else caption).strip(", \r\n\t")
    return ", ".join(filter(None, (tag, rest) if first else (rest, tag)))


def without_tag(caption: str, tag: str) -> str:
    items = caption.split(",")
    places = _places_of(items, tag)
    kept = (item for at, item in enumerate(items) if at not in places)
    return ",".join(kept).strip() if places else caption


def with_tag_renamed(caption: str, tag: str, name: str) -> str:
    """If the new name is there already, the two become one, in the earlier place."""
    items = caption.split(",")
    if not (places := _places_of(items, tag)):
        return caption
    first, *others = sorted({*places, *_places_of(items, name)})
    items[first] = items[first].replace(items[first].strip(), name)
    return ",".join(item for at, item in enumerate(items) if at not in others)


def _places_of(items: list[str], tag: str) -> list[int]:
    return [at for at in _places(items) if key_of(items[at]) == key_of(tag)]


def _places(items: list[str]) -> list[int]:
    words = [item.split() for item in items]
    places = [at for at, own in enumerate(words) if 0 < len(own) <= LONGEST_TAG]
    ends = [at for at, item in enumerate(items) if _SENTENCE_END.search(item.strip())]
    if not ends:
        return places
    # A sentence begins with a capital, unless it follows a trigger word such as "ohwx,".
    before = [(at, own) for at, own in enumerate(words[: ends[0] + 1]) if own]
    last = max((at for at, own in before if _may_open(own)), default=0)
    capitals = [at for at, own in before if own[0].istitle() and (at >= last or not _may_lead(own))]
    start = (capitals or [at for at, own in before if not _may_lead(own)] or ends)[0]
    return [at for at in places if not start <= at <= ends[-1]]


def _may_open(words: list[str]) -> bool:
    return words[0].istitle() or words[0] in DETERMINERS


def _may_lead(words: list[str]) -> bool:
    return len(words) <= _LONGEST_TRIGGER and words[0].lower() not in DETERMINERS

"""The things that a sentence names, each with the words that describe it."""

from collections.abc import Sequence
from dataclasses import dataclass

from tellwise.language import wordnet
from tellwise.language.names import is_in_name
from tellwise.language.tagging import Part, Word, tag
from tellwise.language.word_classes import (
    COLOURS,
    DETERMINERS,
    FRAMING_NOUNS,
    LOOKS,
)

_SINGULAR = frozenset({"a", "an", "one", "another", "each"})
_PRONOUNS = frozenset({"that", "which"})
_NO_THINGS = FRAMING_NOUNS | {"indoors", "outdoors", "others", "one", "motion"}
_PLURAL_MODIFIERS = frozenset({"sports", "clothes", "tennis", "glasses", "arts", "games"})
_ING_NOUNS = frozenset(
    "awning building ceiling clothing dressing frosting icing landing painting railing seating "
    "siding string stuffing swing topping wing ring king thing something pudding drawing".split()
)
_NAME_STARTS = frozenset({"dining", "double", "hot", "living", "parking", "potted", "teddy"})
_NAMED_KINDS = frozenset({"artifact", "animal", "food"})
_CANS = frozenset({"trash", "garbage", "soda", "beer", "tin"})
_ALIVE = frozenset({"person", "people", "someone", "animal", "pet"})
_WORN = frozenset(
    "clothing footwear spectacles headdress helmet glasses sunglasses goggles top tank shorts "
    "pants jeans wetsuit hoodie tie outfit clothes gear".split()
)
_PLURAL_ACTIONS = frozenset("sit stand lie rest graze ride walk hold fill".split())
_ACTIONS = _PLURAL_ACTIONS | frozenset(
    "carries catches cuts displays eats flies floats grazes hangs holds jumps leans lies looks "
    "moves passes perches plays poses pulls reaches rests rides rises runs sails shows sits sleeps "
    "smiles soars stands swings throws travels waits walks watches wears".split()
)


@dataclass(frozen=True)
class NounPhrase:
    words: tuple[Word, ...]
    text: str

    @property
    def span(self) -> tuple[int, int]:
        return self.words[0].start, self.words[-1].end

    @property
    def head(self) -> Word:
        return self.words[-1]

    @property
    def is_plural(self) -> bool:
        return self.head.lower != self.head.lemma or self.head.lower in ("people", "cattle")

    @property
    def nouns(self) -> tuple[Word, ...]:
        """The thing's own name: "tennis racket" in "a red tennis racket"."""
        start = len(self.words) - 1
        while start and _joins_name(self.words[start - 1], self.words[start]):
            start -= 1
        return self.words[start:]

    @property
    def name(self) -> str:
        return " ".join(word.lower for word in self.nouns)

    @property
    def is_proper(self) -> bool:
        """Whether it is a name, as "the Taj Mahal" is and "a Boston terrier" is not."""
        return (
            self.head.text.istitle()
            and self.head.start > 0
            and self.words[0].lower not in _SINGULAR
        )

    @property
    def singular(self) -> str:
        """Its name, for one."""
        last = "person" if self.head.lower == "people" else self.head.lemma
        return " ".join([*(word.lower for word in self.nouns[:-1]), last])

    @property
    def attributes(self) -> tuple[str, ...]:
        before = self.words[: -len(self.nouns)]
        return tuple(word.lower for word in before if word.part is not Part.FUNCTION)


def noun_phrases(text: str) -> list[NounPhrase]:
    """Those that name something visible: in "a group of people in the distance", only "people"."""
    words, start = tag(text), 0
    found: list[NounPhrase] = []
    while start < len(words):
        end = start if words[start].lower in _PRONOUNS else _end_of_phrase(words, start)
        run = words[start:end]
        follows_on = found and len(run) == 1 and found[-1].head is words[start - 1]
        is_activity = len(run) == 1 and start and _is_activity(words[start - 1], run[0])
        if run and not follows_on and not is_activity and _names_a_thing(run):
            found.append(NounPhrase(run, text[run[0].start : run[-1].end]))
        start = max(end, start + 1)
    return found


def _is_activity(before: Word, word: Word) -> bool:
    """As in "is windsurfing" and "a room for cooking"."""
    return word.lower.endswith("ing") and (before.lower == "for" or before.tag[:2] == "VB")


def _names_a_thing(run: Sequence[Word]) -> bool:
    head = run[-1]
    if head.lower in ("top", "background"):  # "a white top" is worn; "the top" is a place
        return len(run) > 1 and (run[-2].lower in COLOURS or run[-2].lower == "tank")
    return head.lemma not in _NO_THINGS and head.lower not in _NO_THINGS


def is_alive(phrase: NounPhrase) -> bool:
    """Whether it names a person or an animal."""
    lemma = phrase.head.lemma
    is_toy = phrase.nouns[0].lower in ("teddy", "toy") or "stuffed" in phrase.attributes
    return not is_toy and not _ALIVE.isdisjoint({lemma, *wordnet.hypernyms(lemma)})


def is_worn(phrase: NounPhrase) -> bool:
    lemma = phrase.head.lemma
    return not _WORN.isdisjoint({lemma, phrase.head.lower, *wordnet.hypernyms(lemma)})


def _end_of_phrase(words: Sequence[Word], start: int) -> int:
    """Just past the last noun of the phrase that begins here, or `start` if none does."""
    at = end = start
    while at < len(words) and (words[at].lower in DETERMINERS or words[at].tag == "CRD"):
        at += 1
    first = at
    # "A cup and a spoon rest on a saucer": two subjects take the plural's verb.
    is_second_subject = start > 0 and words[start - 1].lower == "and"
    while at < len(words):
        word, after_noun = words[at], end > start
        following = words[at + 1] if at + 1 < len(words) else None
        if not after_noun and word.lower in _ACTIONS and words[start].lower in ("one", "another"):
            break
        if after_noun and _is_verb(word, words[start], words[at - 1], following):
            break
        goes_on = following and following.text.isalpha()
        if after_noun and is_second_subject and goes_on and word.lower in _PLURAL_ACTIONS:
            break
        is_can = after_noun and word.lower == "can" and words[at - 1].lower in _CANS
        is_introduced = first > start and not after_noun
        if is_can or _is_noun(word, is_introduced=is_introduced, following=following):
            end = at + 1
        elif word.text in ("and", ","):  # "a black and white cat"
            if (
                at == first
                or not following
                or not (_describes(words[at - 1]) and _describes(following))
            ):
                break
            end = start
        elif not _modifies(word, words[at - 1] if after_noun else None, first > start):
            break
        at += 1
    return end


def _modifies(word: Word, noun_before: Word | None, is_introduced: bool) -> bool:
    if noun_before:  # it may have been a modifier itself: "a glass round table"
        return _describes(noun_before) and _describes(word)
    return _describes(word) or (is_introduced and word.tag in ("VVN", "VVD", "VVG"))


def _is_noun(word: Word, *, is_introduced: bool, following: Word | None) -> bool:
    if word.part is Part.NOUN:
        return word.lower not in COLOURS or word.lower == "orange"
    # The tagger has not met many things of photos: "a frisbee", "her skis", "an orange".
    ends = not following or following.part is not Part.NOUN or following.lower in _NO_THINGS
    ends = ends or bool(following and following.lower in _ACTIONS and following.lower[-1] == "s")
    goes_on = following and (_describes(following) or following.lower == "one")
    ends = ends and not (following and goes_on and following.lower != "nearby")
    is_open = word.part is not Part.FUNCTION and word.lower not in LOOKS - {"orange"}
    return is_introduced and ends and is_open and wordnet.is_noun(word.lemma)


def _is_verb(word: Word, first: Word, before: Word, following: Word | None) -> bool:
    """The tagger takes "a man rides" and "a girl skiing" for compound nouns."""
    if before.lower in LOOKS:
        return False
    if following and following.lower in DETERMINERS - _PRONOUNS and word.lower.endswith("s"):
        return True  # no noun is followed by "a": "a white top cuts a cake"
    if before.lower == "people" or (before.tag == "NN2" and before.lower not in _PLURAL_MODIFIERS):
        return True
    if word.lower.endswith("ing"):
        return word.lower not in _ING_NOUNS and not (following and following.part is Part.NOUN)
    if word.lower in _ACTIONS:
        return word.lower.endswith("s") == (before.lower == before.lemma)
    return word.tag == "NN2" and first.lower in _SINGULAR


def _describes(word: Word) -> bool:
    return word.part is Part.ADJECTIVE or word.lower in LOOKS


def _joins_name(word: Word, following: Word) -> bool:
    if word.text.istitle() and following.text.istitle() and word.part is not Part.FUNCTION:
        return True  # "Big Ben"
    if word.lower in LOOKS:
        return is_in_name(f"{word.lower} {following.lower}", 0)
    if word.part is Part.NOUN or word.lower in _NAME_STARTS:
        return True
    kinds = wordnet.hypernyms(f"{word.lower} {following.lemma}")
    return word.part is not Part.FUNCTION and not _NAMED_KINDS.isdisjoint(kinds)

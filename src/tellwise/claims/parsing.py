"""Splits a caption into statements, each small enough to be asked about alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from itertools import groupby

from tellwise.language.grammar import participle
from tellwise.language.noun_phrases import NounPhrase, is_alive, is_worn, noun_phrases
from tellwise.language.tagging import Part, Word, tag
from tellwise.language.word_classes import COLOURS, DETERMINERS, FRAMING_NOUNS, MATERIALS, NUMBERS

Span = tuple[int, int]

_QUOTED = re.compile(r'["\u201c]([^"\u201c\u201d]*[^\W_][^"\u201c\u201d]*)["\u201d]')
_MONOCHROME = re.compile(r"\bblack[ -]and[ -]white(?= (?:photo|picture|image))", re.IGNORECASE)
_PURPOSE = re.compile(
    r"\b(?:that (?:carr(?:y|ies)|directs?|supplies|tells?)|for \w+ing)"
    r" (?:people|traffic|goods|food|water|the time)\b"
)
_ABSENCE = re.compile(r"\b(?:with no|without|with nothing)\b.*?(?= (?:is|are|while) |[;.]|$)")
_WEARING = re.compile(r"\b(in|with|wear\w*)\b")
# There is no asking whether these are in a picture.
_UNSEEN = frozenset("picture someone something things place area scene".split())
_SHADES = frozenset({"light", "dark", "bright", "pale", "deep"})
_CLAUSE_OPENERS = frozenset({"while", "as", "where", ";", "."})
_JOINS = frozenset({",", "and", "or", "but", "that", "which", "who"})
# These say no more than that the next thing is there, which is a claim of its own.
_EMPTY_LINKS = frozenset(
    "of with for to there some has have having 's containing also nearby".split()
)
_EMPTY_VERBS = frozenset(
    "include contain feature show serve display set seen located placed say read titled".split()
)
_CLOSE_LINKS = frozenset({"on", "in", "inside", "from", "over"})
_MEDIA = frozenset("cartoon diagram drawing illustration painting screenshot sketch statue".split())
_PRONOUNS = frozenset({"it", "them", "him"})
_LONGEST_PREDICATE = 9


class Form(StrEnum):
    """What a statement is about. Each is asked about, and weighed, in its own way."""

    THING = "thing"
    QUALITY = "quality"
    COLOUR = "colour"
    MATERIAL = "material"
    COUNT = "count"
    ACTION = "action"
    RELATION = "relation"
    QUOTE = "quote"

    @property
    def kind(self) -> str:
        """As users see it: "a young girl" and "a girl" are both claims of an object."""
        return "object" if self in (Form.THING, Form.QUALITY) else self.value


@dataclass(frozen=True)
class Statement:
    """A claim that is yet to be checked."""

    form: Form
    span: Span
    value: str
    """What is said: "dog", "red and white", "two", "riding a horse"."""
    about: NounPhrase | None = None
    target: NounPhrase | None = None
    """What an action or a relation leads to; of clothes and their colour, who wears them."""


@lru_cache(maxsize=1024)
def statements(text: str) -> tuple[Statement, ...]:
    """In the order of the text."""
    found = [Statement(Form.QUOTE, it.span(1), it[1]) for it in _QUOTED.finditer(text)]
    found += [
        Statement(Form.QUALITY, it.span(), it[0].lower()) for it in _MONOCHROME.finditer(text)
    ]
    # A sign's words are not in the scene, nor is what a thing is for, or what it lacks.
    scene = _QUOTED.sub(lambda it: " " * len(it[0]), text)
    scene = _PURPOSE.sub(lambda it: " " * len(it[0]), scene)
    scene = _ABSENCE.sub(lambda it: " " * len(it[0]), scene)
    things = noun_phrases(scene)
    wearer = None
    for thing in things:
        is_on_them = (
            wearer and is_worn(thing) and _WEARING.search(scene[wearer.span[1] : thing.span[0]])
        )
        found += _of_thing(thing, wearer if is_on_them else None)
        wearer = thing if is_alive(thing) else wearer
    found += _between(tag(scene), things)
    return tuple(sorted(found, key=lambda it: it.span))


def _of_thing(thing: NounPhrase, wearer: NounPhrase | None) -> Iterator[Statement]:
    if thing.name not in _UNSEEN:
        yield Statement(Form.THING, _span(thing.nouns), thing.name, thing, wearer)
    modifiers = thing.words[: -len(thing.nouns)]
    forms = [_form_of(modifiers, at) for at in range(len(modifiers))]
    for form, run in groupby(zip(forms, modifiers, strict=True), lambda pair: pair[0]):
        words = [word for _, word in run]
        for part in ([word] for word in words) if form is Form.QUALITY else [words]:
            if form and (form is not Form.COUNT or thing.is_plural):
                yield Statement(
                    form, _span(part), _said(part), thing, wearer if form is Form.COLOUR else None
                )


def _form_of(modifiers: Sequence[Word], at: int) -> Form | None:
    word = modifiers[at]
    leads_to_colour = at + 1 < len(modifiers) and _form_of(modifiers, at + 1) is Form.COLOUR
    if _is_colour(word) or (leads_to_colour and word.lower in _SHADES):
        return Form.COLOUR
    if word.lower in ("and", ","):
        return Form.COLOUR if leads_to_colour and at and _is_colour(modifiers[at - 1]) else None
    if word.lower in NUMBERS:
        return Form.COUNT
    if word.lower in MATERIALS or word.lower == "wooden":
        return Form.MATERIAL
    return None if word.part is Part.FUNCTION or word.lower == "other" else Form.QUALITY


def _is_colour(word: Word) -> bool:
    return COLOURS.issuperset(set(word.lower.split("-")) - {"and"})


def _between(words: Sequence[Word], things: Sequence[NounPhrase]) -> Iterator[Statement]:
    """What the words after each thing say of it, or of the subject of its clause."""
    if not things:
        return
    actor, has_acted, owner = things[0], False, None
    for thing, following in zip(things, [*things[1:], None], strict=True):
        end = following.span[0] if following else words[-1].end
        gap = [word for word in words if thing.span[1] <= word.start < end]
        gap = _without_measure(gap)
        for piece in _pieces(gap):
            is_relative = piece[0] is gap[0] and piece[0].tag in ("VVN", "AJ0")
            is_relative |= gap[0].lower in ("that", "which", "who")
            about = thing if is_relative and not is_worn(thing) else actor
            if not _is_verb(piece[0]) and not is_relative and piece[0].part is Part.FUNCTION:
                # In "riding a horse past a barn" it is the rider who passes.
                is_aside = has_acted and owner
                is_of_actor = has_acted and piece[0].lower not in _CLOSE_LINKS
                about = actor if is_worn(thing) or is_of_actor or is_aside else thing
            target = following if piece[-1] is gap[-1] else None
            if piece[-1].lower in _PRONOUNS:  # "with a fence behind it"
                meant = owner if owner and _said(piece) == "on it" else actor
                piece, about, target = piece[:-1], thing, meant if meant is not thing else None
                piece = piece if target else []
            for statement in _predicate(piece, about, thing, target):
                has_acted |= statement.form is Form.ACTION
                yield statement
        owner = thing if _said(gap) == "with" else None
        opens_clause = any(word.lower in _CLAUSE_OPENERS for word in gap)
        opens_clause |= thing.head.lemma in _MEDIA and _said(gap) == "of"
        if following and (opens_clause or _has_own_verb(words, gap, following)):
            actor, has_acted = following, False


def _without_measure(gap: list[Word]) -> list[Word]:
    """Less a closing "a piece of" or "groups of", which belongs to the next thing."""
    if len(gap) < 2 or gap[-1].lower != "of" or gap[-2].lemma not in FRAMING_NOUNS:
        return gap
    starts = [at for at, word in enumerate(gap) if word.lower in ("a", "an", "many", "several")]
    return gap[: starts[-1] if starts else -2] if starts or gap[-2].tag == "NN2" else gap


def _has_own_verb(words: Sequence[Word], gap: Sequence[Word], thing: NounPhrase) -> bool:
    """As the dog has in "a man with a dog sitting beside him"."""
    after = next((word for word in words if word.start >= thing.span[1]), None)
    if not gap or not after or is_worn(thing):
        return False
    if gap[-1].lower in ("with", "of"):
        return after.tag == "VVG" and any(_is_verb(it) for it in words if it.end <= gap[-1].start)
    # "A cup and a spoon are" has one subject; "a cup is nearby, and trees are" has two.
    ends_clause = any(map(_is_verb, gap)) or (gap[0].text == "," and thing.is_plural)
    is_joined = after.lower == "are" and not ends_clause
    return gap[-1].lower == "and" and _is_verb(after) and not is_joined


def _pieces(gap: Sequence[Word]) -> list[list[Word]]:
    """The things said in it, as in "is smiling and holding". A colour's "and" parts nothing."""
    pieces: list[list[Word]] = [[]]
    for at, word in enumerate(gap):
        joins_colours = 0 < at < len(gap) - 1 and all(map(_is_colour, gap[at - 1 : at + 2 : 2]))
        is_break = word.lower in _JOINS | _CLAUSE_OPENERS and not joins_colours
        if not is_break:
            pieces[-1].append(word)
        if is_break or word.lower in _PRONOUNS or word.lower == "with":
            pieces.append([])
    return list(filter(None, pieces))


def _predicate(
    words: list[Word], subject: NounPhrase, nearest: NounPhrase, target: NounPhrase | None
) -> Iterator[Statement]:
    while words and (words[0].tag[:2] in ("VB", "VH") or words[0].lower == "there"):
        words = words[1:]
    if colours := [word for word in words if _is_colour(word)]:  # "in black", "is red"
        start, stop = words.index(colours[0]), words.index(colours[-1]) + 1
        if words[stop:] and words[stop].part is Part.NOUN:  # "a black and white photo"
            return
        dressed = start > 0 and words[start - 1].lower in ("in", "wearing") and is_alive(nearest)
        said = _said(words[start:stop])
        yield Statement(Form.COLOUR, _span(colours), said, nearest, nearest if dressed else None)
        yield from _predicate(words[stop:], subject, nearest, target)
        return
    if _said(words) == "along with":
        return
    telling = [word for word in words if word.lower not in _EMPTY_LINKS | DETERMINERS]
    if not telling or len(words) > _LONGEST_PREDICATE:
        return
    first = words[0]
    if {first.lemma, first.lower} & _EMPTY_VERBS or first.lower in _EMPTY_LINKS:
        return
    if target and is_worn(target) and words[-1].lower in ("in", "wearing", "wears"):
        return  # the garment's own claim says it
    if words[-1].lower == "with" and not (target and len(words) == 2):  # but "filled with"
        words, target = words[:-1], None
    if _is_verb(first) or (first.part is Part.NOUN and first.lower.endswith(("s", "ing"))):
        verb = first.lower if first.tag == "VVN" else participle(first.lower)
        said = f"{verb} {_said(words[1:])}".strip()
        yield Statement(Form.ACTION, _span(words), said, subject, target)
    elif first.part is Part.ADJECTIVE and first.lower != "next":
        yield Statement(Form.ACTION, _span(words), _said(words), subject, target)
    else:
        yield Statement(Form.RELATION, _span(words), _said(words), subject, target)


def _is_verb(word: Word) -> bool:
    return word.tag[0] == "V"


def _span(words: Sequence[Word]) -> Span:
    return words[0].start, words[-1].end


def _said(words: Sequence[Word]) -> str:
    return " ".join(word.lower for word in words).replace(" ,", ",")

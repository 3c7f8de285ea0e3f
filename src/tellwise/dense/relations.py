"""Relations between regions, read from what was written about them and checked on their boxes."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from tellwise.boxes import Box, shared
from tellwise.language.grammar import participle
from tellwise.language.noun_phrases import NounPhrase
from tellwise.language.tagging import Part, Word, tag
from tellwise.language.word_classes import DETERMINERS
from tellwise.results import Region, Relation

_CLAUSE_BREAKS = frozenset({",", ";", "and", "while", "as", "where", "with"})
_SAYS_NOTHING = frozenset({"of", "with", "for", "to", "at", "from"})
_UNSAID = DETERMINERS | {"is", "are", "which", "who"}
_CONTACT = frozenset("on in inside holding riding wearing carrying gripping eating using".split())
_LONGEST_PREDICATE = 5
_REACH = 0.03

Traced = tuple[NounPhrase, int | None]
"""A noun phrase and the index of its region."""


def relations_in(
    texts: Iterable[tuple[str, Sequence[Traced]]], regions: Sequence[Region]
) -> tuple[Relation, ...]:
    """One for each pair of regions: the first that is said, unless a later one has a verb."""
    found: dict[frozenset[int], Relation] = {}
    for text, traced in texts:
        for relation in _stated(text, traced):
            pair = frozenset({relation.subject, relation.object})
            is_better = pair not in found or _has_verb(relation) > _has_verb(found[pair])
            if len(pair) == 2 and is_better and _is_possible(relation, regions):
                found[pair] = relation
    return tuple(found.values())


def _stated(text: str, traced: Sequence[Traced]) -> Iterator[Relation]:
    actor = traced[0][1] if traced else None
    for (first, nearest), (second, target) in pairwise(traced):
        words = [word for word in tag(text) if first.span[1] <= word.start < second.span[0]]
        if words and words[0].text == "," and words[1:] and words[1].part is Part.VERB:
            words = words[1:]  # "a man on a beach, holding a kite"
        if any(word.lower in _CLAUSE_BREAKS for word in words[1:]) or _opens_clause(words):
            actor = target
            continue
        said = [
            word for word in words if word.lower not in _UNSAID and word.part is not Part.ADVERB
        ]
        if not said or len(said) > _LONGEST_PREDICATE or said[-1].lower in _CLAUSE_BREAKS:
            continue
        acts = said[0].part is not Part.FUNCTION
        predicate = [participle(said[0].lower) if acts else said[0].lower]
        predicate += [word.lower for word in said[1:]]
        # In "a dog on a couch looks at a cat", the dog does the looking.
        subject = actor if acts and not said[0].lower.endswith("ed") else nearest
        if subject is not None and target is not None and {*predicate} - _SAYS_NOTHING:
            yield Relation(subject, " ".join(predicate), target)


def _opens_clause(words: Sequence[Word]) -> bool:
    return bool(words) and words[0].lower in _CLAUSE_BREAKS - {"with"}


def _has_verb(relation: Relation) -> bool:
    return relation.predicate.split()[0].endswith(("ing", "ed"))


def _is_possible(relation: Relation, regions: Sequence[Region]) -> bool:
    """What one thing holds or rides must touch it. Attention's boxes are too loose to tell."""
    one, other = regions[relation.subject], regions[relation.object]
    if relation.predicate.split()[-1] not in _CONTACT or "attention" in (one.source, other.source):
        return True
    x, y, width, height = one.box
    reach = Box(x - _REACH, y - _REACH, width + 2 * _REACH, height + 2 * _REACH)
    return shared(reach, other.box).area > 0

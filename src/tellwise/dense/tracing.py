"""Which region each noun phrase of a description names."""

from collections.abc import Sequence

from tellwise.boxes import holds, iou, share_inside
from tellwise.claims.checking import SUPPORTED
from tellwise.claims.clues import class_of
from tellwise.dense.phrases import lowered
from tellwise.explain.grounding import Located
from tellwise.language import wordnet
from tellwise.language.noun_phrases import NounPhrase, is_worn, noun_phrases
from tellwise.language.score import is_general
from tellwise.results import Region

_PARTS = frozenset({"body part", "hair", "facial hair"})
_OWNERS = frozenset({"his", "her", "its", "their"})
_GENERAL_KINDS = {
    "people": "person",
    "someone": "person",
    "pet": "animal",
    "meal": "food",
    "dessert": "baked goods",
}


def named_region(phrase: NounPhrase, regions: Sequence[Region]) -> int | None:
    """The region that has this label, going by the words alone."""
    return next(iter(_labelled(phrase, regions)), None)


def trace(located: Sequence[Located], regions: list[Region], *, grow: bool) -> list[int | None]:
    """Each phrase's region. With `grow`, a real thing that has none gets one, appended."""
    indices: list[int | None] = []
    for each in located:
        index = _known_region(each, regions, indices)
        if index is None and grow and _is_real(each):
            index = len(regions)
            regions.append(_region_of(each))
        elif index is None and not grow:
            index = _holder(each, regions, range(len(regions)))
        indices.append(index)
    return indices


def _is_real(located: Located) -> bool:
    return located.support >= SUPPORTED and wordnet.is_noun(located.phrase.head.lemma)


def _known_region(
    located: Located, regions: Sequence[Region], earlier: Sequence[int | None]
) -> int | None:
    phrase = located.phrase
    if labelled := _labelled(phrase, regions):
        return max(labelled, key=lambda at: iou(regions[at].box, located.box))
    objects = [at for at, region in enumerate(regions) if region.source != "attention"]
    kinds = set(wordnet.hypernyms(phrase.head.lemma)) | {phrase.head.lemma}
    if is_worn(phrase) or kinds & _PARTS or phrase.words[0].lower in _OWNERS:
        people = [at for at in objects if regions[at].label == "person"] if is_worn(phrase) else []
        named = [at for at in reversed(earlier) if at in objects]
        owner = people[0] if len(people) == 1 else _holder(located, regions, people or objects)
        return next(iter(named), None) if owner is None else owner
    if is_general(phrase.head.lower, phrase.head.lemma):
        alike = [at for at in objects if is_kind_of(regions[at].label, phrase.head.lemma)]
        return max(alike, key=lambda at: iou(regions[at].box, located.box), default=None)
    # Another name for a boxed thing: "a cupcake", where the detector says cake.
    return next(
        (at for at in objects if iou(regions[at].box, located.box) > 0.7 and at not in earlier),
        None,
    )


def _labelled(phrase: NounPhrase, regions: Sequence[Region]) -> list[int]:
    names = {class_of(phrase), phrase.name, phrase.head.lower}
    return [
        at
        for at, region in enumerate(regions)
        if region.label in names or region.label.split()[-1] == phrase.singular
    ]


def _holder(located: Located, regions: Sequence[Region], among: Sequence[int]) -> int | None:
    holding = (at for at in among if holds(regions[at].box, located.point))
    return max(
        holding,
        key=lambda at: (
            round(share_inside(located.box, regions[at].box), 1),
            -regions[at].box.area,
        ),
        default=None,
    )


def is_kind_of(label: str, general: str) -> bool:
    (*_, head) = label.split()
    kinds = wordnet.hypernyms(label if wordnet.is_noun(label) else head)
    return _GENERAL_KINDS.get(general, general) in (label, *kinds)


def _region_of(located: Located) -> Region:
    phrase = located.phrase
    return Region(
        located.box,
        class_of(phrase) or phrase.name,
        located.support,
        lowered(phrase.text),
        phrase.attributes,
        max(len(located.objects), 1),
        "detector" if located.objects else "attention",
    )


def phrase_regions(region: int, regions: Sequence[Region]) -> list[tuple[NounPhrase, int | None]]:
    """A region's phrase, traced: it opens with that region, and its clothes stay its own."""
    traced: list[tuple[NounPhrase, int | None]] = []
    for phrase in noun_phrases(regions[region].phrase):
        index = named_region(phrase, regions)
        is_own = index is None and (not traced or is_worn(phrase))
        traced.append((phrase, region if is_own else index))
    return traced

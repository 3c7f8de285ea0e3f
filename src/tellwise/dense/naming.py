"""The detector has only 80 names, so a region takes the captioning model's where they differ."""

from collections.abc import Sequence
from dataclasses import replace

from tellwise.boxes import holds
from tellwise.dense.phrases import lowered
from tellwise.dense.tracing import named_region
from tellwise.explain.heat import attention_heat, peak
from tellwise.language import wordnet
from tellwise.language.noun_phrases import noun_phrases
from tellwise.language.score import is_general
from tellwise.results import Region
from tellwise.scene import Scene

_BROAD_KINDS = frozenset({"animal", "conveyance", "food", "seat", "container", "plaything"})


def renamed(scene: Scene, regions: Sequence[Region], text: str) -> list[Region]:
    """A "dog" in whose box the text sees "a wolf" becomes a wolf."""
    things, result = noun_phrases(text), list(regions)
    taken = {named_region(each, regions) for each in things}
    pairs = [
        (thing, at)
        for thing in things
        if named_region(thing, regions) is None
        and not is_general(thing.head.lower, thing.head.lemma)
        for at, region in enumerate(regions)
        if at not in taken and _kinds(region.label) & _kinds(thing.head.lemma)
    ]
    heats = attention_heat(scene, text, [thing for thing, _ in pairs]) if pairs else []
    for (thing, at), heat in zip(pairs, heats, strict=True):
        if at not in taken and holds(regions[at].box, peak(heat)):
            label, phrase = thing.singular, lowered(thing.text)
            result[at] = replace(
                regions[at], label=label, phrase=phrase, attributes=thing.attributes
            )
            taken.add(at)
    return result


def _kinds(name: str) -> frozenset[str]:
    return _BROAD_KINDS.intersection(wordnet.hypernyms(name))

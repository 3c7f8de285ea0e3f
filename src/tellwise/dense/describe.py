"""Regions, then a sentence, then the links between the two."""

from collections.abc import Sequence
from dataclasses import replace

from tellwise.boxes import Box, in_pixels
from tellwise.dense.naming import renamed
from tellwise.dense.phrases import lowered
from tellwise.dense.regions import background_regions, given_regions, object_regions
from tellwise.dense.relations import relations_in
from tellwise.dense.sentence import opening_of, sentence_of
from tellwise.dense.tracing import phrase_regions, trace
from tellwise.explain.grounding import grounding_of, locate
from tellwise.language.lexicon import Lexicon
from tellwise.models.protocol import Ability
from tellwise.request import Request
from tellwise.results import Caption, Description, Region
from tellwise.scene import Scene


def write(
    scene: Scene, boxes: Sequence[Box], request: Request, lexicon: Lexicon
) -> tuple[Caption, list[Region]]:
    """The sentence, and the regions that it comes from, in shares of the image's sides."""
    if scene.models.can(Ability.REGIONS):
        return scene.models.writer.describe_regions(scene.encoded, boxes, request, lexicon)
    opening = opening_of(scene, request, lexicon)
    regions = _regions(scene, boxes, opening.sentence, request, lexicon)
    return sentence_of(scene, opening, regions, request, lexicon), regions


def _regions(
    scene: Scene, boxes: Sequence[Box], text: str, request: Request, lexicon: Lexicon
) -> list[Region]:
    """Under the names that the text gives them."""
    if boxes:
        regions = given_regions(scene, boxes, request, lexicon)
    else:
        regions = object_regions(scene, request, lexicon) + background_regions(scene)
    return renamed(scene, regions, text)


def describe(
    scene: Scene,
    boxes: Sequence[Box],
    request: Request,
    lexicon: Lexicon,
    caption: Caption | None = None,
) -> Description:
    """`caption` is a text to trace to the regions, in place of the sentence written from them."""
    if caption:
        regions = _regions(scene, boxes, caption.caption, request, lexicon)
    else:
        caption, regions = write(scene, boxes, request, lexicon)
    located = locate(scene, caption.caption, claims=caption.claims)
    indices = trace(located, regions, grow=not boxes)
    traced = [(each.phrase, index) for each, index in zip(located, indices, strict=True)]
    for phrase, index in traced:
        # Background has no phrase of its own but the sentence's.
        is_sound = not any(phrase.span[0] <= it.span[0] < phrase.span[1] for it in caption.doubts)
        if (
            index is not None
            and regions[index].source == "attention"
            and phrase.attributes
            and is_sound
        ):
            text = lowered(phrase.text)
            regions[index] = replace(regions[index], phrase=text, attributes=phrase.attributes)
    said = [(region.phrase, phrase_regions(at, regions)) for at, region in enumerate(regions)]
    return Description(
        **vars(caption),
        size=scene.size,
        groundings=tuple(
            replace(grounding_of(scene, each), region=index)
            for each, index in zip(located, indices, strict=True)
        ),
        regions=tuple(replace(it, box=in_pixels(it.box, scene.size)) for it in regions),
        relations=relations_in([(caption.caption, traced), *said], regions),
    )

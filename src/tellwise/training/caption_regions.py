"""Region phrases made from captions, for data that has too few of its own."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from tellwise.boxes import WHOLE, Box
from tellwise.language.noun_phrases import noun_phrases
from tellwise.metrics import named_objects
from tellwise.models.papers.densecaptionnet.text import attribute_texts
from tellwise.vision.detection import Detection

Texts = tuple[list[str], list[str]]
"""A box's phrases and attributes."""

_LEAST_SCORE = 0.5


def caption_regions(captions: Iterable[str], found: Sequence[Detection]) -> dict[Box, Texts]:
    """Each detected thing that a caption names takes the caption's words from its name onward.

    A name stands for the largest thing of its class. A caption whose first thing was not detected
    describes the whole photo.
    """
    sure = sorted((it for it in found if it.score >= _LEAST_SCORE), key=lambda it: it.box.area)
    largest = {it.label: it.box for it in sure}
    regions: dict[Box, Texts] = defaultdict(lambda: ([], []))
    for caption in captions:
        for place, phrase in enumerate(noun_phrases(caption)):
            boxes = (largest[name] for name in named_objects(phrase.name) if name in largest)
            if box := next(boxes, None if place else WHOLE):
                phrases, attributes = regions[box]
                phrases.append(caption[phrase.span[0] if place else 0 :])
                attributes += attribute_texts(phrase.text)
    return dict(regions)

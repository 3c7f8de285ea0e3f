"""Turns a caption toward boxes: the rest of the image is dimmed, and what is in them is named."""

from collections.abc import Sequence

import numpy as np

from tellwise.boxes import Box
from tellwise.dense.phrases import Asked, phrases_for
from tellwise.engine.model import Job
from tellwise.engine.regions import relative_coverage
from tellwise.language.lexicon import Lexicon
from tellwise.language.noun_phrases import noun_phrases
from tellwise.request import Request
from tellwise.scene import Scene
from tellwise.search.mentions import Mentions, Wanted
from tellwise.vision.detection import filling

_BIAS_OUTSIDE = -1.5
_WORTH_OF_NAME = 7.0


def focused_job(scene: Scene, boxes: Sequence[Box], request: Request, lexicon: Lexicon) -> Job:
    if not boxes:
        return Job(scene.context, request)
    engine = scene.models.engine
    side = engine.base.encoder.tokens_per_side
    inside = np.max([relative_coverage(box, side) for box in boxes], axis=0)
    context = engine.reader.weighted(scene.context, _BIAS_OUTSIDE * (1 - inside))
    if request.level == 1:  # it may use no specific noun
        return Job(context, request)
    names = dict.fromkeys(_names(scene, boxes, request, lexicon))
    return Job(context, request, Mentions(tuple(Wanted.of(it, _WORTH_OF_NAME) for it in names)))


def _names(scene: Scene, boxes: Sequence[Box], request: Request, lexicon: Lexicon) -> list[str]:
    objects = [filling(box, scene.detections) for box in boxes]
    others = [Asked(box) for box, found in zip(boxes, objects, strict=True) if not found]
    phrases = map(noun_phrases, phrases_for(scene, others, request, lexicon))
    return [it.label for it in objects if it] + [it[0].head.lemma for it in phrases if it]

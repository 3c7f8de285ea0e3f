"""Turns a caption toward boxes: the rest of the image is dimmed, and what is in them is named."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tellwise.boxes import WHOLE, Box, around, between, shared
from tellwise.dense.phrases import Asked, phrases_for
from tellwise.language.lexicon import Lexicon
from tellwise.language.noun_phrases import noun_phrases
from tellwise.models.engine.model import Engine
from tellwise.models.engine.regions import relative_coverage
from tellwise.models.protocol import Ability, Job
from tellwise.request import Request
from tellwise.scene import Scene
from tellwise.search.mentions import Mentions, Wanted
from tellwise.vision.detection import filling

_BIAS_OUTSIDE = -1.5
_WORTH_OF_NAME = 7.0
_MARGIN = 0.15


def focused_job(scene: Scene, boxes: Sequence[Box], request: Request, lexicon: Lexicon) -> Job:
    if not boxes:
        return scene.job(request)
    if not scene.models.can(Ability.ADAPTERS):  # Its attention cannot be weighted.
        return scene.cropped(_with_surroundings(around(boxes))).job(request)
    engine = scene.models.engine
    side = engine.base.encoder.tokens_per_side
    inside = np.max([relative_coverage(box, side) for box in boxes], axis=0)
    context = engine.reader.weighted(scene.context, _BIAS_OUTSIDE * (1 - inside))
    if request.level == 1:  # it may use no specific noun
        return Job(context, request)
    wanted = {it: Wanted.of(it, _WORTH_OF_NAME) for it in _names(scene, boxes, request, lexicon)}
    job = Job(context, request, Mentions(tuple(wanted.values())))
    return job if request.subject else _insisting(engine, job, wanted, lexicon)


def _with_surroundings(box: Box) -> Box:
    wide, high = _MARGIN * box.width, _MARGIN * box.height
    return shared(between(box.x - wide, box.y - high, box.right + wide, box.bottom + high), WHOLE)


def _insisting(engine: Engine, job: Job, wanted: Mapping[str, Wanted], lexicon: Lexicon) -> Job:
    """A thing that the model passes over becomes the subject, if the limits allow.

    A larger reward would only wedge its name in: "a cup of pizza".
    """
    plain = engine.propose([job], lexicon)[0][0].checked.caption
    missed = [name for name, each in wanted.items() if not each.is_in(plain.caption)]
    if not missed or wanted[missed[0]].is_in(" ".join(job.request.avoid)):
        return job
    led = replace(job, request=replace(job.request, subject=missed[0]))
    return led if engine.propose([led], lexicon)[0][0].checked.caption.met else job


def _names(scene: Scene, boxes: Sequence[Box], request: Request, lexicon: Lexicon) -> list[str]:
    objects = [filling(box, scene.detections) for box in boxes]
    others = [Asked(box) for box, found in zip(boxes, objects, strict=True) if not found]
    phrases = map(noun_phrases, phrases_for(scene, others, request, lexicon))
    return [it.label for it in objects if it] + [it[0].head.lemma for it in phrases if it]

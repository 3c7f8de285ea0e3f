"""Puts attention, the detector's boxes and support together."""

from collections.abc import Sequence
from dataclasses import dataclass

from tellwise.arrays import Floats
from tellwise.boxes import Box, Point, around, holds, in_pixels, point_in_pixels
from tellwise.claims.checking import SUPPORTED, thing_verdicts
from tellwise.claims.clues import class_of
from tellwise.errors import RequestError
from tellwise.explain.extent import extent
from tellwise.explain.heat import attention_heat, grad_cam_heat, peak
from tellwise.language.noun_phrases import NounPhrase, noun_phrases
from tellwise.models.engine.regions import coverage, relative_coverage
from tellwise.results import Claim, Grounding
from tellwise.scene import Scene
from tellwise.vision.detection import Detection, distinct
from tellwise.vision.masks import outline

_HEAT = {"attention": attention_heat, "grad-cam": grad_cam_heat}
_LONGEST_CAPTION = 1000
_LIKELY, _SURE = 0.4, 0.9
# Below this share of the peak, attention does not agree with a box.
_LEAST_HEAT = 0.15
# With less support than this, any place would be a made-up one.
_ABSENT = 0.05
_MOST_MASKS = 6


@dataclass(frozen=True, eq=False)
class Located:
    """A noun phrase's place, in shares of the image's sides."""

    phrase: NounPhrase
    heat: Floats
    support: float
    objects: tuple[Box, ...]
    """The detector's boxes for it, the best first; none where attention alone places it."""

    @property
    def is_placed(self) -> bool:
        return self.support >= _ABSENT

    @property
    def point(self) -> Point:
        if self.objects:
            return self.objects[0].centre
        return peak(self.heat) if holds(self.box, peak(self.heat)) else self.box.centre

    @property
    def box(self) -> Box:
        return around(self.objects) if self.objects else extent(self.phrase, self.heat)


def checked_caption(text: object) -> str:
    if not isinstance(text, str) or not any(map(str.isalpha, text)):
        raise RequestError("the caption to explain is empty; it needs at least one word")
    if len(text) > _LONGEST_CAPTION:
        raise RequestError(f"the caption to explain is over {_LONGEST_CAPTION} characters")
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise RequestError("the caption to explain holds bytes that are not valid text")
    return text


def checked_method(method: object) -> str:
    name = str(method).strip().lower().replace("gradcam", "grad-cam")
    if name not in _HEAT:
        raise RequestError(f"unknown method {method!r}; use {' or '.join(_HEAT)}")
    return name


def locate(
    scene: Scene, text: str, method: str = "attention", claims: Sequence[Claim] = ()
) -> list[Located]:
    """A thing that is among the text's `claims` has that claim's support.

    Grad-CAM is there to be compared, so the detector does not help it to place things.
    """
    if not (phrases := noun_phrases(text)):
        return []
    heats = _HEAT[method](scene, text, phrases)
    by_end = {it.span[1]: it.support for it in claims if it.kind == "object"}
    unclaimed = [it for it in phrases if it.span[1] not in by_end]
    by_end |= {it.statement.span[1]: it.support for it in thing_verdicts(scene, unclaimed)}
    supports = [by_end[it.span[1]] for it in phrases]
    found: list[Located] = []
    for phrase, heat, figure in zip(phrases, heats, supports, strict=True):
        label = class_of(phrase) if method == "attention" else None
        alike = [it for it in scene.detections if it.label == label and it.score >= _LIKELY]
        taken = [each.objects[0] for each in found if each.objects]
        objects = _agreeing(distinct(alike), heat, taken)
        found.append(Located(phrase, heat, figure, objects[: None if phrase.is_plural else 1]))
    return found


def grounding_of(scene: Scene, located: Located, method: str = "attention") -> Grounding:
    size, is_there = scene.size, located.is_placed
    polygons: list[tuple[Point, ...]] = []
    if is_there:
        for box in located.objects[:_MOST_MASKS] or (located.box,):
            polygons += outline(scene.picture, box, None if located.objects else located.heat)
    mask = tuple(tuple(point_in_pixels(point, size) for point in each) for each in polygons)
    return Grounding(
        text=located.phrase.text,
        span=located.phrase.span,
        point=point_in_pixels(located.point, size) if is_there else None,
        box=in_pixels(located.box, size) if is_there else None,
        mask=mask or None,
        support=located.support,
        supported=located.support >= SUPPORTED,
        heat=tuple(tuple(round(cell, 3) for cell in row) for row in located.heat.tolist()),
        source=f"{method}+detector" if located.objects else method,
    )


def _agreeing(
    detections: Sequence[Detection], heat: Floats, taken: Sequence[Box]
) -> tuple[Box, ...]:
    """By how well attention agrees; a box that an earlier phrase has is less likely this one's."""

    def warmth(box: Box) -> float:
        return float((heat * relative_coverage(box, len(heat))).max())

    def agreement(detection: Detection) -> float:
        held = float((heat * coverage(detection.box, len(heat))).sum())
        fresh = 0.3 if detection.box in taken else 1.0
        return float(fresh * detection.score**2 * held / max(detection.box.area, 1e-9) ** 0.5)

    agreed = (it for it in detections if it.score >= _SURE or warmth(it.box) >= _LEAST_HEAT)
    return tuple(it.box for it in sorted(agreed, key=agreement, reverse=True))

"""What a detector finds."""

from collections.abc import Iterable
from dataclasses import dataclass

from tellwise.boxes import Box, iou, share_inside


@dataclass(frozen=True)
class Detection:
    label: str
    """One of COCO's 80 classes."""
    score: float
    box: Box
    """In shares of the image's sides."""


def distinct(detections: Iterable[Detection]) -> list[Detection]:
    """One for each object, the surest first: no second label, and no part of one already there."""
    kept: list[Detection] = []
    for each in sorted(detections, key=lambda it: -it.score):
        if not any(_is_same_object(each, other) for other in kept):
            kept.append(each)
    return kept


def _is_same_object(a: Detection, surer: Detection) -> bool:
    if a.label != surer.label:
        return iou(a.box, surer.box) > 0.85
    nested = max(share_inside(a.box, surer.box), share_inside(surer.box, a.box)) > 0.9
    return iou(a.box, surer.box) > 0.65 or (nested and a.score < 0.9)


def filling(box: Box, detections: Iterable[Detection]) -> Detection | None:
    """The object that a person most likely meant by drawing this box."""
    near = [
        it for it in detections if iou(it.box, box) >= 0.3 and iou(it.box, box) + it.score > 0.8
    ]
    return max(near, key=lambda it: iou(it.box, box) * it.score**0.3, default=None)

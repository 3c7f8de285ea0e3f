"""Pictures in which there is nothing to see. Asked about one, a model invents a subject."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageStat

from tellwise.boxes import WHOLE, Box, shared

_UNSEEN_LEVELS = 6
_LEAST_LEFT = 0.02


def is_blank(picture: Image.Image) -> bool:
    """Whether a picture from `load_image` is of one colour, apart from grain too faint to see."""
    extrema = ImageStat.Stat(picture.reduce(2)).extrema
    return all(high - low <= _UNSEEN_LEVELS for low, high in extrema)


def is_covered(boxes: Sequence[Box]) -> bool:
    """Whether boxes, in shares of a picture's sides, together leave at most a sliver of it."""
    inside = [box for box in (shared(box, WHOLE) for box in boxes) if box.area]
    # Their edges cut the picture into cells, each of which is covered wholly or not at all.
    xs = np.unique([0, 1, *(x for box in inside for x in (box.x, box.right))])
    ys = np.unique([0, 1, *(y for box in inside for y in (box.y, box.bottom))])
    left_over = np.outer(np.diff(ys), np.diff(xs))
    for box in inside:
        rows, columns = ys.searchsorted([box.y, box.bottom]), xs.searchsorted([box.x, box.right])
        left_over[slice(*rows), slice(*columns)] = 0
    return bool(left_over.sum() < _LEAST_LEFT)

"""Approximate outlines: GrabCut (Rother et al. 2004) tells an object from its ground by colour."""

import math

import numpy as np
from PIL import Image

from tellwise.arrays import Floats, Pixels
from tellwise.boxes import WHOLE, Box, Point, between, shared

Polygon = tuple[Point, ...]

_MARGIN = 0.15  # of the box's sides: the ground around it, to learn the background's colours from
_AREA = 112 * 112  # pixels that GrabCut works on
_LONGEST = 256
_FEWEST_PIXELS = 4  # a side, below which a box holds no shape
_FLAT_COLOUR = 2.0  # deviation of the colours, in bytes
_FLAT_HEAT = 0.01  # of its peak
_CORNERS, _COLD, _SURE = 0.2, 0.5, 0.02  # shares of the box
_ROUNDS = 3
_SMALLEST_MASK = 0.15  # of the box
_SMALLEST_PART = 0.1  # of the largest part
_TOLERANCE = 0.8  # pixels

# GrabCut's labels. The odd ones are the object.
_GROUND, _OBJECT, _LIKELY_GROUND, _LIKELY_OBJECT = range(4)


def outline(image: Image.Image, box: Box, heat: Floats | None = None) -> tuple[Polygon, ...]:
    """The parts of the object in `box`, largest first; failing that, the box's own corners.

    The box and the points are in shares of the RGB image's sides. `heat` is a coarse grid
    [rows, columns] over the whole image, highest where the object is. It chooses within a
    loose box; a detector's tight box needs none.
    """
    box = shared(box, WHOLE)
    corners = ((box.x, box.y), (box.right, box.y), (box.right, box.bottom), (box.x, box.bottom))
    if min(box.width * image.width, box.height * image.height) < _FEWEST_PIXELS:
        return (corners,)
    across, down = box.width * _MARGIN, box.height * _MARGIN
    view = shared(
        between(box.x - across, box.y - down, box.right + across, box.bottom + down), WHOLE
    )
    aspect = view.width * image.width / (view.height * image.height)
    width = min(round(math.sqrt(_AREA * aspect)), _LONGEST)
    height = min(round(math.sqrt(_AREA / aspect)), _LONGEST)
    size = max(width, _AREA // _LONGEST), max(height, _AREA // _LONGEST)
    pixels = np.array(_crop(image, view, size))
    if pixels.std(axis=(0, 1)).max() < _FLAT_COLOUR:
        return (corners,)

    warmth = (
        None if heat is None else np.array(_crop(Image.fromarray(np.float32(heat)), view, size))
    )
    seeds = _seeds(size, view, box, warmth)
    mask = _cut(pixels, seeds)
    if mask.sum() < _SMALLEST_MASK * np.count_nonzero(seeds):
        return (corners,)
    low, high = (box.x, box.y), (box.right, box.bottom)
    scale = np.array([view.width, view.height]) / size
    parts = (np.clip(part * scale + (view.x, view.y), low, high) for part in _trace(mask))
    return tuple(tuple(map(tuple, part.tolist())) for part in parts) or (corners,)


def _crop(image: Image.Image, view: Box, size: tuple[int, int]) -> Image.Image:
    width, height = image.size
    edges = (
        view.x * width,
        view.y * height,
        min(view.right, 1) * width,
        min(view.bottom, 1) * height,
    )
    return image.resize(size, Image.Resampling.BILINEAR, edges, reducing_gap=2.0)


def _seeds(size: tuple[int, int], view: Box, box: Box, warmth: Floats | None) -> Pixels:
    """The first guess: ground outside the box, and probably in its corners or where it is cold."""
    # From the box's centre, so that its edges are at -1 and 1.
    x, y = np.meshgrid(*((np.arange(side) + 0.5) / side for side in size))
    x = (view.x + x * view.width - box.centre[0]) * 2 / box.width
    y = (view.y + y * view.height - box.centre[1]) * 2 / box.height
    inside = np.maximum(abs(x), abs(y)) <= 1
    promise, doubted = -np.hypot(x, y), _CORNERS
    if warmth is not None and (spread := np.ptp(warmth[inside])) > _FLAT_HEAT * abs(warmth).max():
        promise, doubted = warmth / spread + promise / 100, _COLD  # the distance only breaks ties
    unlikely, sure = np.quantile(promise[inside], [doubted, 1 - _SURE])
    kinds = [~inside, promise < unlikely, promise > sure]
    return np.select(kinds, [_GROUND, _LIKELY_GROUND, _OBJECT], _LIKELY_OBJECT).astype(np.uint8)


def _cut(pixels: Pixels, seeds: Pixels) -> Pixels:
    import cv2

    cv2.setRNGSeed(0)  # its first colour models come from k-means; the seed is this thread's alone
    ground, thing = np.zeros((2, 1, 65))
    labels, *_ = cv2.grabCut(
        pixels, seeds.copy(), (0, 0, 0, 0), ground, thing, _ROUNDS, cv2.GC_INIT_WITH_MASK
    )
    return np.asarray(labels % 2, np.uint8)


def _trace(mask: Pixels) -> list[Floats]:
    """The larger parts' outer borders, simplified: each [points, 2], in pixels."""
    import cv2

    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    parts = [cv2.approxPolyDP(contour, _TOLERANCE, closed=True) for contour in contours]
    parts.sort(key=cv2.contourArea, reverse=True)
    least = _SMALLEST_PART * cv2.contourArea(parts[0])
    # Contours run through the centres of pixels.
    return [part[:, 0].astype(np.float32) + 0.5 for part in parts if cv2.contourArea(part) > least]

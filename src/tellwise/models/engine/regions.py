"""Boxes as the model takes them: as weights on the image's tokens, and as tokens of their own."""

import numpy as np
from numpy.typing import ArrayLike

from tellwise.arrays import Floats, interpolation
from tellwise.boxes import Box
from tellwise.models.engine import prompt
from tellwise.models.engine.base import BaseModel, Features
from tellwise.models.engine.context import Context, Passage
from tellwise.models.engine.reader import Reader

# Changing any of these would break every trained region adapter.
_TOKENS_PER_SIDE = 4
_BIAS_OUTSIDE = -2.0
_QUESTION = "Name this."


def coverage(box: Box, side: int) -> Floats:
    """[side, side]: the share of each cell of a grid over the image that lies in the box."""
    edges = np.arange(side + 1) / side
    rows, columns = (
        np.diff(np.clip(edges, start, end)) * side
        for start, end in ((box.y, box.bottom), (box.x, box.right))
    )
    return np.outer(rows, columns).astype(np.float32)


def relative_coverage(box: Box, side: int) -> Floats:
    """The same, scaled so that even a box smaller than a cell has one cell at 1."""
    inside = coverage(box, side)
    return inside / max(inside.max(), np.float32(1e-30))


def pooled_tokens(base: BaseModel, patches: ArrayLike, box: Box, side: int) -> Floats:
    """Image tokens for a box, by bilinear sampling of the whole image's patches.

    This is Dense-CaptionNet's pooling. It costs a thousandth of encoding a crop.
    """
    shuffle, known = base.encoder.shuffle, base.encoder.grid_side
    steps = (np.arange(side * shuffle) + 0.5) / (side * shuffle)

    rows = np.tensordot(interpolation(box.y + steps * box.height, known), np.asarray(patches), 1)
    grid = interpolation(box.x + steps * box.width, known) @ rows
    squares = grid.reshape(side, shuffle, side, -1).swapaxes(1, 2).reshape(side * side, -1)
    return np.asarray(squares @ base.connector.T)


def region_prompt(reader: Reader, image: Context, features: Features, box: Box) -> Passage:
    """The box as a second, small image, read with the rest of the first one dimmed."""
    base = reader.base
    inside = relative_coverage(box, base.encoder.tokens_per_side)
    dimmed = reader.weighted(image, _BIAS_OUTSIDE * (1 - inside))
    parts = (
        reader.embed(prompt.IMAGE_EDGE),
        pooled_tokens(base, features.patches, box, _TOKENS_PER_SIDE),
        reader.embed(prompt.asking(_QUESTION)),
    )
    return reader.after_image(dimmed, np.concatenate(parts))

"""Boxes as tensors [..., 4]: the centre, then the sides, in shares of the image's sides."""

import torch
from torch import Tensor

from tellwise.boxes import WHOLE, Box, shared

_SCALES = (0.18, 0.36, 0.72)
_ASPECTS = (0.5, 1.0, 2.0)
ANCHORS = len(_SCALES) * len(_ASPECTS)
POSITIVE, NEGATIVE = 0.7, 0.3  # intersection over union

_MOST_GROWTH = 3.0


def centred(boxes: list[Box]) -> Tensor:
    return torch.tensor([[*box.centre, box.width, box.height] for box in boxes]).reshape(-1, 4)


def as_box(centred_box: Tensor) -> Box:
    x, y, width, height = centred_box.tolist()
    return shared(Box(x - width / 2, y - height / 2, width, height), WHOLE)


def anchors(side: int) -> Tensor:
    """Nine at each cell's centre, row by row."""
    steps = (torch.arange(side) + 0.5) / side
    centres = torch.cartesian_prod(steps, steps).flip(-1)
    shapes = torch.tensor([[s * a**0.5, s / a**0.5] for s in _SCALES for a in _ASPECTS])
    return torch.cat([centres.repeat_interleave(len(shapes), 0), shapes.repeat(len(centres), 1)], 1)


def moved(boxes: Tensor, offsets: Tensor) -> Tensor:
    (centres, sides), (shift, growth) = boxes.chunk(2, -1), offsets.chunk(2, -1)
    growth = growth.clamp(-_MOST_GROWTH, _MOST_GROWTH)
    return torch.cat([centres + shift * sides, sides * growth.exp()], -1)


def offsets_to(targets: Tensor, boxes: Tensor) -> Tensor:
    """The inverse of `moved`."""
    (centres, sides), (wanted_centres, wanted_sides) = boxes.chunk(2, -1), targets.chunk(2, -1)
    return torch.cat([(wanted_centres - centres) / sides, (wanted_sides / sides).log()], -1)


def overlaps(a: Tensor, b: Tensor) -> Tensor:
    """Intersection over union, [a, b]."""
    (a_centres, a_sides), (b_centres, b_sides) = a[:, None].chunk(2, -1), b.chunk(2, -1)
    ends = torch.minimum(a_centres + a_sides / 2, b_centres + b_sides / 2)
    starts = torch.maximum(a_centres - a_sides / 2, b_centres - b_sides / 2)
    both = (ends - starts).clamp(min=0).prod(-1)
    return both / (a_sides.prod(-1) + b_sides.prod(-1) - both)


def sample(proposals: Tensor, truths: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Up to `count` proposals, the positive ones first; and the true box of each of those.

    Each true box's best proposal is positive however poor.
    """
    overlap = overlaps(proposals, truths)
    best, owners = overlap.max(1)
    is_positive = best >= POSITIVE
    nearest = overlap.argmax(0)
    is_positive[nearest], owners[nearest] = True, torch.arange(len(truths), device=truths.device)
    positives = _some(is_positive, count // 2)
    negatives = _some((best < NEGATIVE) & ~is_positive, count - len(positives))
    return torch.cat([positives, negatives]), owners[positives]


def _some(among: Tensor, most: int) -> Tensor:
    (places,) = among.nonzero(as_tuple=True)
    return places[torch.randperm(len(places))[:most]]


def suppress(boxes: Tensor, scores: Tensor, threshold: float, most: int) -> list[int]:
    """The best boxes, skipping each that overlaps a better one by more than `threshold`."""
    clashes = (overlaps(boxes, boxes) > threshold).cpu().numpy()
    kept: list[int] = []
    for index in scores.argsort(descending=True, stable=True).tolist():
        if not clashes[index, kept].any():
            kept.append(index)
            if len(kept) == most:
                break
    return kept


def bilinear_pool(grid: Tensor, boxes: Tensor, side: int) -> Tensor:
    """Eq. 1, whose gradient reaches the boxes too.

    From [photos, rows, columns, width] and [photos, boxes, 4] to [photos, boxes, side², width].
    """
    cells = grid.shape[1]
    steps = (torch.arange(side, device=grid.device) + 0.5) / side - 0.5
    points = (boxes[..., :2, None] + boxes[..., 2:, None] * steps) * cells - 0.5
    distances = points.clamp(0, cells - 1)[..., None] - torch.arange(cells, device=grid.device)
    across, down = (1 - distances.abs()).clamp(min=0).to(grid.dtype).unbind(2)
    kernel = down[:, :, :, None, :, None] * across[:, :, None, :, None, :]
    pooled = kernel.reshape(len(grid), -1, cells * cells) @ grid.flatten(1, 2)
    return torch.unflatten(pooled, 1, (-1, side * side))

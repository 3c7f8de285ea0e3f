"""Flow charts and other diagrams of labeled nodes."""

import math
from collections.abc import Iterator
from itertools import pairwise
from random import Random

from . import style
from .canvas import Canvas, ring
from .facts import NUMBERS, Facts, Picture

DIAGRAMS = [
    ("flow chart", "Order Process", "Order Pay Pack Ship"),
    ("flow chart", "Making Tea", "Boil Steep Pour"),
    ("flow chart", "Hiring Steps", "Apply Screen Interview Offer Start"),
    ("cycle diagram", "The Water Cycle", "Vapor Clouds Rain Ocean"),
    ("cycle diagram", "Design Loop", "Plan Build Test"),
    ("tree diagram", "Company Structure", "Director Sales Finance Research"),
    ("tree diagram", "Types of Energy", "Energy Kinetic Potential"),
    ("mind map", "Healthy Habits", "Health Sleep Food Sport Friends"),
]
TAILS = [
    "with words that are linked together",
    "of some connected information",
    "in which several words are joined below some larger text",
    "that sets out information as separate words, linked to show how they are related",
    "with some large text above several smaller words, which are connected to show how the "
    "information fits together",
]
Point = tuple[float, float]


def _layout(kind: str, count: int) -> tuple[list[Point], list[tuple[Point, Point]]]:
    if kind == "flow chart":
        nodes = [(50.0, 26 + i * 63 / (count - 1)) for i in range(count)]
        return nodes, list(pairwise(nodes))
    if kind == "cycle diagram":
        xy = ring(50, 58, [32] * count)
        nodes = list(zip(xy[::2], xy[1::2], strict=True))
        return nodes, list(pairwise([*nodes, nodes[0]]))
    if kind == "tree diagram":
        nodes = [(50, 34), *((18 + i * 64 / (count - 2), 76) for i in range(count - 1))]
    else:
        xy = ring(50, 58, [38] * (count - 1), 45)
        nodes = [(50, 58), *zip(xy[::2], xy[1::2], strict=True)]
    return nodes, [(nodes[0], node) for node in nodes[1:]]


def _picture(kind: str, title: str, names: list[str], rng: Random) -> Picture:
    ground, fill = rng.choice(["white", "beige"]), rng.choice(style.DARK[:5])
    size = style.portrait(rng) if kind == "flow chart" else style.landscape(rng)
    canvas = Canvas(size, ground, rng.choice(style.BODY_FONTS))
    canvas.text((50, 9), title, 8, "black", font=rng.choice(style.TITLE_FONTS))
    nodes, edges = _layout(kind, len(names))
    for (x0, y0), (x1, y1) in edges:
        dx, dy = x1 - x0, y1 - y0
        # Stop short of the node so that the arrowhead shows.
        reach = 1 - min(15 / abs(dx) if dx else math.inf, 7 / abs(dy) if dy else math.inf)
        canvas.arrow((x0, y0, x0 + dx * reach, y0 + dy * reach), "black")
    shape = rng.choice(["box", "round", "oval"])
    for (x, y), name in zip(nodes, names, strict=True):
        canvas.shape(shape, (x - 13, y - 5, x + 13, y + 5), fill)
        canvas.text((x, y), name, 4, "white", room=20)
    boxes = f"{NUMBERS[len(names)]} [{fill}] {'ovals' if shape == 'oval' else 'boxes'}"
    return canvas.finish(), Facts(
        [f"a {kind}"], [boxes, "[black] arrows", "[white] labels"], ground,
        general=["a design", "a picture", "a display"],
        simple=["a diagram", "a simple diagram"],
        tails=TAILS,
        quote=title,
    )  # fmt: skip


def pictures(rng: Random) -> Iterator[Picture]:
    for kind, title, names in DIAGRAMS:
        yield _picture(kind, title, names.split(), rng)

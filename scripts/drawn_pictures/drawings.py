"""Clip art, line sketches and geometric shapes, all without text."""

from collections.abc import Iterator
from random import Random

from . import style
from .canvas import Canvas, ring
from .facts import Facts, Picture
from .figures import FIGURES

SKETCHES = ["house", "fish", "cat face", "sailboat", "car", "rocket"]
SHAPES = {
    "circle": ([1] * 60, 0), "square": ([1] * 4, 45), "triangle": ([1] * 3, -90),
    "star": ([1, 0.42] * 5, -90), "hexagon": ([1] * 6, 0), "pentagon": ([1] * 5, -90),
}  # fmt: skip
TAILS = [
    "in a simple design",
    "without any text",
    "with a very simple design and no words",
    "in a flat, simple design, with no text written anywhere around it",
    "in a plain and simple design that is easy to make out, with no words written on it",
]


def _figure(name: str, sketch: bool, rng: Random) -> Picture:
    figure = FIGURES[name]
    paints = rng.sample(style.DARK, 3) if sketch else rng.choice(figure.palettes).split()
    ground = rng.choice(["white", "white", "beige"])
    canvas = Canvas(style.square(rng), ground)
    scale, shift = rng.uniform(0.8, 1), rng.uniform(-4, 4)
    for kind, paint, coords in figure.shapes:
        xy = [50 + shift + (v - 50) * scale for v in coords]
        if kind == "line":
            canvas.line(xy, paints[paint], 3 if sketch else 7)
        elif sketch:
            canvas.shape(kind, xy, ground, paints[paint], 3)
        else:
            canvas.shape(kind, xy, paints[paint])
    media = ["line drawing", "simple line sketch"] if sketch else ["drawing", "clip art picture"]
    details = [d.format(f"[{c}]") for d, c in zip(figure.details, paints[1:], strict=True)]
    return canvas.finish(), Facts(
        [f"a {medium} of a [{paints[0]}] {name}" for medium in media], details, ground,
        general=[f"a picture of {one} {figure.general}" for one in ("a", "a single")],
        simple=[f"a drawing of a {figure.general}", f"a picture of a {name.removesuffix(' face')}"],
        tails=TAILS,
    )  # fmt: skip


def _shapes(rng: Random) -> Picture:
    names, colors = rng.sample(list(SHAPES), rng.randint(2, 3)), rng.sample(style.VIVID, 3)
    ground = rng.choice(["white", "black", "beige", "yellow"])
    canvas = Canvas(style.square(rng), ground)
    centers = ring(50, 50, [26] * len(names), rng.randrange(360))
    for i, name in enumerate(names):
        radii, turn = SHAPES[name]
        size = rng.uniform(15, 21)
        corners = ring(centers[2 * i], centers[2 * i + 1], [r * size for r in radii], turn)
        canvas.shape("poly", corners, colors[i])
    details = [f"a [{color}] {name}" for color, name in zip(colors, names, strict=False)]
    listed = " and ".join(details) if len(details) == 2 else "{}, {}, and {}".format(*details)
    return canvas.finish(), Facts(
        [f"a {medium} of {listed}" for medium in ("drawing", "flat geometric drawing")], [], ground,
        general=["a picture of a few things", "a few separate things"],
        simple=["a picture of some shapes", "a few geometric shapes"],
        tails=TAILS[:3],
    )  # fmt: skip


def pictures(rng: Random) -> Iterator[Picture]:
    for name in FIGURES:
        yield _figure(name, False, rng)
    for name in SKETCHES:
        yield _figure(name, True, rng)
    for _ in range(5):
        yield _shapes(rng)

"""Blank pictures, a gradient and repeating patterns."""

from collections.abc import Iterator
from itertools import product
from random import Random

import numpy as np
from PIL import Image, ImageColor

from . import style
from .canvas import Canvas
from .facts import Facts, Picture

TAILS = [
    "with no text on it",
    "without any words or other information",
    "that has no words, no message, and no other information anywhere on it",
]


def _facts(subjects: list[str], details: list[str], ground: str, look: str, noun: str) -> Facts:
    return Facts(subjects, details, ground, [f"a {look} picture"], [f"a {look} {noun}"], TAILS)


def _blank(color: str, rng: Random) -> Picture:
    subjects = [
        f"a blank [{color}] image with nothing else in it",
        f"a plain [{color}] surface with no objects or text",
        f"a completely empty [{color}] image without any shapes or text",
    ]
    image = Canvas(style.landscape(rng), color).finish()
    return image, _facts(subjects, [], "", "blank", "background")


def _gradient(rng: Random) -> Picture:
    top, middle, bottom = colors = rng.sample(style.VIVID, 3)
    width, height = style.landscape(rng)
    stops = np.array([ImageColor.getrgb(style.COLORS[color]) for color in colors])
    channels = [np.interp(np.linspace(0, 2, height), range(3), stop) for stop in stops.T]
    column = Image.fromarray(np.stack(channels, axis=1)[:, None].astype(np.uint8))
    subjects = [
        f"a smooth color gradient that is <{top}> at the top",
        f"a soft gradient with a band of <{middle}> across the middle",
        f"a smooth gradient that fades into <{bottom}>",
        "a smooth gradient that changes color from top to bottom",
        *(
            f"a smooth gradient {verb} from <{top}> through <{middle}> to <{bottom}>"
            for verb in ("fading", "shifting", "that blends downward")
        ),
    ]
    return column.resize((width, height)), _facts(subjects, [], "", "colorful", "gradient")


def _pattern(dots: bool, rng: Random) -> Picture:
    first, second = colors = rng.sample(style.DARK, 2)
    ground = rng.choice(style.LIGHT)
    canvas = Canvas(style.square(rng), ground)
    count = rng.randint(6, 10)
    step = 100 / count
    for column, row in product(range(count), range(count if dots else 1)):
        x, y, color = column * step, row * step, colors[(column + row) % 2]
        if dots:
            canvas.shape("oval", (x + 2, y + 2, x + step - 2, y + step - 2), color)
        else:
            canvas.shape("box", (x + 2, 0, x + step - 2, 100), color)
    marks = "dots" if dots else "stripes"
    subjects = [
        f"a pattern of [{first}] {marks} alternating with [{second}] ones",
        f"a repeating pattern of evenly spaced {'round' if dots else 'vertical'} {marks}",
    ]
    return canvas.finish(), _facts(subjects, [], ground, "colorful", "pattern")


def pictures(rng: Random) -> Iterator[Picture]:
    yield _blank(rng.choice(["white", "black"]), rng)
    yield _blank(rng.choice(style.VIVID), rng)
    yield _gradient(rng)
    yield _pattern(True, rng)
    yield _pattern(False, rng)

"""Named colors, bundled fonts and picture sizes."""

from pathlib import Path
from random import Random

import matplotlib

COLORS = {
    "red": "#d32222", "blue": "#1f5fd0", "green": "#1e8c3a", "purple": "#7631ad",
    "brown": "#74451f", "black": "#131313", "orange": "#f7861b", "yellow": "#fadf32",
    "pink": "#f9a3c7", "white": "#ffffff", "gray": "#a9a9a9", "beige": "#f0e4c8",
}  # fmt: skip
DARK = ["red", "blue", "green", "purple", "brown", "black"]
LIGHT = ["white", "yellow", "pink", "beige", "orange"]
VIVID = ["red", "blue", "green", "purple", "orange"]

FONT_DIR = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
BODY_FONTS = ["DejaVuSans", "DejaVuSerif", "STIXGeneral", "DejaVuSansMono"]
TITLE_FONTS = [
    "DejaVuSans-Bold", "DejaVuSans-BoldOblique", "DejaVuSerif-Bold", "DejaVuSerif-BoldItalic",
    "DejaVuSansMono-Bold", "STIXGeneralBol", "STIXGeneralBolIta", "DejaVuSans", "cmb10", "cmss10",
]  # fmt: skip


def landscape(rng: Random) -> tuple[int, int]:
    return rng.randint(680, 800), rng.randint(512, 600)


def portrait(rng: Random) -> tuple[int, int]:
    return rng.randint(512, 580), rng.randint(700, 800)


def square(rng: Random) -> tuple[int, int]:
    side = rng.randint(512, 720)
    return side, side

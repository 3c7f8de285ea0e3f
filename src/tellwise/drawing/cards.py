"""A card for each phrase: its heat map and its support."""

import math
from collections.abc import Sequence

from PIL import Image, ImageOps

from tellwise.boxes import Box, Size
from tellwise.drawing.palette import GREY, INK, MAT, RULE, UNSUPPORTED, Mark
from tellwise.drawing.photo import fitted
from tellwise.drawing.sheet import Sheet, beside, stacked, text_width
from tellwise.drawing.text import NOTE, badge, paragraph
from tellwise.results import Grounding

_NARROWEST, _ROOMY, _WIDEST, _GAP = 116, 160, 360, 14
_MOST_GROWTH = 2.2
_AREA, _HIGHEST = 135 * 100, 260
_HEAT = 0.62  # its opacity
_COLD, _WARM, _HOT = (12, 8, 48), (200, 55, 100), (255, 245, 140)  # ever lighter, as in magma


def cards(
    picture: Image.Image, size: Size, phrases: Sequence[tuple[Grounding, Mark]], width: float
) -> Sheet:
    """In rows of even length, which fill the width unless the cards are few."""
    least = max(fitted(size, _AREA, _WIDEST, _HIGHEST)[0], _NARROWEST)
    rows = math.ceil(len(phrases) / ((width + _GAP) // (least + _GAP)))
    columns = math.ceil(len(phrases) / rows)
    room = min((width + _GAP) // columns - _GAP, least * _MOST_GROWTH)
    small = fitted(size, math.inf, room, _HIGHEST)
    card = max(small[0], min(room, _ROOMY))
    grey = ImageOps.grayscale(picture.resize((small[0] * 2, small[1] * 2))).convert("RGB")
    with_heat = any(grounding.heat for grounding, _ in phrases)
    sheets = []
    for grounding, mark in phrases:
        sign = badge(mark, NOTE)
        words = paragraph(grounding.text, card - sign.width - 6, NOTE)
        heat = [_thumbnail(grey, small, grounding, card)] if with_heat else []
        parts = [*heat, _support(grounding, mark, card), beside([sign, words], 6)]
        sheets.append(stacked(parts, 5))
    starts = range(0, len(sheets), columns)
    return stacked([beside(sheets[start : start + columns], _GAP) for start in starts], 20)


def _thumbnail(grey: Image.Image, size: Size, grounding: Grounding, width: float) -> Sheet:
    sheet = Sheet(width, max(size[1], 2 * NOTE), MAT)
    if not grounding.heat:
        text = "no heat map"
        sheet.write(text, ((width - text_width(text, NOTE)) / 2, sheet.height / 2), NOTE, GREY)
        return sheet
    grid = Image.new("F", (len(grounding.heat[0]), len(grounding.heat)))
    grid.putdata([255 * value for row in grounding.heat for value in row])
    heat = grid.resize(grey.size, Image.Resampling.BICUBIC).convert("L")
    blended = Image.blend(grey, ImageOps.colorize(heat, _COLD, _HOT, _WARM), _HEAT)
    sheet.picture(blended, Box((width - size[0]) / 2, (sheet.height - size[1]) / 2, *size))
    return sheet


def _support(grounding: Grounding, mark: Mark, width: float) -> Sheet:
    sheet, figure = Sheet(width, 28), f"{grounding.support:.2f}"
    sheet.block(Box(0, 0, width, 5), RULE)
    sheet.block(Box(0, 0, width * grounding.support, 5), mark.colour)
    if mark == UNSUPPORTED:
        sheet.write("unsupported", (0, 18), NOTE, INK, bold=True)
    else:
        sheet.write("support", (0, 18), NOTE, GREY)
    sheet.write(figure, (width - text_width(figure, NOTE) - 1, 18), NOTE, INK, bold=True)
    return sheet

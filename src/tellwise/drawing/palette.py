"""Colours, and the mark that ties a region to its words."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from tellwise.boxes import Point

Colour = tuple[int, ...]

PAPER: Colour = (255, 255, 255)
INK: Colour = (20, 22, 26)
GREY: Colour = (98, 104, 114)
RULE: Colour = (220, 223, 228)
MAT: Colour = (243, 244, 246)

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
_HUES = (
    (86, 180, 233),
    (230, 159, 0),
    (0, 158, 115),
    (240, 228, 66),
    (204, 121, 167),
    (0, 114, 178),
    (213, 94, 0),
)
_DARK = 100  # luma below which white reads better than black
_PALE = 0.3


class Mark(NamedTuple):
    """Colours repeat, so it is the sign, a number, that tells regions apart."""

    sign: str
    colour: Colour
    quiet: bool = False

    @property
    def pale(self) -> Colour:
        return tuple(round(255 - _PALE * (255 - channel)) for channel in self.colour)

    @property
    def fill(self) -> Colour:
        return self.pale if self.quiet else self.colour

    @property
    def ink(self) -> Colour:
        red, green, blue = self.fill
        return PAPER if 0.299 * red + 0.587 * green + 0.114 * blue < _DARK else INK


UNSUPPORTED = Mark("?", (70, 75, 84))


def numbered(places: Sequence[Point]) -> list[Mark]:
    """A mark for each place. Each round of the colours keeps far from their earlier uses."""
    marks: list[Mark] = []
    uses: dict[Colour, list[Point]] = {hue: [] for hue in _HUES}
    for number, place in enumerate(places, 1):
        _, _, index = min(
            (len(used), -min((math.dist(place, other) for other in used), default=0), index)
            for index, used in enumerate(uses.values())
        )
        uses[_HUES[index]].append(place)
        marks.append(Mark(str(number), _HUES[index]))
    return marks


def faded(colour: Colour, opacity: float) -> Colour:
    return (*colour, round(255 * opacity))

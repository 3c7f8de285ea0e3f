"""The caption of a picture that holds nothing. A model would make a subject up."""

import colorsys

from PIL import Image, ImageStat

from tellwise.language.lexicon import Lexicon
from tellwise.request import Request
from tellwise.results import Caption
from tellwise.search.frame import Frame
from tellwise.search.limits import check

# Each hue's name holds up to this many degrees.
_HUES = {
    15: "red",
    45: "orange",
    70: "yellow",
    170: "green",
    260: "blue",
    310: "purple",
    345: "pink",
    360: "red",
}
# One for each of the usual lengths.
_SENTENCES = (
    "A blank {} image.",
    "A blank image.",
    "A blank {} image with nothing in it.",
    "A blank image that is plain {} all over, with nothing in it.",
    "A blank image that is plain {} all over, with no shapes, marks or text in it.",
    "A blank image that is plain {} from edge to edge, with no shapes, marks or text of any kind.",
)


def blank_caption(picture: Image.Image, request: Request, lexicon: Lexicon) -> Caption:
    """The nearest to the limits. It keeps the user's prefix and suffix, but names no subject."""
    frame, colour = Frame(request.prefix, suffix=request.suffix), blank_colour(picture)
    checked = (check(it.format(colour), request, frame, lexicon) for it in _SENTENCES)
    return min(checked, key=lambda it: it.shortfall).caption


def blank_colour(picture: Image.Image) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(*(it / 255 for it in ImageStat.Stat(picture).mean))
    if value < 0.15:
        return "black"
    if saturation < 0.12:
        return "white" if value > 0.9 else "gray"
    name = next(name for end, name in _HUES.items() if 360 * hue <= end)
    return "brown" if name == "orange" and value < 0.7 else name

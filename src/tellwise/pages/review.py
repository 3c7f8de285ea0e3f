"""Pictures for which one sentence about their looks is not enough."""

import re

import numpy as np
from PIL import Image, ImageChops

_FLAT_SHARE = 0.5  # chosen on COCO's validation photos and on figures from software manuals
_LARGEST_SPACER = 3
_GRAPHIC_WORDS = re.compile(
    r"\b(?:screen ?shot|(?:flow)?chart|graph|diagram|histogram|infographic|spreadsheet"
    r"|(?:scatter|box|line) plot|heat ?map|floor plan|web ?page|website)s?\b",
    re.IGNORECASE,
)


def is_spacer(picture: Image.Image) -> bool:
    return min(picture.size) <= _LARGEST_SPACER


def is_graphic(picture: Image.Image, caption: str) -> bool:
    """Whether it seems a screenshot, a chart or a diagram."""
    return bool(_GRAPHIC_WORDS.search(caption)) or _flat_share(picture) >= _FLAT_SHARE


def _flat_share(picture: Image.Image) -> float:
    """The share of pixels as bright as their neighbours, which grain keeps low in a photo."""
    grey = picture.convert("L")
    # A photo on a plain background is still a photo.
    background = Image.new("L", grey.size, grey.getpixel((0, 0)))
    pixels = np.asarray(grey.crop(ImageChops.difference(grey, background).getbbox()))
    flat = (pixels[1:, 1:] == pixels[:-1, 1:]) & (pixels[1:, 1:] == pixels[1:, :-1])
    return float(flat.mean()) if flat.size else 1.0

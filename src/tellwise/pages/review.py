"""Which alt texts a person should look at before they are published."""

import re

import numpy as np
from PIL import Image, ImageChops

from tellwise.results import Caption, doubts_in_words

_FLAT_SHARE = 0.5  # chosen on COCO's validation photos and on figures from software manuals
_LARGEST_SPACER = 3
_CLEARLY_READ = 0.9
_GRAPHIC_WORDS = re.compile(
    r"\b(?:screen ?shot|(?:flow)?chart|graph|diagram|histogram|infographic|spreadsheet"
    r"|(?:scatter|box|line) plot|heat ?map|floor plan|web ?page|website)s?\b",
    re.IGNORECASE,
)


def is_spacer(picture: Image.Image) -> bool:
    return min(picture.size) <= _LARGEST_SPACER


def reasons_to_review(caption: Caption, picture: Image.Image | None = None) -> list[str]:
    """The picture is needed only for a caption that has no kind, as another model's has not."""
    quotations = [it for it in caption.claims if it.kind == "quote" and it.supported]
    reasons = [f"it misses a limit: {limit}" for limit in caption.unmet]
    if caption.doubts:
        reasons.append(f"the picture may not bear out {doubts_in_words(caption)}")
    if caption.kind:
        reasons += [
            f'"{it.text}" may be misread' for it in quotations if it.support < _CLEARLY_READ
        ]
    if caption.kind in ("screenshot", "diagram"):
        reasons.append(f"it is a {caption.kind}, so see that this says what it is there to show")
    elif caption.kind == "document":
        reasons.append("it is a document, so see that its title and names are read right")
    elif caption.kind == "chart" and not quotations:
        reasons.append("it is a chart, and no title of it is quoted")
    elif not caption.kind and picture and _is_graphic(picture, caption.caption):
        reasons.append("it seems a screenshot, chart or diagram, so say what it is there to show")
    return reasons


def _is_graphic(picture: Image.Image, caption: str) -> bool:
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

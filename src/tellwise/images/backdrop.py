"""The grey to lay a transparent picture over, so that all of it shows."""

import numpy as np
from PIL import Image, ImageFilter

_WHITE, _DARK, _MIDDLE = 255, 32, 128
_LEAST_CONTRAST = 40
_TOLERATED_LOSS = 0.2
_PAGE_SHARE = 0.98


def backdrop_for(picture: Image.Image) -> int:
    """White, unless the outline of what an RGBA picture holds would be lost on it.

    The outline decides, since white inside a dark line shows well on white.
    """
    alpha = picture.getchannel("A")
    opacity = np.asarray(alpha)
    if opacity.min() == opacity.max():
        return _WHITE
    outline = opacity - np.asarray(alpha.filter(ImageFilter.MinFilter(3)))
    colours = np.asarray(picture)[..., :3].astype(np.int16)
    darkest, lightest = colours.min(axis=2), colours.max(axis=2)

    def lost_on(grey: int) -> float:
        is_lost = (darkest > grey - _LEAST_CONTRAST) & (lightest < grey + _LEAST_CONTRAST)
        return round(float(np.average(is_lost, weights=outline)), 2)

    # Such as a screenshot of a white window with round corners.
    is_solid = opacity >= 128
    is_page = is_solid.mean() > _PAGE_SHARE and darkest[is_solid].min() <= _WHITE - _LEAST_CONTRAST
    if is_page or lost_on(_WHITE) <= _TOLERATED_LOSS:
        return _WHITE
    return min((_DARK, _MIDDLE, _WHITE), key=lost_on)

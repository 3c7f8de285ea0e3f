"""The way back from a reduced picture to its small print."""

import os
from contextlib import suppress

from PIL import Image

from tellwise.errors import ImageError
from tellwise.images import PRINT_SIDE, ImageSource, Picture, load_image


class Original:
    """A source as it is now, though its caller may go on to put the next page or frame in it."""

    def __init__(self, source: ImageSource) -> None:
        is_lasting = isinstance(source, str | os.PathLike | bytes | Picture)
        self._source = source if is_lasting else _loaded(source)
        self._stamp = _stamp_of(source)

    def for_reading(self) -> Image.Image | None:
        """None if its file has changed or gone, or was a pipe."""
        if self._source is None or _stamp_of(self._source) != self._stamp:
            return None
        return _loaded(self._source)


def _loaded(source: ImageSource) -> Image.Image | None:
    with suppress(ImageError):
        return load_image(source, min_side=PRINT_SIDE)
    return None


def _stamp_of(source: ImageSource) -> tuple[int, int, int] | None:
    if isinstance(source, str | os.PathLike):
        with suppress(OSError):
            status = os.stat(source)
            return status.st_ino, status.st_size, status.st_mtime_ns
    return None

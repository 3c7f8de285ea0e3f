"""Process-wide settings that decoding needs, changed only for as long as it lasts."""

import os
import re
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, cast

from PIL import Image

from tellwise.images.pixels import MAX_PIXELS

_IGNORE_PILLOW = ("ignore", None, Warning, re.compile(r"PIL\."), 0)
_STDERR = 2
# libtiff starts a line with its function or Pillow's name for the file; LibRaw with the latter.
_DECODER_LINE = re.compile(
    rb"(?:unknown file|tempfile\.tif|_?TIFF\w*|(?:LZW|ZIP|ZSTD|LZMA|O?JPEG|Fax|PackBits)\w*"
    rb"|Predictor\w*): .*\n"
)

_readers = 0
_readers_lock = threading.Lock()
_restore_pillow = ExitStack()
_stderr_lock = threading.Lock()


@contextmanager
def pillow_relaxed() -> Iterator[None]:
    """Lift Pillow's size limit to ours and hide its warnings, until the last thread is done."""
    global _readers
    with _readers_lock:
        if _readers == 0:
            _restore_pillow.enter_context(_relaxed_settings())
        _readers += 1
    try:
        yield
    finally:
        with _readers_lock:
            _readers -= 1
            if _readers == 0:
                _restore_pillow.close()


@contextmanager
def _relaxed_settings() -> Iterator[None]:
    host_limit = Image.MAX_IMAGE_PIXELS
    our_limit = None if host_limit is None else max(host_limit, MAX_PIXELS)
    Image.MAX_IMAGE_PIXELS = our_limit
    # `catch_warnings` would also undo the filters that other threads add meanwhile.
    filters = cast(list[object], warnings.filters)
    filters.insert(0, _IGNORE_PILLOW)
    try:
        yield
    finally:
        with suppress(ValueError):
            filters.remove(_IGNORE_PILLOW)
        if our_limit == Image.MAX_IMAGE_PIXELS:
            Image.MAX_IMAGE_PIXELS = host_limit


@contextmanager
def libraries_muted() -> Iterator[None]:
    """Drop what libtiff and LibRaw print to standard error, which no option turns off.

    Whatever other threads write there meanwhile is passed on afterwards.
    """
    with _stderr_lock, ExitStack() as stack:
        if sys.__stderr__ is not None:
            with suppress(OSError):  # Noise is better than failing without a temporary folder.
                held = stack.enter_context(tempfile.TemporaryFile(buffering=0))
                stack.callback(_release_stderr, os.dup(_STDERR), held)
                os.dup2(held.fileno(), _STDERR)
        yield


def _release_stderr(original: int, held: IO[bytes]) -> None:
    os.dup2(original, _STDERR)
    with suppress(OSError), open(original, "wb") as stderr:
        held.seek(0)
        stderr.write(_DECODER_LINE.sub(b"", held.read()))

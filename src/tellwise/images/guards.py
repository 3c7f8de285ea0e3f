"""Process-wide settings that decoding needs, changed only for as long as it lasts."""

import logging
import os
import re
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import ModuleType
from typing import IO, cast

from PIL import Image, PngImagePlugin

MAX_PIXELS = 250_000_000
MAX_PNG_METADATA = 64 * 2**20

_LIMITS = (
    (Image, "MAX_IMAGE_PIXELS", MAX_PIXELS),
    (PngImagePlugin, "MAX_TEXT_CHUNK", MAX_PNG_METADATA),
    (PngImagePlugin, "MAX_TEXT_MEMORY", MAX_PNG_METADATA),
)
_LOGGING_DECODERS = ("tifffile", "imagecodecs", "psd_tools")
_IGNORE_DECODERS = ("ignore", None, Warning, re.compile(r"(PIL|tifffile|psd_tools)\."), 0)
_STDERR = 2
# libtiff starts a line with its function or Pillow's name for the file; LibRaw with the latter.
_DECODER_LINE = re.compile(
    rb"(?:unknown file|tempfile\.tif|_?TIFF\w*|(?:LZW|ZIP|ZSTD|LZMA|O?JPEG|Fax|PackBits)\w*"
    rb"|Predictor\w*): .*\n"
)

_readers = 0
_readers_lock = threading.Lock()
_restore = ExitStack()
_stderr_lock = threading.Lock()


@contextmanager
def decoder_settings() -> Iterator[None]:
    """Lift Pillow's limits to ours and hide decoders' warnings, until the last thread is done."""
    global _readers
    with _readers_lock:
        if _readers == 0:
            _restore.enter_context(_warnings_hidden())
            for limit in _LIMITS:
                _restore.enter_context(_lifted(*limit))
        _readers += 1
    try:
        yield
    finally:
        with _readers_lock:
            _readers -= 1
            if _readers == 0:
                _restore.close()


@contextmanager
def _lifted(module: ModuleType, name: str, limit: int) -> Iterator[None]:
    hosts = getattr(module, name)
    ours = None if hosts is None else max(hosts, limit)
    setattr(module, name, ours)
    try:
        yield
    finally:
        if getattr(module, name) == ours:
            setattr(module, name, hosts)


@contextmanager
def _warnings_hidden() -> Iterator[None]:
    # `catch_warnings` would also undo the filters that other threads add meanwhile.
    filters = cast(list[object], warnings.filters)
    filters.insert(0, _IGNORE_DECODERS)
    # A logger with no handler prints to standard error. The host's own handlers still get all.
    silence = logging.NullHandler()
    for name in _LOGGING_DECODERS:
        logging.getLogger(name).addHandler(silence)
    try:
        yield
    finally:
        with suppress(ValueError):
            filters.remove(_IGNORE_DECODERS)
        for name in _LOGGING_DECODERS:
            logging.getLogger(name).removeHandler(silence)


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

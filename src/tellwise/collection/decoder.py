"""The process that decodes photos, so that a file which hangs or crashes it costs nothing else.

It reads one line of JSON a photo, and answers with a line of JSON and the RGB pixels.
"""

import faulthandler
import hashlib
import json
import os
import signal
import sys
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from tellwise.collection.photo import file_digest
from tellwise.errors import ImageError
from tellwise.images import load_image

READY = b"ready\n"
_SEEN_SIDE = 512
_SECONDS_OF_GRACE = 2
_MOST_BYTES_INSIDE = 500_000_000


def fingerprint(image: Image.Image) -> bytes:
    """The same for the same pixels however they are turned, since orientation is metadata."""
    pixels = np.asarray(image)
    profiles = (pixels.sum(axis, dtype="<u4") for axis in (0, 1))
    either_way = sorted(min(sums.tobytes(), sums[::-1].tobytes()) for sums in profiles)
    colours = np.array(image.histogram(), "<u4").tobytes()
    return hashlib.sha256(b"".join([*either_way, colours])).digest()


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as answers:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # What a library prints is no answer.
        answers.write(READY)
        answers.flush()
        for line in sys.stdin.buffer:
            path, whole, seconds, *span = json.loads(line)
            # Ends a hang that outlasts the parent, even one that holds the interpreter's lock.
            faulthandler.dump_traceback_later(seconds + _SECONDS_OF_GRACE, exit=True)
            header, pixels = _answer(path, whole, *span)
            faulthandler.cancel_dump_traceback_later()
            answers.writelines((json.dumps(header).encode(), b"\n", pixels))
            answers.flush()


def _answer(path: str, whole: bool, *span: int) -> tuple[dict[str, Any], bytes]:
    """span: the start and size of an image inside the file."""
    try:
        source = _bytes_of(path, *span) if span else path
        small = load_image(source, min_side=_SEEN_SIDE)
        image = load_image(source) if whole and min(small.size) >= _SEEN_SIDE else small
    except ImageError as error:
        name = "image: " if span else " ".join(f"{path}: ".splitlines())
        return {"error": str(error).removeprefix(name)}, b""
    digest = hashlib.sha256(source).digest() if isinstance(source, bytes) else None
    digest = digest or file_digest(Path(path)) or b""
    header = {"size": image.size, "digest": digest.hex(), "picture": fingerprint(small).hex()}
    return header, image.tobytes()


def _bytes_of(path: str, start: int, size: int) -> bytes:
    if size > _MOST_BYTES_INSIDE:
        raise ImageError("it is over 500 MB, too large to read from a shard")
    try:
        with open(path, "rb") as file:
            file.seek(start)
            return file.read(size)
    except OSError as error:
        raise ImageError(str(error.strerror).lower()) from error


if __name__ == "__main__":
    serve()

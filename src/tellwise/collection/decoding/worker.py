"""The process that decodes photos, so that a file which hangs or crashes it costs nothing else.

It reads one line of JSON a photo, followed by the file itself where that has no path. It answers
with a line of JSON and the RGB pixels.
"""

import faulthandler
import hashlib
import json
import math
import os
import signal
import sys
from pathlib import Path
from typing import Any

from tellwise.collection.decoding.fingerprint import fingerprint
from tellwise.collection.store.photo import file_digest
from tellwise.errors import ImageError
from tellwise.images import PRINT_SIDE, SEEN_SIDE, Picture, read_picture

READY = b"ready\n"
_FEW_SHADES = 12
_SECONDS_OF_GRACE = 2
_MOST_BYTES_INSIDE = 500_000_000


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as answers:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # What a library prints is no answer.
        answers.write(READY)
        answers.flush()
        for line in sys.stdin.buffer:
            kind, seconds, *arguments = json.loads(line)
            # Ends a hang that outlasts the parent, even one that holds the interpreter's lock.
            faulthandler.dump_traceback_later(seconds + _SECONDS_OF_GRACE, exit=True)
            header, pixels = (_answer if kind == "photo" else _answer_alone)(*arguments)
            faulthandler.cancel_dump_traceback_later()
            answers.writelines((json.dumps(header).encode(), b"\n", pixels))
            answers.flush()


def _answer(path: str, min_side: int | None, *span: int) -> tuple[dict[str, Any], bytes]:
    """span: the start and size of an image inside the file."""
    try:
        source = _bytes_of(path, *span) if span else path
        small = _read(source, SEEN_SIDE)  # The fingerprint is the same for every model.
        is_reduced = small.image.size != small.full_size
        is_own_size = min_side != SEEN_SIDE and is_reduced
        image = (_read(source, min_side) if is_own_size else _legible(source, small)).image
    except ImageError as error:
        return {"error": str(error)}, b""
    digest = hashlib.sha256(source).digest() if isinstance(source, bytes) else None
    digest = digest or file_digest(Path(path)) or b""
    header = {"size": image.size, "digest": digest.hex(), "picture": fingerprint(small).hex()}
    return header | {"pixels": math.prod(small.full_size)}, image.tobytes()


def _answer_alone(
    path: str | None, length: int, min_side: int | None
) -> tuple[dict[str, Any], bytes]:
    """For a picture that no collection keeps. With no path, the file's bytes follow."""
    try:
        source = sys.stdin.buffer.read(length) if path is None else path
        picture = _read(source, min_side)
        picture = _legible(source, picture) if min_side == SEEN_SIDE else picture
    except ImageError as error:
        return {"error": str(error)}, b""
    return {"size": picture.image.size, "full_size": picture.full_size}, picture.image.tobytes()


def _legible(source: str | bytes, small: Picture) -> Picture:
    """Larger if half of it is a few shades, as in a screenshot or a scan, which will be read."""
    shades = sorted(small.image.convert("L").histogram())
    is_plain = 2 * sum(shades[-_FEW_SHADES:]) > sum(shades)
    return _read(source, PRINT_SIDE) if is_plain and small.image.size != small.full_size else small


def _read(source: str | bytes, min_side: int | None) -> Picture:
    """An error holds the cause alone, since each caller has its own name for the file."""
    try:
        return read_picture(source, min_side=min_side)
    except ImageError as error:
        name = "image: " if isinstance(source, bytes) else " ".join(f"{source}: ".splitlines())
        raise ImageError(str(error).removeprefix(name)) from error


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

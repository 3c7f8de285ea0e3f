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
            path, whole, seconds = json.loads(line)
            # Ends a hang that outlasts the parent, even one that holds the interpreter's lock.
            faulthandler.dump_traceback_later(seconds + _SECONDS_OF_GRACE, exit=True)
            header, pixels = _answer(path, whole)
            faulthandler.cancel_dump_traceback_later()
            answers.writelines((json.dumps(header).encode(), b"\n", pixels))
            answers.flush()


def _answer(path: str, whole: bool) -> tuple[dict[str, Any], bytes]:
    try:
        small = load_image(path, min_side=_SEEN_SIDE)
        image = load_image(path) if whole and min(small.size) >= _SEEN_SIDE else small
    except ImageError as error:
        name = " ".join(f"{path}: ".splitlines())
        return {"error": str(error).removeprefix(name)}, b""
    digest = file_digest(Path(path)) or b""
    header = {"size": image.size, "digest": digest.hex(), "picture": fingerprint(small).hex()}
    return header, image.tobytes()


if __name__ == "__main__":
    serve()

"""Decode photos in other processes: many ahead of their use, or one when it is asked for."""

import atexit
import json
import os
import subprocess
import sys
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, LifoQueue
from typing import Any, NamedTuple

from PIL import Image

from tellwise.collection.decoding.worker import READY
from tellwise.collection.store.database import CollectionError
from tellwise.errors import ImageError
from tellwise.images import SEEN_SIDE, Picture

# -P keeps the user's working folder off the module path.
_COMMAND = [sys.executable, "-P", "-m", "tellwise.collection.decoding.worker"]
_PIXELS_AHEAD = 16_000_000
_PHOTOS_AHEAD = 16
_SECONDS_A_PHOTO = 60.0
_CORES_A_WORKER, _MOST_WORKERS = 4, 4
_MOST_KEPT = 5  # The studio's four for thumbnails, and one for its model.


@dataclass(frozen=True)
class Decoded:
    image: Image.Image
    digest: bytes
    picture: bytes
    pixels: int
    """At full size."""


class Member(NamedTuple):
    """An image that is some of an archive's bytes."""

    archive: str
    start: int
    size: int


def decode_ahead(
    folder: Path, paths: Sequence[str | Member], *, whole: bool = False, min_side: int = SEEN_SIDE
) -> Generator[Decoded | ImageError, None, None]:
    """In order; an error holds the cause alone. Close the generator to end the processes.

    whole: at full size, not reduced toward `min_side`.
    """
    ahead = _ReadAhead(len(paths))
    count = min(max((os.cpu_count() or 1) // _CORES_A_WORKER, 1), _MOST_WORKERS, len(paths))
    workers = [_Worker() for _ in range(count)]

    def fill(worker: _Worker) -> None:
        while (index := ahead.next_to_fill()) is not None:
            path = paths[index]
            file, span = (path.archive, path[1:]) if isinstance(path, Member) else (path, ())
            try:
                ahead.put(index, worker.decode(folder / file, None if whole else min_side, *span))
            except Exception as error:  # Raised where the photo is taken.
                ahead.put(index, error)
        worker.close()

    threads = [threading.Thread(target=fill, args=[worker], daemon=True) for worker in workers]
    for thread in threads:
        thread.start()
    try:
        for _ in paths:
            result = ahead.take()
            if not isinstance(result, Decoded | ImageError):
                raise result
            yield result
    finally:
        ahead.close()
        for worker, thread in zip(workers, threads, strict=True):
            worker.kill()
            thread.join(1)


def decode_apart(source: Path | bytes, *, min_side: int | None = SEEN_SIDE) -> Picture:
    """One picture, in a process that is kept for the next. Threads may call it at once.

    Raises:
        ImageError: with the cause alone.
    """
    with _pool.lent() as worker:
        return worker.read(source, min_side)


class _Pool:
    """Workers that start when they are first needed, and end with this program."""

    def __init__(self) -> None:
        self._idle: LifoQueue[_Worker] = LifoQueue()
        self._all = [_Worker() for _ in range(_MOST_KEPT)]
        for worker in self._all:
            self._idle.put(worker)

    @contextmanager
    def lent(self) -> Iterator["_Worker"]:
        worker = self._idle.get()
        try:
            yield worker
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        for worker in self._all:
            worker.kill()  # A thread that is using it then closes it.
        with suppress(Empty):
            while True:
                self._idle.get_nowait().close()


class _ReadAhead:
    """Decoded photos that wait their turn. No other is started while they exceed the budget."""

    def __init__(self, total: int) -> None:
        self._total, self._started, self._taken = total, 0, 0
        self._waiting: dict[int, Decoded | Exception] = {}
        self._changed = threading.Condition()

    def next_to_fill(self) -> int | None:
        with self._changed:
            self._changed.wait_for(lambda: self._started >= self._total or self._has_room())
            self._started += 1
            return self._started - 1 if self._started <= self._total else None

    def put(self, index: int, result: Decoded | Exception) -> None:
        with self._changed:
            self._waiting[index] = result
            self._changed.notify_all()

    def take(self) -> Decoded | Exception:
        with self._changed:
            self._changed.wait_for(lambda: self._taken in self._waiting)
            self._taken += 1
            self._changed.notify_all()
            return self._waiting.pop(self._taken - 1)

    def close(self) -> None:
        with self._changed:
            self._total = 0
            self._changed.notify_all()

    def _has_room(self) -> bool:
        images = (each.image for each in self._waiting.values() if isinstance(each, Decoded))
        pixels = sum(image.width * image.height for image in images)
        return pixels < _PIXELS_AHEAD and self._started - self._taken < _PHOTOS_AHEAD


class _Worker:
    """One decoding process, started anew after each file that ends it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._killed = False

    def decode(self, path: Path, min_side: int | None, *span: int) -> Decoded:
        header, image = self._ask("photo", [str(path), min_side, *span])
        digest, picture = bytes.fromhex(header["digest"]), bytes.fromhex(header["picture"])
        return Decoded(image, digest, picture, header["pixels"])

    def read(self, source: Path | bytes, min_side: int | None) -> Picture:
        # Absolute, because the process outlives a change of the working folder.
        path, content = (
            (str(source.absolute()), b"") if isinstance(source, Path) else (None, source)
        )
        header, image = self._ask("picture", [path, len(content), min_side], content)
        return Picture(image, tuple(header["full_size"]))

    def _ask(
        self, kind: str, arguments: list[object], content: bytes = b""
    ) -> tuple[dict[str, Any], Image.Image]:
        question = json.dumps([kind, _SECONDS_A_PHOTO, *arguments])
        process = self._running()
        assert process.stdin and process.stdout
        timer = threading.Timer(_SECONDS_A_PHOTO, self.kill)
        timer.daemon = True
        timer.start()
        try:
            process.stdin.writelines((question.encode(), b"\n", content))
            process.stdin.flush()
            header = json.loads(process.stdout.readline())
            width, height = header.get("size", (0, 0))
            image = Image.frombytes("RGB", (width, height), process.stdout.read(3 * width * height))
        except (OSError, ValueError):
            hung = f"did not finish in {_SECONDS_A_PHOTO:g} seconds"
            cause = hung if self._killed else "crashed on it"
            self.close()
            raise ImageError(f"the decoder {cause}") from None
        except BaseException:
            self.close()  # Or the next question would get this one's answer.
            raise
        finally:
            timer.cancel()
        if "error" in header:
            raise ImageError(header["error"])
        return header, image

    def kill(self) -> None:
        self._killed = True
        if process := self._process:
            process.kill()

    def close(self) -> None:
        self.kill()
        if self._process:
            with suppress(OSError, ValueError):  # Some of a question may be unsent.
                self._process.communicate()
        self._process = None

    def _running(self) -> subprocess.Popen[bytes]:
        if self._process and self._process.poll() is None:
            return self._process
        self.close()
        self._killed = False
        process = self._process = subprocess.Popen(
            _COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
        if not process.stdout or process.stdout.readline() != READY:
            raise CollectionError(f"the decoder did not start: {' '.join(_COMMAND)}")
        return process


_pool = _Pool()
atexit.register(_pool.close)

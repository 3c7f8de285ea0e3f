"""The folder of results. A photo is done if it is in a part, and a part is whole or absent.

One process writes here, so a piece that Ray runs twice is still written once.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from tellwise.collection.batch.job import BatchJob
from tellwise.collection.cluster.rows import FORMATS, Row
from tellwise.collection.scan.walk import cause_of
from tellwise.collection.store.database import CollectionError
from tellwise.errors import RequestError

_VERSION = 1
_PART = re.compile(r"photos-\d+|[0-9a-f]{16}-\d+-\d+", re.ASCII)


class Parts:
    """Making one changes nothing, and refuses a folder that holds anything but this job's parts."""

    def __init__(self, out: Path, kind: str, source: Path, job: BatchJob) -> None:
        if kind not in FORMATS:
            raise RequestError(f"--ray writes one of {' or '.join(FORMATS)}, not {kind!r}")
        self._out, self._kind, self._format, self._job = out, kind, FORMATS[kind], job
        self._own = out / ".tellwise"  # Hidden, so that readers of the folder pass over it.
        self._asked = {"version": _VERSION, "source": str(source), "format": kind} | job.settings
        self._check()

    @contextmanager
    def held(self) -> Iterator[None]:
        """For writing. The system frees it if the process is killed."""
        for marks in ("unfinished", "empty"):
            (self._own / marks).mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self._own / "lock").acquire(blocking=False)
        except Timeout:
            raise CollectionError(
                f"another batch is writing to {self._out}; wait for it or stop it"
            ) from None
        with lock:
            self._check()
            asked = json.dumps(self._asked, indent=1)
            self._replace(self._own / "job.json", lambda draft: draft.write_text(asked))
            yield

    def names(self) -> list[str]:
        return [
            file.stem for file in self._out.glob(f"*.{self._kind}") if _PART.fullmatch(file.stem)
        ]

    def finished(self) -> set[str]:
        """The pieces whose part lacks none of their images, or that had none."""
        empty, unfinished = (
            {mark.name for mark in self._own.glob(f"{marks}/*")}
            for marks in ("empty", "unfinished")
        )
        return empty.union(self.names()) - unfinished

    def images(self, parts: Iterable[str]) -> Iterator[str]:
        for part in parts:
            with self._reading(part) as file:
                yield from self._format.images(file)

    def add(self, part: str, rows: Sequence[Row], *, finished: bool) -> None:
        """In an order that leaves the part marked as unfinished wherever a kill falls."""
        mark = self._own / "unfinished" / part
        if not finished:
            self._replace(mark, Path.touch)
        if rows:
            with self._reading(part) as file:
                merged = [*(self._format.read(file) if file.exists() else ()), *rows]
            self._replace(file, lambda draft: self._format.write(draft, self._job, merged))
        elif finished and not self._file(part).exists():
            self._replace(self._own / "empty" / part, Path.touch)
        if finished:
            mark.unlink(missing_ok=True)

    def _check(self) -> None:
        if self._out.exists() and not self._out.is_dir():
            raise RequestError(
                f"{self._out} is a file; with --ray, --out is a folder for the parts"
            )
        if not (file := self._own / "job.json").exists():
            if any(self._out.glob("[!.]*")):
                raise RequestError(f"{self._out} holds other files; give --out a folder of its own")
            return
        try:
            stored: dict[str, Any] = json.loads(file.read_bytes())
            is_newer, has_moved = stored["version"] > _VERSION, not os.path.isdir(stored["source"])
        except (ValueError, KeyError, TypeError):
            raise CollectionError(f"{file} is damaged; give --out another folder") from None
        if is_newer:
            raise CollectionError(f"{self._out} is from a newer Tellwise; upgrade to resume it")
        free = {"tellwise", "source"} if has_moved else {"tellwise"}
        for name in sorted((stored.keys() | self._asked.keys()) - free):
            if stored.get(name) != self._asked.get(name) and self._is_begun():
                was = f"{name} {stored[name]}" if name in stored else f"no {name}"
                raise RequestError(
                    f"{self._out} was begun with {was}; keep that, or give --out another folder"
                )

    def _is_begun(self) -> bool:
        return any(_PART.fullmatch(file.stem) for file in self._out.iterdir())

    def _file(self, part: str) -> Path:
        return self._out / f"{part}.{self._kind}"

    @contextmanager
    def _reading(self, part: str) -> Iterator[Path]:
        file = self._file(part)
        try:
            yield file
        except (ValueError, KeyError, TypeError) as error:
            raise CollectionError(f"{file} is damaged; delete it, and it is made again") from error

    def _replace(self, file: Path, write: Callable[[Path], object]) -> None:
        draft = self._own / "draft"
        try:
            draft.unlink(missing_ok=True)
            write(draft)
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            draft.replace(file)
        except OSError as error:
            raise CollectionError(
                f"cannot write {file}: {cause_of(error)}; mend that and run again to finish"
            ) from error

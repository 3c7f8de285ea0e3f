"""Gathers a file's faults, so that the user hears of them all at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tellwise.errors import DataError

_SHOWN = 3


class MalformedRowError(Exception):
    """One row is wrong; the rest of the file can still be checked."""


class Problems:
    def __init__(self, source: Path) -> None:
        self._source = source
        self._found: dict[str, list[str]] = {"malformed row": [], "missing photo": []}

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """Note a MalformedRowError under `place`, and carry on after the block."""
        try:
            yield
        except MalformedRowError as error:
            self.malformed_row(place, str(error))

    def malformed_row(self, place: str, cause: str) -> None:
        self._found["malformed row"].append(f"{place}: {cause}")

    def missing_photo(self, name: str) -> None:
        self._found["missing photo"].append(name)

    def raise_any(self) -> None:
        reports = [summarise(kind, found) for kind, found in self._found.items() if found]
        if reports:
            raise DataError(f"{self._source} has {' and '.join(reports)}")


def summarise(kind: str, examples: list[str]) -> str:
    """A count and the first few examples, on one line."""
    shown = "; ".join(examples[:_SHOWN] + ["..."] * (len(examples) > _SHOWN)).replace("\n", " ")
    return f"{len(examples)} {kind}{'s' * (len(examples) > 1)} ({shown})"

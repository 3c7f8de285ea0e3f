"""What every kind of file that carries one photo's text offers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from tellwise.collection.scan.walk import Found
from tellwise.collection.store.photo import Photo

Fields = dict[str, bytes]
"""The filled fields of a file. Each is Tellwise's or a person's, on its own."""
Changes = Mapping[str, bytes | None]
"""None clears a field."""


class Carrier(Protocol):
    kind: str
    """Stored in collections, so never renamed."""
    options: str
    """Whatever besides the photo's text decides what is written."""
    main_fields: tuple[str, ...]
    """The caption's first. --overwrite replaces only these."""

    def paths(self, photo: Found) -> list[str]: ...

    def read(self, file: Path) -> Fields:
        """Raises OSError, as `write` does."""

    def sources(self, photo: Found) -> list[str]:
        """The files whose own texts a reader would no longer show once this one has some."""

    def read_source(self, file: Path) -> list[tuple[str, bytes]]:
        """Those texts, each under the field that would hide it, in readers' order of choice."""

    def wanted(self, photo: Photo, present: Fields, inherited: Fields) -> Changes:
        """inherited: what people wrote in the sources."""

    def write(self, file: Path, draft: Path, changes: Changes) -> None:
        """Make the draft of the changed file, or no draft if nothing would be left of it."""


def one_line(text: str) -> str:
    return " ".join(text.split())


def text_of(content: bytes) -> str | None:
    """None if it is not UTF-8."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return None
    return None if "\0" in text else one_line(text)

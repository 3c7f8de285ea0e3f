"""A photo as the collection knows it."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tellwise.collection.store.database import folded, storable, unpacked

SELECT_PHOTOS = """
    SELECT id, path, size, modified, changed, digest, picture, error, caption, description,
        (SELECT settings FROM writers WHERE id = writer), approved, unmet, doubt, revision, run,
        imported, steering, rejected, tags
    FROM photos
"""


@dataclass(frozen=True, slots=True)
class Photo:
    """One row of the collection, as it was when read: a file, its text, and who wrote that."""

    id: int
    path: str
    """Relative to the collection's folder, with forward slashes."""
    size: int
    modified: int
    """In nanoseconds."""
    changed: bool
    """Whether its bytes changed since it was last decoded."""
    digest: bytes | None
    picture: bytes | None
    """A fingerprint of its pixels."""
    error: str | None
    """Why it could not be read, the last time."""
    caption: str | None
    """None if it has none yet; empty if it is decorative."""
    description: str | None
    """What a dense description adds to the caption."""
    writer: str | None
    """The model and settings that wrote the caption, as JSON; None for a person."""
    approved: bool
    unmet: tuple[str, ...]
    doubt: float
    """0 to 1: how much it needs a person's look."""
    revision: int
    """Rises with every step."""
    run: int | None
    imported: bool
    """Whether its text was read from a person's file, and is unchanged since."""
    steering: str | None
    """The studio's dials and boxes, as JSON; None if it was never steered."""
    rejected: tuple[str, ...]
    """The candidates that a person turned down."""
    tags: tuple[str, ...] | None
    """What a model found in the picture, best first; None if it was never asked."""

    @classmethod
    def of(cls, row: tuple[Any, ...]) -> "Photo":
        """From a row of SELECT_PHOTOS."""
        values = list(row)
        values[1], values[12] = unpacked(row[1]), tuple(row[12].splitlines())
        values[4], values[11] = bool(row[4]), bool(row[11])
        values[16], values[18] = bool(row[16]), tuple(json.loads(row[18]))
        values[19] = None if row[19] is None else tuple(json.loads(row[19]))
        return cls(*values)

    @property
    def decorative(self) -> bool:
        return self.caption == ""

    @property
    def edited(self) -> bool:
        return self.caption is not None and self.writer is None

    @property
    def protected(self) -> bool:
        """Whether a person wrote or approved its text."""
        return self.edited or self.approved

    @property
    def author(self) -> str | None:
        if self.caption is None:
            return None
        return "person" if self.writer is None else "model"

    @property
    def settings(self) -> dict[str, Any] | None:
        return None if self.writer is None else dict(json.loads(self.writer))


def searchable(path: str, caption: str | None = None, description: str | None = None) -> str:
    return folded(storable("\n".join(filter(None, (path, caption, description)))))


def file_digest(path: Path) -> bytes | None:
    """None if it cannot be read."""
    if not os.path.isfile(path):  # Opening a pipe would wait for ever.
        return None
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError:
        return None

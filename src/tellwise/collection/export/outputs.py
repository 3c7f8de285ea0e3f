"""What a user asks to be written, checked once."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TextIO

from tellwise.collection.export.formats import gallery, tables
from tellwise.collection.export.formats.carrier import Carrier
from tellwise.collection.export.formats.exiftool import ExifTool
from tellwise.collection.export.formats.text import TextSidecar
from tellwise.collection.export.formats.xmp import PLACES, Xmp
from tellwise.errors import RequestError


class Document(NamedTuple):
    """One file for the whole folder."""

    name: str
    write: Callable[[tables.Contents, TextIO], None]


DOCUMENTS = {
    "jsonl": Document("metadata.jsonl", tables.write_jsonl),
    "coco": Document("captions.json", tables.write_coco),
    "csv": Document("captions.csv", tables.write_csv),
    "html": Document("gallery.html", gallery.write_gallery),
}
FORMATS = ("txt", "caption", "xmp", *DOCUMENTS)


@dataclass(frozen=True)
class Outputs:
    formats: tuple[str, ...] = ()
    overwrite: bool = False
    out: Path | None = None
    """Where the one file for the whole folder goes, if not into the folder."""
    xmp_place: str | None = None
    xmp_description: bool = False
    xmp_keywords: bool = False

    def __post_init__(self) -> None:
        if unknown := [name for name in self.formats if name not in FORMATS]:
            raise RequestError(f"unknown format {unknown[0]!r}; use {', '.join(FORMATS)}")
        if self.xmp_place not in (None, *PLACES):
            raise RequestError(f"--xmp-place must be one of {', '.join(PLACES)}")
        asks_of_xmp = self.xmp_place or self.xmp_description or self.xmp_keywords
        if asks_of_xmp and "xmp" not in self.formats:
            raise RequestError("the --xmp options need --write xmp")
        if self.out and len(DOCUMENTS.keys() & self.formats) != 1:
            raise RequestError(f"--out needs exactly one of {', '.join(DOCUMENTS)} to write")
        if self.out and not self.out.parent.is_dir():
            raise RequestError(f"{self.out.parent}: no such folder")

    def carriers(self, tool: ExifTool) -> list[Carrier]:
        extras = {"description": self.xmp_description, "keywords": self.xmp_keywords}
        return [
            Xmp(tool, self.xmp_place or PLACES[0], **extras) if name == "xmp" else TextSidecar(name)
            for name in self.formats
            if name not in DOCUMENTS
        ]


def format_names(given: Iterable[str]) -> tuple[str, ...]:
    """As users type them: repeated, or with commas, in any case, with or without a dot."""
    names = (name for each in given for name in re.split(r"[\s,]+", each.strip(" ,").lower()))
    return tuple(dict.fromkeys(name.removeprefix(".") for name in names))


def carrier_of(kind: str, tool: ExifTool) -> Carrier:
    """From a stored `Carrier.kind`."""
    name, _, place = kind.partition(":")
    return Xmp(tool, place) if name == "xmp" else TextSidecar(name)

"""Hugging Face's metadata.jsonl, COCO's results, and CSV for spreadsheets."""

import csv
import glob
import json
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TextIO

from tellwise.collection.store.database import storable
from tellwise.collection.store.photo import Photo

_COCO_NAME = re.compile(r"(?:COCO_[a-z]+\d{4}_)?(\d{1,15})", re.ASCII)
_NAMES_A_SPLIT = re.compile(
    r"(^|[-._ 0-9/])(train(ing)?|test(ing)?|val(id(ation)?)?|dev|eval(uation)?)[-._ 0-9/]"
)
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r]")


@dataclass(frozen=True)
class Contents:
    """What a file for the whole folder is made from."""

    folder: Path
    photos: Callable[[], Iterator[Photo]]
    """The readable ones with a text, by path."""
    failed: dict[str, str]
    """Where a photo that has to be left out is noted."""
    way: str = "."
    """From the file's own folder to the photos'."""


def write_jsonl(contents: Contents, out: TextIO) -> None:
    for photo in contents.photos():
        name = posixpath.normpath(posixpath.join(contents.way, photo.path))
        if storable(name) != name:  # `datasets` would refuse the whole file.
            contents.failed[photo.path] = "left out of JSON Lines, since its name is not UTF-8"
        elif photo.caption:
            out.write(json.dumps({"file_name": name, "text": photo.caption}) + "\n")


def jsonl_warning(folder: Path, way: str, paths: Iterable[str]) -> str | None:
    """Why the usual call of `datasets` would not load these photos with their captions."""
    names = [posixpath.normpath(posixpath.join(way, path)) for path in paths]
    if any(name.startswith(("../", "/")) for name in names):
        return "`datasets` refuses it, since it loads only photos at or below the file's folder"
    if name := next(filter(_NAMES_A_SPLIT.search, names), None):
        pattern = json.dumps(f"{glob.escape(folder.as_posix())}/**", ensure_ascii=False)
        return (
            f"`datasets` takes {name} for the name of a split, and then misses the captions; "
            f'use load_dataset("imagefolder", data_files={pattern})'
        )
    return None


def write_coco(contents: Contents, out: TextIO) -> None:
    """A photo named as in COCO has its number as its id; the others' ids lie above those."""
    numbers = Counter(map(_coco_number, contents.photos()))
    highest = max(number or 0 for number in (None, *numbers))
    out.write("[")
    for index, photo in enumerate(photo for photo in contents.photos() if photo.caption):
        number = _coco_number(photo)
        record = {
            "image_id": highest + photo.id if number is None or numbers[number] > 1 else number,
            "caption": photo.caption,
            "file_name": photo.path,
        }
        out.write(f"{',' * bool(index)}\n{json.dumps(record)}")
    out.write("\n]\n")


def write_csv(contents: Contents, out: TextIO) -> None:
    out.write("\ufeff")  # Without it, Excel reads UTF-8 in the system's code page.
    writer = csv.writer(out)
    writer.writerow(("file_name", "text", "description", "author", "approved", "unmet"))
    # Quoted throughout, so that no separator of any locale starts a new cell inside a text.
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    for photo in contents.photos():
        cells = (storable(photo.path), photo.caption, photo.description, photo.author)
        marks = ("yes" if photo.approved else "no", "; ".join(photo.unmet))
        writer.writerow(_as_text(cell or "") for cell in (*cells, *marks))


def _coco_number(photo: Photo) -> int | None:
    match = _COCO_NAME.fullmatch(PurePosixPath(photo.path).stem)
    return int(match[1]) if match else None


def _as_text(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell

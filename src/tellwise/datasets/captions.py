"""Recognises a dataset's layout, picks its split and finds its photos."""

import logging
import os
import posixpath
import re
from pathlib import Path

from tellwise.datasets.coco import coco_entries
from tellwise.datasets.fields import parse_json, section
from tellwise.datasets.flickr import flickr_entries
from tellwise.datasets.iapr import iapr_entries
from tellwise.datasets.karpathy import is_karpathy, karpathy_entries
from tellwise.datasets.problems import Problems, summarise
from tellwise.datasets.records import Entry, Photo, Reference
from tellwise.datasets.rows import json_lines_entries, json_list_entries, table_entries
from tellwise.datasets.sidecars import sidecar_entries
from tellwise.errors import DataError
from tellwise.tables import read_text

logger = logging.getLogger(__name__)

_METADATA_FILES = ("metadata.jsonl", "metadata.jsonl.gz", "metadata.csv")
_JSON_START = re.compile(r"""\s*(\{\s*["'}]|\[\s*[{\]])""")
# Within one document, an object can open a line only after a bracket, comma or colon.
_JSON_LINES_START = re.compile(r"\s*\{[^\n]*[^\s\[,:][ \t]*\n\s*\{")


def read_captions(
    captions: Path | None,
    images: Path | None,
    split: str | None = None,
    *,
    default_split: str | None = None,
    need_files: bool = True,
) -> list[Photo]:
    """The captioned photos of a dataset, in file order.

    `captions` is a caption file, or a folder with a metadata file, sidecars or IAPR's annotations.
    Each of `captions` and `images` defaults to the other's folder. `default_split` stands in for
    `split` only where the file has several splits. Without `need_files`, the photos need not exist.
    """
    source = captions or images
    if source is None:
        raise DataError("no dataset: give a caption file or a folder of captioned photos")
    if images is not None and not images.is_dir():
        raise DataError(f"{images} is not a folder")
    if source.is_dir():
        source = next((source / n for n in _METADATA_FILES if (source / n).is_file()), source)
    images = images or (source if source.is_dir() else source.parent)
    problems = Problems(source)
    if source.is_dir():
        entries = iapr_entries(source, problems) or sidecar_entries(source, images, problems)
    else:
        entries = _file_entries(source, problems)
    if entries:
        entries = _in_split(entries, source, split, default_split)
    photos = _merge(entries, images, problems)
    captioned = [photo for photo in photos if photo.captions]
    for photo in captioned if need_files else ():
        if not os.path.isfile(photo.path):  # Path.is_file raises on a name that is too long.
            problems.missing_photo(str(photo.path))
    problems.raise_any()
    if not captioned:
        raise DataError(f"{source} has no captioned photo")
    if uncaptioned := [photo.path.name for photo in photos if not photo.captions]:
        logger.warning("%s: left out %s", source, summarise("uncaptioned photo", uncaptioned))
    return captioned


def _file_entries(path: Path, problems: Problems) -> list[Entry]:
    text = read_text(path)
    if _JSON_START.match(text):
        return _json_entries(text, path, problems)
    entries = flickr_entries(text, problems)
    if entries is None:
        entries = table_entries(text, path, problems)
    if entries is None:
        raise DataError(
            f"{path} is not a caption file: expected COCO or Karpathy JSON, a Flickr token file, "
            "or JSON Lines or CSV with 'file_name' and 'text'"
        )
    return entries


def _json_entries(text: str, path: Path, problems: Problems) -> list[Entry]:
    if _JSON_LINES_START.match(text):
        return json_lines_entries(text, problems)
    document = parse_json(text, path)
    if isinstance(document, list):
        return json_list_entries(document, problems)
    if isinstance(document, dict) and not document.keys() & {"images", "annotations"}:
        return json_list_entries([document], problems)
    if is_karpathy(images := section(document, "images", path, "COCO captions")):
        return karpathy_entries(images, problems)
    return coco_entries(document, path, problems)


def _in_split(
    entries: list[Entry], source: Path, split: str | None, default_split: str | None
) -> list[Entry]:
    names = [(entry.split or "").lower() for entry in entries]
    present = sorted(set(names) - {""})
    if present and "" in names:
        unassigned = [entry.file_name for entry in entries if not entry.split]
        raise DataError(f"{source} gives no split for {summarise('photo', unassigned)}")
    if split is None and len(present) <= 1:
        return entries
    if (chosen := split or default_split) is None:
        raise DataError(f"{source} has the splits {', '.join(present)}: choose one with --split")
    # Karpathy's "restval" is the part of COCO's validation set that everyone trains on.
    wanted = {"train", "restval"} if chosen.lower() == "train" else {chosen.lower()}
    if wanted.isdisjoint(present):
        has = f"it has {', '.join(present)}" if present else "it is not divided into splits"
        raise DataError(f"{source} has no split {chosen!r}: {has}")
    return [entry for entry, name in zip(entries, names, strict=True) if name in wanted]


def _merge(entries: list[Entry], images: Path, problems: Problems) -> list[Photo]:
    merged: dict[str, tuple[str, list[Reference]]] = {}
    for entry in entries:
        name = posixpath.normpath(entry.file_name.replace("\\", "/"))
        first_name, captions = merged.setdefault(entry.coco_id or name, (name, []))
        captions += entry.captions
        if name != first_name:
            problems.malformed_row(name, f"id {entry.coco_id} already belongs to {first_name}")
    return [Photo(key, images / name, tuple(found)) for key, (name, found) in merged.items()]

"""COCO's JSON files: captions, instances and results."""

from collections.abc import Callable, Container
from pathlib import Path
from typing import TypeVar

from tellwise.boxes import WHOLE, Box, shared
from tellwise.datasets.fields import (
    Record,
    as_caption,
    as_number,
    as_record,
    id_field,
    parse_json,
    section,
    text_field,
    wrong_field,
)
from tellwise.datasets.problems import MalformedRowError, Problems
from tellwise.datasets.records import Entry, Reference
from tellwise.errors import DataError
from tellwise.tables import read_text

T = TypeVar("T")


def coco_entries(document: object, path: Path, problems: Problems) -> list[Entry]:
    images = section(document, "images", path, "COCO captions")
    annotations = section(document, "annotations", path, "COCO captions")
    if annotations and not any(
        isinstance(item, dict) and "caption" in item for item in annotations
    ):
        raise DataError(f"{path} is not a COCO captions file: no annotation has a 'caption'")
    file_names = _by_id(images, "image", "file_name", problems)
    captions: dict[str, list[Reference]] = {photo: [] for photo in file_names}
    for number, item in enumerate(annotations, 1):
        with problems.at(f"annotation {number}"):
            record = as_record(item)
            photo = _listed_id(record, "image_id", file_names)
            captions[photo].append(Reference(as_caption(record.get("caption"))))
    return [Entry(name, tuple(captions[photo]), photo) for photo, name in file_names.items()]


def read_instances(path: Path) -> dict[str, frozenset[str]]:
    """The names of the classes that have a box in each photo, by photo id."""
    found = _instances(path, lambda name, _annotation, _image: name)
    return {photo: frozenset(names) for photo, names in found.items()}


def read_boxes(path: Path) -> dict[str, tuple[tuple[str, Box], ...]]:
    """Each photo's classes and boxes, crowds included, clipped and as shares of its sides."""
    return {
        photo: tuple((name, box) for name, box in boxes if box.area)
        for photo, boxes in _instances(path, _named_box).items()
    }


def _named_box(name: str, annotation: Record, image: Record) -> tuple[str, Box]:
    if not isinstance(bbox := annotation.get("bbox"), list) or len(bbox) != len(Box._fields):
        raise wrong_field("bbox", bbox, "[x, y, width, height]")
    sides = [as_number(image.get(side), f"{side} of its image") for side in ("width", "height")]
    if min(sides) <= 0:
        raise MalformedRowError("its image has no area")
    shares = (as_number(value, "bbox") / side for value, side in zip(bbox, sides * 2, strict=True))
    return name, shared(Box(*shares), WHOLE)


def _instances(path: Path, read: Callable[[str, Record, Record], T]) -> dict[str, list[T]]:
    """What `read` makes of each annotation's class name, record and image, by photo id."""
    document, problems = parse_json(read_text(path), path), Problems(path)
    images, categories, annotations = (
        section(document, name, path, "COCO instances")
        for name in ("images", "categories", "annotations")
    )
    photos = _records_by_id(images, "image", "file_name", problems)
    class_names = _by_id(categories, "category", "name", problems)
    found: dict[str, list[T]] = {photo: [] for photo in photos}
    for number, item in enumerate(annotations, 1):
        with problems.at(f"annotation {number}"):
            record = as_record(item)
            name = class_names[_listed_id(record, "category_id", class_names)]
            photo = _listed_id(record, "image_id", photos)
            found[photo].append(read(name.lower(), record, photos[photo]))
    problems.raise_any()
    return found


def read_results(path: Path) -> dict[str, str]:
    """A system's one caption for each photo, by photo id."""
    document, problems = parse_json(read_text(path), path), Problems(path)
    if not isinstance(document, list) or not document:
        raise DataError(
            f'{path} has no COCO results: expected [{{"image_id": 1, "caption": "..."}}, ...]'
        )
    captions: dict[str, str] = {}
    for number, item in enumerate(document, 1):
        with problems.at(f"result {number}"):
            record = as_record(item)
            photo, caption = id_field(record, "image_id"), record.get("caption")
            if photo in captions:
                raise MalformedRowError(f"a second caption for image_id {photo}")
            if not isinstance(caption, str):  # An empty one is a result, and scores nothing.
                raise wrong_field("caption", caption, "text")
            captions[photo] = " ".join(caption.split())
    problems.raise_any()
    return captions


def _by_id(items: list[object], kind: str, field: str, problems: Problems) -> dict[str, str]:
    records = _records_by_id(items, kind, field, problems)
    return {item_id: text_field(record, field) for item_id, record in records.items()}


def _records_by_id(
    items: list[object], kind: str, field: str, problems: Problems
) -> dict[str, Record]:
    """An id may be repeated only with the same `field`."""
    records: dict[str, Record] = {}
    for number, item in enumerate(items, 1):
        with problems.at(f"{kind} {number}"):
            record = as_record(item)
            item_id, value = id_field(record, "id"), text_field(record, field)
            if (first := text_field(records.setdefault(item_id, record), field)) != value:
                raise MalformedRowError(f"id {item_id} already belongs to {first}")
    return records


def _listed_id(record: Record, name: str, listed: Container[str]) -> str:
    if (item_id := id_field(record, name)) not in listed:
        raise MalformedRowError(f"{name} {item_id} is not listed in the file")
    return item_id

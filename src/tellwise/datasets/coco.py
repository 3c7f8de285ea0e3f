"""COCO's JSON files: captions, instances and results."""

from pathlib import Path

from tellwise.datasets.fields import (
    Record,
    as_caption,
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
    document, problems = parse_json(read_text(path), path), Problems(path)
    images, categories, annotations = (
        section(document, name, path, "COCO instances")
        for name in ("images", "categories", "annotations")
    )
    file_names = _by_id(images, "image", "file_name", problems)
    class_names = _by_id(categories, "category", "name", problems)
    classes: dict[str, set[str]] = {photo: set() for photo in file_names}
    for number, item in enumerate(annotations, 1):
        with problems.at(f"annotation {number}"):
            record = as_record(item)
            name = class_names[_listed_id(record, "category_id", class_names)]
            classes[_listed_id(record, "image_id", file_names)].add(name.lower())
    problems.raise_any()
    return {photo: frozenset(names) for photo, names in classes.items()}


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
    values: dict[str, str] = {}
    for number, item in enumerate(items, 1):
        with problems.at(f"{kind} {number}"):
            record = as_record(item)
            item_id, value = id_field(record, "id"), text_field(record, field)
            if values.setdefault(item_id, value) != value:
                raise MalformedRowError(f"id {item_id} already belongs to {values[item_id]}")
    return values


def _listed_id(record: Record, name: str, listed: dict[str, str]) -> str:
    if (item_id := id_field(record, name)) not in listed:
        raise MalformedRowError(f"{name} {item_id} is not listed in the file")
    return item_id

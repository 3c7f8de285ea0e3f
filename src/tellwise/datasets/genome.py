"""Visual Genome's region_descriptions.json and attributes.json."""

import logging
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from PIL import ExifTags, Image

from tellwise.boxes import Box, shared
from tellwise.datasets.fields import as_number, as_record, id_field, parse_json, wrong_field
from tellwise.datasets.problems import MalformedRowError, Problems, summarise
from tellwise.datasets.records import LabelledRegion, RegionPhoto
from tellwise.datasets.tokens import detokenised
from tellwise.errors import DataError
from tellwise.images import IMAGE_SUFFIXES
from tellwise.tables import read_text

logger = logging.getLogger(__name__)

_SIDEWAYS = (5, 6, 7, 8)
"""The EXIF orientations that swap width and height."""

_Row = tuple[Box, str]


def read_regions(file: Path, images: Path) -> list[RegionPhoto]:
    """The photos that have phrases on regions, in file order, with boxes clipped to the photo.

    A photo is named after its id, with or without leading zeros, in `images` or a folder just
    under it (Visual Genome comes as VG_100K and VG_100K_2). The published file has rows with no
    phrase or no area; these are left out with a warning.
    """
    return _read(file, images, "regions", _region)


def read_attributes(file: Path, images: Path) -> list[RegionPhoto]:
    """The same for objects with attributes, each as one phrase: "tall green clock"."""
    return _read(file, images, "attributes", _attributed)


def _read(
    file: Path, images: Path, kind: str, row: Callable[[object], _Row | None]
) -> list[RegionPhoto]:
    if not images.is_dir():
        raise DataError(f"{images} is not a folder")
    problems, files = Problems(file), _files_by_id(images)
    photos, left_out = [], []
    for photo, rows in _rows_by_photo(file, problems, kind, row).items():
        paths = files.get(photo.lstrip("0"), [])
        if not paths:
            problems.missing_photo(str(images / f"{photo}.jpg"))
            continue
        with problems.at(f"image {photo}"):
            if len(paths) > 1:
                raise MalformedRowError(f"it could be {paths[0]} or {paths[1]}")
            frame = frame_of(paths[0])
            clipped = [(shared(box, frame), phrase) for box, phrase in rows]
            usable = [(box, phrase) for box, phrase in clipped if box.area and phrase]
            left_out += [f"in image {photo}"] * (len(rows) - len(usable))
            if usable:
                photos.append(RegionPhoto(photo, paths[0], _grouped(usable)))
    problems.raise_any()
    if not photos:
        raise DataError(f"{file} has no region with a phrase")
    if left_out:
        logger.warning("%s: left out %s", file, summarise("empty region", left_out))
    return photos


def _rows_by_photo(
    file: Path, problems: Problems, kind: str, row: Callable[[object], _Row | None]
) -> dict[str, list[_Row]]:
    document = parse_json(read_text(file), file)
    if not isinstance(document, list):
        raise DataError(
            f'{file} is not a Visual Genome {kind} file: expected [{{"id": 1, "{kind}": [...]}}]'
        )
    photos: dict[str, list[_Row]] = {}
    for number, item in enumerate(document, 1):
        with problems.at(f"item {number}"):
            record = as_record(item)
            photo = id_field(record, "image_id" if "image_id" in record else "id")
            if not isinstance(regions := record.get(kind), list):
                raise wrong_field(kind, regions, "a list")
            rows = photos.setdefault(photo, [])
            for place, region in enumerate(regions, 1):
                with problems.at(f"image {photo}, region {place}"):
                    rows += filter(None, [row(region)])
    return photos


def _region(item: object) -> _Row:
    record = as_record(item)
    if not isinstance(phrase := record.get("phrase"), str):
        raise wrong_field("phrase", phrase, "text")
    return Box(*(as_number(record.get(name), name) for name in Box._fields)), detokenised(phrase)


def _attributed(item: object) -> _Row | None:
    """Most objects have no attribute."""
    record = as_record(item)
    box = Box(*(as_number(record.get(name), name) for name in "xywh"))
    attributes, names = (_texts(record.get(name), name) for name in ("attributes", "names"))
    if not attributes:
        return None
    names = names or _texts([record.get("name", "")], "name")
    return box, " ".join([*attributes, names[0]]) if names else ""


def _texts(value: object, name: str) -> list[str]:
    given = [] if value is None else value
    if not isinstance(given, list) or not all(isinstance(each, str) for each in given):
        raise wrong_field(name, value, "a list of texts")
    return list(dict.fromkeys(" ".join(each.lower().split()) for each in given if each.strip()))


def _grouped(rows: list[_Row]) -> tuple[LabelledRegion, ...]:
    phrases: defaultdict[Box, list[str]] = defaultdict(list)
    for box, phrase in rows:
        phrases[box].append(phrase)
    return tuple(LabelledRegion(box, tuple(found)) for box, found in phrases.items())


def _files_by_id(images: Path) -> dict[str, list[Path]]:
    """Files in the folder itself hide those of the same id under it."""
    files: dict[str, list[Path]] = {}
    for pattern in ("[!.]*/*", "*"):
        found: defaultdict[str, list[Path]] = defaultdict(list)
        for path in images.glob(pattern):
            if path.suffix.lower() in IMAGE_SUFFIXES:
                found[path.stem.lstrip("0")].append(path)
        files |= found
    return files


def frame_of(path: Path) -> Box:
    """The upright photo's box, from its header alone."""
    try:
        with Image.open(path) as image:
            sideways = image.getexif().get(ExifTags.Base.Orientation) in _SIDEWAYS
            return Box(0, 0, *(reversed(image.size) if sideways else image.size))
    except (OSError, ValueError, Image.DecompressionBombError):
        raise MalformedRowError(f"{path} is not a readable photo") from None

"""Checked access to JSON documents and the fields of their records."""

import json
import reprlib
import sys
from collections.abc import Mapping
from pathlib import Path

from tellwise.datasets.problems import MalformedRowError
from tellwise.errors import DataError

Record = Mapping[str, object]


def parse_json(text: str, path: Path) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path} is not valid JSON: {error}") from None


def section(document: object, name: str, path: Path, layout: str) -> list[object]:
    """One of the lists at the top of a document."""
    if isinstance(document, dict) and isinstance(items := document.get(name), list):
        return items
    raise DataError(f"{path} is not a {layout} file: it has no {name!r} list")


def as_record(item: object) -> Record:
    if not isinstance(item, dict):
        raise MalformedRowError(f"{reprlib.repr(item)} is not a JSON object")
    return item


def wrong_field(name: str, value: object, expected: str) -> MalformedRowError:
    if value is None or (isinstance(value, str) and not value.strip()):
        return MalformedRowError(f"no {name}")
    return MalformedRowError(f"{name} is {reprlib.repr(value)}, not {expected}")


def as_text(value: object, name: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise wrong_field(name, value, "text")
    return value.strip()


def as_caption(value: object) -> str:
    return " ".join(as_text(value, "caption").split())


def as_number(value: object, name: str) -> float:
    if (type(value) is int or type(value) is float) and abs(value) <= sys.float_info.max:
        return float(value)
    raise wrong_field(name, value, "a number")


def text_field(record: Record, name: str) -> str:
    return as_text(record.get(name), name)


def optional_text_field(record: Record, name: str) -> str | None:
    return None if record.get(name) in (None, "") else text_field(record, name)


def id_field(record: Record, name: str) -> str:
    """An id as text, so that 139, 139.0 and "139" are the same photo."""
    value = record.get(name)
    if type(value) is int or (type(value) is float and value.is_integer()):
        return str(int(value))
    if isinstance(value, str):
        return as_text(value, name)
    raise wrong_field(name, value, "a whole number or text")

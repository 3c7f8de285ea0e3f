"""A file name and its captions on each row: JSON Lines, a JSON list, or a delimited table."""

import ast
import json
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from tellwise.datasets.fields import (
    as_caption,
    as_record,
    as_text,
    optional_text_field,
    wrong_field,
)
from tellwise.datasets.problems import MalformedRowError, Problems
from tellwise.datasets.records import Entry, Reference
from tellwise.tables import column_key, numbered_lines, parse_table

# Best first.
_NAME_FIELDS = ("file_name", "filename", "image", "image_name", "image_path", "file", "path")
_TEXT_FIELDS = ("text", "caption", "captions")
_LEVELS = {f"{level}{end}": level for level in range(1, 6) for end in ("", ".0", ",0")}
_NO_LEVEL = ("", "na", "n/a", "nan")
_FLAGS = dict.fromkeys(("true", "yes", "1"), True) | dict.fromkeys(("false", "no", "0", ""), False)
_LIST_CELL = re.compile(r"""\[\s*(["'].*["'],?\s*)?\]""", re.DOTALL)


def json_lines_entries(text: str, problems: Problems) -> list[Entry]:
    entries = []
    for number, line in numbered_lines(text):
        with problems.at(f"line {number}"):
            try:
                item = json.loads(line)
            except (ValueError, RecursionError):
                raise MalformedRowError("not valid JSON") from None
            entries.append(_entry(as_record(item).items()))
    return entries


def json_list_entries(items: list[object], problems: Problems) -> list[Entry]:
    entries = []
    for number, item in enumerate(items, 1):
        with problems.at(f"item {number}"):
            entries.append(_entry(as_record(item).items()))
    return entries


def table_entries(text: str, path: Path, problems: Problems) -> list[Entry] | None:
    """None if no row names a column of files and one of captions."""
    table = parse_table(text, path, _is_header)
    if table is None:
        return None
    entries = []
    for row in table.rows:
        with problems.at(f"line {row.line}"):
            if len(row.cells) > len(table.columns):
                raise MalformedRowError("more cells than columns; put the caption in quotes")
            cells = ((name, row.cell(column)) for column, name in enumerate(table.columns))
            entries.append(
                _entry((name, _unpack(c) if name in _TEXT_FIELDS else c) for name, c in cells)
            )
    return entries


def _is_header(names: Collection[str]) -> bool:
    return all(any(name in names for name in fields) for fields in (_NAME_FIELDS, _TEXT_FIELDS))


def _unpack(cell: str) -> object:
    """A list of captions, if the cell holds one as JSON or as pandas writes it."""
    if not _LIST_CELL.fullmatch(cell):
        return cell
    try:
        return json.loads(cell)
    except ValueError:
        pass
    # NumPy prints a list without commas, which Python would read as one long caption.
    if not re.search(r"""["']\s+["']""", cell):
        try:
            return ast.literal_eval(cell)
        except (ValueError, SyntaxError, TypeError):
            pass
    raise wrong_field("caption", cell, "a JSON list")


def _entry(fields: Iterable[tuple[str, object]]) -> Entry:
    record: dict[str, object] = {}
    for name, value in fields:
        key = column_key(name)
        if record.setdefault(key, value) != value and key in _NAME_FIELDS + _TEXT_FIELDS:
            raise MalformedRowError(f"two fields are named {key}")
    file_name, texts = (
        next((record[name] for name in names if record.get(name) not in (None, "")), None)
        for names in (_NAME_FIELDS, _TEXT_FIELDS)
    )
    level, flag = (
        "" if record.get(name) is None else str(record[name]).strip().lower()
        for name in ("level", "model_labelled")
    )
    if level not in _LEVELS and level not in _NO_LEVEL:
        raise wrong_field("level", record["level"], "a whole number from 1 to 5")
    if flag not in _FLAGS:
        raise wrong_field("model_labelled", record["model_labelled"], "true or false")
    return Entry(
        as_text(file_name, "file_name"),
        tuple(
            Reference(as_caption(text), _LEVELS.get(level), _FLAGS[flag])
            for text in (texts if isinstance(texts, list) else [texts])
        ),
        split=optional_text_field(record, "split"),
    )

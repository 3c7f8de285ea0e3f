"""The one reader of users' text files and delimited tables."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from tellwise.errors import DataError

# Commas last: they also occur inside the cells of the other two, as in "5,5".
_DELIMITERS = "\t;,"
_SAMPLED_ROWS = 50
_EXCEL_HINT = re.compile(r'\s*"?sep=([^\n"])"?[\t;, ]*$', re.IGNORECASE | re.MULTILINE)

RowTest = Callable[[tuple[str, ...]], bool]


@dataclass(frozen=True)
class Row:
    """A row that is not empty: its first line, and its trimmed cells up to the last filled one."""

    line: int
    cells: tuple[str, ...]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    """The rows below a header, whose names have been through `column_key`."""

    columns: tuple[str, ...]
    rows: tuple[Row, ...]


def read_text(path: Path) -> str:
    """The text of a UTF-8 file, unpacked if it is named .gz, with every line ending in \\n."""
    open_file = gzip.open if path.suffix.lower() == ".gz" else open
    not_utf8 = DataError(f"{path} is not UTF-8 text: save it as UTF-8 (in Excel, 'CSV UTF-8')")
    try:
        with open_file(path, "rt", encoding="utf-8-sig") as file:
            text: str = file.read()
    except UnicodeDecodeError:
        raise not_utf8 from None
    except (OSError, EOFError, zlib.error) as error:
        cause = "it is a folder" if path.is_dir() else getattr(error, "strerror", None) or error
        raise DataError(f"cannot read {path}: {cause}") from None
    if "\0" in text:
        raise not_utf8
    return text


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The trimmed lines that are not blank, counted from 1."""
    # Not splitlines(), which also breaks at separators that may stand inside a JSON string.
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    return ((number, line) for number, line in lines if line)


def column_key(name: str) -> str:
    """A column's name without its case and punctuation: " File Name" gives "file_name"."""
    return "_".join(re.findall(r"[^\W_]+", name.lower()))


def parse_rows(text: str, path: Path, expected: RowTest) -> list[Row]:
    """Split at the delimiter that Excel's first line names, or that gives most `expected` rows.

    Text that no delimiter turns into an `expected` row is not such a table, and gives no rows.
    """
    if hint := _EXCEL_HINT.match(text):
        return list(_split("\n" * hint[0].count("\n") + text[hint.end() :], path, hint[1]))

    def fit(delimiter: str) -> int:
        sample = islice(_split(text, path, delimiter, strict=False), _SAMPLED_ROWS)
        return sum(expected(row.cells) for row in sample)

    delimiter = max(_DELIMITERS, key=fit)
    return list(_split(text, path, delimiter)) if fit(delimiter) else []


def parse_table(text: str, path: Path, is_header: RowTest) -> Table | None:
    """The table below the first row whose column keys pass `is_header`; titles are dropped."""

    def heads_table(cells: tuple[str, ...]) -> bool:
        return is_header(tuple(map(column_key, cells)))

    rows = parse_rows(text, path, heads_table)
    for index, header in enumerate(rows):
        if heads_table(header.cells):
            # Joined files repeat their header.
            body = (row for row in rows[index + 1 :] if row.cells != header.cells)
            return Table(tuple(map(column_key, header.cells)), tuple(body))
    return None


def _split(text: str, path: Path, delimiter: str, *, strict: bool = True) -> Iterator[Row]:
    # Strict, because an unclosed quote would otherwise swallow the rows after it.
    lines = (line.rstrip(" \n") + "\n" for line in io.StringIO(text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(line, tuple(cells))
            line = reader.line_num + 1
    except csv.Error:
        if strict:
            raise DataError(
                f"{path}, line {line}: unbalanced quotes; put the whole cell in quotes "
                "and double those inside it"
            ) from None

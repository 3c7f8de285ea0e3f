"""Reads people's word ratings, from the Glasgow Norms or any other table of words and numbers."""

import math
import re
from collections import defaultdict
from itertools import dropwhile
from pathlib import Path
from statistics import fmean, median_high

from tellwise.errors import DataError
from tellwise.tables import Row, column_key, parse_rows, read_text

Scale = tuple[float, float]

_STANDARD_SCALE = (1.0, 7.0)
_MRC_SCALE = (100.0, 700.0)
# This many words reach the top of whichever scale they were rated on.
_LARGE_TABLE = 200
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "\u2013", "\u2014", "."}
_BAD_RATING = re.compile(r"^#\w|^[+-]?inf$|\s\d+([.,]\d+)?$", re.IGNORECASE)
_SENSE = re.compile(r"(.+?) ?\(.*\)")
_WORD_COLUMNS = ("word", "words", "lemma", "term", "token", "item", "text")
# Best first. Each is matched against a whole column key.
_RATING_COLUMNS = (
    r"(.*_)?(imag|img|image?ability|imagery)(_.*)?",
    r"(mean_|average_)?(rating|score)s?(_mean|_m)?|mean",
    r"(.*_)?(cnc|conc|concreteness)(_.*)?",
    r"(.*_)?(ratings?|scores?|mean)(_.*)?",
)
_NOT_A_RATING = {"sd", "std", "stdev", "se", "var", "n", "count", "raters", "min", "max", "rt", "z"}


def read_ratings(path: Path, scale: Scale | None = None) -> dict[str, float]:
    """Each lower-case word's imageability from 0 to 1; `scale` is the file's, if not inferred.

    A word that is rated only in senses, such as "bat (club)", gets the mean of its senses.
    """
    if scale and not (scale[0] < scale[1] and math.isfinite(scale[1] - scale[0])):
        raise DataError(f"--lexicon-scale LO-HI needs LO below HI, not {scale[0]:g}-{scale[1]:g}")
    entries = _read_entries(path)
    low, high = scale or _infer_scale([value for _, _, value in entries])
    bare: defaultdict[str, list[float]] = defaultdict(list)
    senses: defaultdict[str, list[float]] = defaultdict(list)
    for line, word, value in entries:
        if value == 0 and (low, high) == _MRC_SCALE:  # MRC's mark for "not rated"
            continue
        if not low <= value <= high:
            raise DataError(
                f"{path}, line {line}: the rating {value:g} of {word!r} is outside the scale "
                f"{low:g}-{high:g}; correct it, or give the file's scale with --lexicon-scale LO-HI"
            )
        sense = _SENSE.fullmatch(word)
        (senses[sense[1]] if sense else bare[word]).append((value - low) / (high - low))
    return {word: fmean(values) for word, values in (senses | bare).items()}


def _read_entries(path: Path) -> list[tuple[int, str, float]]:
    """The line, word and unscaled value of every rating."""
    names, rows = _split_header(parse_rows(read_text(path), path, _is_rated))
    no_ratings = DataError(
        f"{path} has no ratings: expected a word and a number on each row, "
        "separated by a comma, semicolon or tab"
    )
    if not rows:
        raise no_ratings
    columns = range(max(len(names), *(len(row.cells) for row in rows)))
    numeric = [column for column in columns if _is_numeric(rows, column)]
    word_column = _word_column(path, names, rows, [c for c in columns if c not in numeric])
    rating_column = _rating_column(path, names, numeric)
    entries = []
    for row in rows:
        word, rating = " ".join(row.cell(word_column).lower().split()), row.cell(rating_column)
        where = f"{path}, line {row.line}"
        if names and any(map(_NUMBER.fullmatch, row.cells[len(names) :])):
            raise DataError(f"{where}: more cells than columns; put decimal commas in quotes")
        if len(row.cells) == 1 and re.search(r"[\s;,]\d+([.,]\d+)?$", word):
            raise DataError(f"{where}: {word!r} is not separated as the other rows are")
        if rating.lower() in _MISSING:
            continue
        if not _NUMBER.fullmatch(rating):
            raise DataError(f"{where}: the rating {rating!r} of {word!r} is not a number")
        if not word:
            raise DataError(f"{where}: the rating {rating} has no word")
        entries.append((row.line, word, float(rating.replace(",", "."))))
    if not entries:
        raise no_ratings
    return entries


def _is_rated(cells: tuple[str, ...]) -> bool:
    # A cell such as "cat;5" shows that "cat;5,5" was split at its decimal comma.
    return (
        len(cells) > 1
        and any(map(_NUMBER.fullmatch, cells))
        and not any(re.search(r"[;\t] *\d+$", cell) for cell in cells)
    )


def _is_numeric(rows: list[Row], column: int) -> bool:
    cells = [row.cell(column) for row in rows if row.cell(column).lower() not in _MISSING]
    return bool(cells) and 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) >= len(cells)


def _could_be_header(row: Row) -> bool:
    names = [cell for cell in row.cells if cell.lower() not in _MISSING]
    return len(names) > 1 and not any(map(_NUMBER.match, names))


def _split_header(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The columns' names (none if the file has no header), and the rows of ratings."""
    first_rated = next((i for i, row in enumerate(rows) if _is_rated(row.cells)), len(rows))
    # A title such as "Ratings, 2019" looks rated, so a header that names the words is sought lower.
    headers = [i for i, row in enumerate(rows[: first_rated + 10]) if _could_be_header(row)]
    naming_words = [i for i in headers if {*map(column_key, rows[i].cells)} & {*_WORD_COLUMNS}]
    # Otherwise "cat,about 6" or "cat,#DIV/0!" would pass for a header, and go unreported.
    above_ratings = [
        i for i in headers if i < first_rated and not any(map(_BAD_RATING.search, rows[i].cells))
    ]
    if not naming_words and not above_ratings:
        untitled = list(dropwhile(lambda row: len(row.cells) == 1, rows))
        return [], untitled if first_rated < len(rows) else []
    start = naming_words[0] if naming_words else above_ratings[-1]
    header, body = rows[start], rows[start + 1 :]
    if not body or body[0].cell(0) or not _could_be_header(body[0]):
        return list(header.cells), [row for row in body if row.cells != header.cells]
    # Glasgow's second row puts M, SD and N under each name of the first.
    names, group = [], ""
    for column in range(max(len(header.cells), len(body[0].cells))):
        group = header.cell(column) or group
        names.append(f"{group} {body[0].cell(column)}".strip())
    return names, body[1:]


def _word_column(path: Path, names: list[str], rows: list[Row], textual: list[int]) -> int:
    keys = [column_key(name) for name in names]
    filled = [column for column in textual if any(row.cell(column) for row in rows)]
    named = [keys.index(key) for key in _WORD_COLUMNS if key in keys and keys.index(key) in filled]
    if not filled:
        raise DataError(f"{path} has no column of words")
    return (named or filled)[0]


def _rating_column(path: Path, names: list[str], numeric: list[int]) -> int:
    keys = {column: column_key(name) for column, name in enumerate(names)}
    keys = {column: key for column, key in keys.items() if not _NOT_A_RATING & {*key.split("_")}}
    matches = (
        [column for column, key in keys.items() if re.fullmatch(pattern, key)]
        for pattern in _RATING_COLUMNS
    )
    candidates = next(filter(None, matches), numeric)
    if len(candidates) == 1:
        return candidates[0]
    columns = f"the columns {', '.join(map(repr, names))}" if names else "its unnamed columns"
    raise DataError(
        f"{path}: cannot tell which of {columns} holds the ratings; "
        "name that one alone 'imageability' in a header row"
    )


def _infer_scale(values: list[float]) -> Scale:
    """The scale of the bulk of the values, so that a mistyped one is reported, not fitted."""
    if median_high([value for value in values if value] or [0]) > _MRC_SCALE[0]:
        return _MRC_SCALE
    large = len(values) >= _LARGE_TABLE
    top = sorted(values)[int(0.98 * len(values))] if large else median_high(values)
    if top <= 1 and min(values) < 1:
        return 0, 1
    if large:
        for reached, scale in ((4.5, (1, 5)), (7, (1, 9)), (50, (0, 100))):
            if reached < top <= scale[1]:
                return scale
    return _STANDARD_SCALE

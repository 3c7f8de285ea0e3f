"""Flickr8k's and Flickr30k's caption lists, in which quotes and commas are ordinary text."""

import re
from itertools import islice

from tellwise.datasets.fields import as_caption
from tellwise.datasets.problems import MalformedRowError, Problems
from tellwise.datasets.records import Entry, Reference
from tellwise.tables import numbered_lines

_TOKEN_LINE = re.compile(r"(?P<name>[^\t]+?\.\w+)#\d+(\s+(?P<text>.*))?")
_RESULTS_HEADER = re.compile(r"image_name\s*\|\s*comment_number\s*\|\s*comment", re.IGNORECASE)
# One row of Flickr30k's results.csv, as published, lacks its second bar.
_RESULTS_LINE = re.compile(r"(?P<name>[^|]+?)\s*\|\s*\d+(\s*\||\s)(?P<text>.*)")
_SAMPLED_LINES = 10


def flickr_entries(text: str, problems: Problems) -> list[Entry] | None:
    """None if the text is in neither layout."""
    for number, line in islice(numbered_lines(text), _SAMPLED_LINES):
        if _RESULTS_HEADER.fullmatch(line):
            return _entries(text, number, _RESULTS_LINE, "name.jpg| 0| caption", problems)
        if _TOKEN_LINE.fullmatch(line):
            return _entries(text, 0, _TOKEN_LINE, "name.jpg#0<TAB>caption", problems)
    return None


def _entries(
    text: str, header_line: int, pattern: re.Pattern[str], example: str, problems: Problems
) -> list[Entry]:
    entries = []
    for number, line in numbered_lines(text):
        if number > header_line:
            with problems.at(f"line {number}"):
                if not (match := pattern.fullmatch(line)):
                    raise MalformedRowError(f"expected {example}")
                if "\t" in (match["text"] or "").strip():
                    raise MalformedRowError("a further column after the caption")
                entries.append(Entry(match["name"], (Reference(as_caption(match["text"])),)))
    return entries

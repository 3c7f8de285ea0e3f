"""Captions whose false words a reader has put in [brackets], and unverifiable ones in {braces}."""

import gzip
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tellwise.claims.parsing import Form, Span, Statement


@dataclass(frozen=True)
class Marked:
    photo: Path
    text: str
    false: tuple[Span, ...]
    unknown: tuple[Span, ...]

    @classmethod
    def parse(cls, photo: Path, marked: str) -> "Marked":
        spans: dict[str, list[Span]] = {"[": [], "{": []}
        for count, found in enumerate(re.finditer(r"[\[{][^\]}]*[\]}]", marked)):
            start = found.start() - 2 * count
            spans[found[0][0]].append((start, start + len(found[0]) - 2))
        return cls(photo, re.sub(r"[\[\]{}]", "", marked), tuple(spans["["]), tuple(spans["{"]))

    def judged(self, said: Sequence[Statement]) -> Iterator[tuple[Statement, bool]]:
        """Each with whether it is true, but for those that rest on a thing which may be absent."""
        absent = {
            it.about for it in said if it.form is Form.THING and overlaps(it.span, self.false)
        }
        for each in said:
            if overlaps(each.span, self.false):
                yield each, False
            elif not overlaps(each.span, self.unknown) and not absent & {each.about, each.target}:
                yield each, True


def overlaps(span: Span, others: Sequence[Span]) -> bool:
    return any(start < span[1] and end > span[0] for start, end in others)


def read_marked(file: Path, folder: Path, version: str | None = None) -> list[Marked]:
    with gzip.open(file, "rt", encoding="utf-8") as lines:
        rows = [row for row in map(json.loads, lines) if row.get("version") == version]
    return [Marked.parse(folder / row["file_name"], row["marked"]) for row in rows]

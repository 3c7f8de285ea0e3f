"""Wrapped text in which phrases are highlighted like their regions."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from tellwise.boxes import Box
from tellwise.drawing.palette import GREY, INK, MAT, UNSUPPORTED, Colour, Mark
from tellwise.drawing.sheet import Sheet, corners, text_width

SENTENCE, LIST, NOTE = 23, 16, 14

# In shares of the text's size.
_PLAIN_LINE, _MARKED_LINE = 1.4, 1.7
_HIGHLIGHT = 1.34
_PADDING = 0.24
_SIGN = 0.78


class Span(NamedTuple):
    start: int
    end: int
    mark: Mark


class _Run(NamedTuple):
    text: str
    mark: Mark | None
    signed: bool
    """A phrase that goes on over a line's end shows its sign only once."""


def paragraph(
    text: str, width: float, size: float, spans: Sequence[Span] = (), colour: Colour = INK
) -> Sheet:
    lines = list(_Wrapper(text, spans, size).lines(width))
    leading = round(size * (_MARKED_LINE if spans else _PLAIN_LINE))
    sheet = Sheet(width, leading * len(lines))
    for number, runs in enumerate(lines):
        x, middle = 0.0, (number + 0.5) * leading
        for run in runs:
            if run.mark:
                _highlight(sheet, run, run.mark, x, middle, size)
            else:
                sheet.write(run.text, (x, middle), size, colour)
            x += _width(run, size)
    return sheet


def note(text: str, width: float) -> Sheet:
    return paragraph(text, width, NOTE, colour=GREY)


def sign_width(mark: Mark, size: float) -> float:
    return max(size * 1.1, text_width(mark.sign, size * _SIGN) + size * 0.5)


def write_sign(sheet: Sheet, mark: Mark, box: Box, size: float) -> None:
    x, middle = box.centre
    left = x - text_width(mark.sign, size * _SIGN) / 2
    sheet.write(mark.sign, (left, middle), size * _SIGN, mark.ink, bold=True)


def badge(mark: Mark, size: float) -> Sheet:
    """The sign alone, as high as a plain line."""
    sheet = Sheet(size * 1.5, round(size * _PLAIN_LINE))
    box = Box(0, 1, sheet.width, sheet.height - 2)
    sheet.block(box, mark.fill, radius=3)
    write_sign(sheet, mark, box, size)
    return sheet


def _highlight(sheet: Sheet, run: _Run, mark: Mark, x: float, middle: float, size: float) -> None:
    box = Box(x, middle - size * _HIGHLIGHT / 2, _width(run, size), size * _HIGHLIGHT)
    if mark == UNSUPPORTED:
        sheet.block(box, MAT)
        inside = Box(box.x + 0.5, box.y + 0.5, box.width - 2, box.height - 2)
        sheet.dashes(corners(inside), mark.colour, 1.5)
    else:
        sheet.block(box, mark.pale, radius=3)
    if run.signed:
        sign = box._replace(width=sign_width(mark, size))
        sheet.block(sign, mark.fill, radius=0 if mark == UNSUPPORTED else 3)
        write_sign(sheet, mark, sign, size)
        x = sign.right
    sheet.write(run.text, (x + size * _PADDING, middle), size, INK)


def _width(run: _Run, size: float) -> float:
    if not run.mark:
        return text_width(run.text, size)
    sign = sign_width(run.mark, size) if run.signed else 0
    return sign + text_width(run.text, size) + 2 * size * _PADDING


class _Wrapper:
    def __init__(self, text: str, spans: Sequence[Span], size: float) -> None:
        self._text, self._size = text, size
        self._owners: list[Span | None] = [None] * len(text)
        for span in sorted(spans, key=lambda span: span.start - span.end):  # Inner ones win.
            for place in range(span.start, min(span.end, len(text))):
                self._owners[place] = span

    def lines(self, width: float) -> Iterator[list[_Run]]:
        line = None
        for start, end in self._pieces(width):
            if line and not self._fits(line[0], end, width):
                yield self._runs(*line)
                line = None
            line = (line[0] if line else start, end)
        if line:
            yield self._runs(*line)

    def _pieces(self, width: float) -> Iterator[tuple[int, int]]:
        """What stays on one line: a short phrase, a word, or a letter of an overlong word."""
        groups: list[list[tuple[int, int]]] = []
        for start, end in (word.span() for word in re.finditer(r"\S+", self._text)):
            if groups and self._owners[start] and self._owners[start] == self._owners[start - 1]:
                groups[-1].append((start, end))
            else:
                groups.append([(start, end)])
        for words in groups:
            whole = words[0][0], words[-1][1]
            for start, end in [whole] if self._fits(*whole, width / 3) else words:
                if self._fits(start, end, width):
                    yield start, end
                else:
                    yield from ((place, place + 1) for place in range(start, end))

    def _fits(self, start: int, end: int, width: float) -> bool:
        return sum(_width(run, self._size) for run in self._runs(start, end)) <= width

    def _runs(self, start: int, end: int) -> list[_Run]:
        runs = []
        for span, group in groupby(range(start, end), self._owners.__getitem__):
            places = list(group)
            text = self._text[places[0] : places[-1] + 1]
            signed = span is not None and self._owners.index(span) == places[0]
            runs.append(_Run(text, span.mark if span else None, signed))
        return runs

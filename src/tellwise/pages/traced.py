"""Text that is rewritten for a parser, and still knows where each character was in the file."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Piece(NamedTuple):
    text: str
    origin: int


@dataclass(frozen=True)
class Traced:
    text: str
    _parent: "Traced | None" = None
    _starts: tuple[int, ...] = ()
    _origins: tuple[int, ...] = ()

    def origin(self, offset: int) -> int:
        """Where the character at `offset` is in the first text, if it was copied from there."""
        if self._parent is None:
            return offset
        piece = bisect_right(self._starts, offset) - 1
        return self._parent.origin(self._origins[piece] + offset - self._starts[piece])

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The origin of some characters; if there are none, the place after the one before."""
        last = self.origin(end - 1) + 1
        return (self.origin(start) if end > start else last), last

    def rebuilt(self, pieces: Iterable[Piece]) -> "Traced":
        """A new text, made of pieces whose origins are in this one."""
        texts, origins = zip(Piece("", 0), *pieces, strict=True)
        return Traced(
            "".join(texts), self, tuple(accumulate(map(len, texts[:-1]), initial=0)), origins
        )

    def edited(self, edits: Iterable[Edit]) -> "Traced":
        """The edits come in order, and do not overlap."""
        edits = list(edits)
        return self.rebuilt(self._pieces(edits)) if edits else self

    def replaced(self, pattern: re.Pattern[str], text: str) -> "Traced":
        return self.edited(Edit(*match.span(), text) for match in pattern.finditer(self.text))

    def _pieces(self, edits: Iterable[Edit]) -> Iterator[Piece]:
        done = 0
        for start, end, text in edits:
            yield Piece(self.text[done:start], done)
            if len(text) > 1 and end > start:  # so that it also ends where the old text did
                yield from (Piece(text[:-1], start), Piece(text[-1], end - 1))
            else:
                yield Piece(text, start)
            done = end
        yield Piece(self.text[done:], done)

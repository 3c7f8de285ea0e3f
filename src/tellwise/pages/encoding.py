"""Pages are UTF-8, so that writing one back changes no other byte."""

import re
from bisect import bisect_left

from tellwise.errors import DataError

LARGEST_MEGABYTES = 50

_CONTINUATION_BYTE = re.compile(rb"[\x80-\xbf]")


def decoded(data: bytes) -> str:
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        line = len(data[: error.start + 1].splitlines())
        raise DataError(f"not valid UTF-8 at line {line}; save it as UTF-8") from error
    if "\0" in text:
        raise DataError("not UTF-8 text: it holds zero bytes, as UTF-16 does; save it as UTF-8")
    return text


class Encoded:
    """A text for a parser that counts in bytes."""

    def __init__(self, text: str) -> None:
        self.data = text.encode()
        self._continuations = [byte.start() for byte in _CONTINUATION_BYTE.finditer(self.data)]

    def offset(self, byte: int) -> int:
        """In characters."""
        return byte - bisect_left(self._continuations, byte)

"""A page's changes as a patch that `git apply` and `patch -p1` accept."""

import difflib
import os
import re
from collections.abc import Iterator
from pathlib import Path

_LINE = re.compile(r"[^\n]*\n|[^\n]+")  # to those programs, nothing else ends a line


def unified_diff(path: Path, before: str, after: str) -> Iterator[str]:
    """Its lines, with the page's own line ends."""
    real = path.resolve()
    name = real.relative_to(Path.cwd() if real.is_relative_to(Path.cwd()) else real.anchor)
    old, new = (_label(f"{side}/{name.as_posix()}") for side in "ab")
    for line in difflib.unified_diff(_LINE.findall(before), _LINE.findall(after), old, new):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _label(name: str) -> str:
    """As Git writes it."""
    if name.isprintable() and not re.search(r'["\\]', name):
        return f"{name}\t" if " " in name else name
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(name)) + '"'

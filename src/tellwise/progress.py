"""Progress on standard error: a bar in a terminal, an occasional line in a log."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

_Item = TypeVar("_Item")
_SECONDS_BETWEEN_LINES = 30


@contextmanager
def progress_bar(
    title: str, total: float, *, visible: bool = True
) -> Iterator[Callable[[float, str], None]]:
    """Yield a function that takes how much is done, and a note."""
    console = Console(stderr=True, quiet=not visible, highlight=False)
    # Left alone, rich would draw results above the bar even when they are meant for a file.
    with Progress(
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(title, total=total)
        printed_at = time.monotonic()

        def report(done: float, note: str) -> None:
            nonlocal printed_at
            bar.update(task, completed=done, description=f"{title}: {note}")
            if bar.disable and time.monotonic() - printed_at >= _SECONDS_BETWEEN_LINES:
                console.print(f"{title}: {done / total:.0%}, {note}", markup=False)
                printed_at = time.monotonic()

        yield report


def tracked(title: str, items: Sequence[_Item], *, visible: bool = True) -> Iterator[_Item]:
    with progress_bar(title, len(items), visible=visible) as report:
        for done, item in enumerate(items, 1):
            yield item
            report(done, f"{done} of {len(items)}")

"""Opens pictures in batches, and keeps ahead of a model that is faster than one decoder."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

_Source = TypeVar("_Source")
_Opened = TypeVar("_Opened")

# A model that takes no more at once runs on the CPU, and has no core to spare.
_MOST_OPENED_IN_TURN = 16
_MOST_THREADS = 8


def opened_in_batches(
    open_one: Callable[[_Source], _Opened], sources: Iterator[_Source], size: Callable[[], int]
) -> Iterator[list[_Opened]]:
    """A large batch is opened on other threads while the one before it is in use.

    `size` is asked anew for each batch. Only the caller's thread advances `sources`.
    """
    while size() <= _MOST_OPENED_IN_TURN:
        held = [list(map(open_one, islice(sources, size())))]
        if not held[0]:
            return
        yield held.pop()  # so that no picture is kept here while the caller pauses
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS), "tellwise-images")

    def begin() -> list[Future[_Opened]]:
        return [pool.submit(open_one, source) for source in islice(sources, size())]

    try:
        coming = begin()
        while coming:
            batch = [each.result() for each in coming]
            coming = begin()
            yield batch
    finally:
        pool.shutdown(cancel_futures=True)

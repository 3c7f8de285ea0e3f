"""Runs independent pieces of a model's work at the same time."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tellwise.models.interruption import checkpoint, current_condition, interrupted_when

_Piece = TypeVar("_Piece")
_Result = TypeVar("_Result")


def side_by_side(
    work: Callable[[_Piece], _Result], pieces: Sequence[_Piece], threads: int
) -> list[_Result]:
    """As `map`. Whatever interrupts the caller ends every piece at its next checkpoint."""
    if min(threads, len(pieces)) < 2:
        return list(map(work, pieces))
    is_interrupted, abandoned = current_condition(), threading.Event()

    def run(piece: _Piece) -> _Result:
        with interrupted_when(lambda: abandoned.is_set() or is_interrupted()):
            checkpoint()
            return work(piece)

    with ThreadPoolExecutor(threads, "tellwise-model") as pool:
        try:
            return list(pool.map(run, pieces))
        finally:
            abandoned.set()

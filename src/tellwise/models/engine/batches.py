"""Divides work into the batches that a back end can take, and halves one that does not fit."""

import logging
import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from tellwise.errors import ModelError
from tellwise.models.engine.backend import Backend
from tellwise.models.side_by_side import side_by_side

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

# PyTorch, cuBLAS, cuDNN and Metal each say it in a RuntimeError of their own.
_DEVICE_FULL = re.compile("out of memory|ALLOC_FAILED|ALLOCATION_FAILED")

_log = logging.getLogger(__name__)


def in_batches(
    backend: Backend, work: Callable[[Sequence[_Item]], list[_Result]], items: Sequence[_Item]
) -> list[_Result]:
    """One result an item, from `work` on batches of the back end's size and on all its streams."""
    size = backend.batch_size
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    done = side_by_side(lambda some: fitted(backend, work, some), batches, backend.streams)
    return [result for results in done for result in results]


def fitted(
    backend: Backend, work: Callable[[Sequence[_Item]], list[_Result]], items: Sequence[_Item]
) -> list[_Result]:
    """`work(items)`, or, if the device's memory runs out, the same on each half."""
    try:
        return work(items)
    except RuntimeError as error:
        if not _DEVICE_FULL.search(str(error)):
            raise
    # Only out here is the traceback gone, and with it the failed pass's arrays.
    backend.release()
    if len(items) == 1:
        raise ModelError("the GPU's memory is full; close what else uses it, or use --device cpu")
    half = len(items) // 2
    if half < backend.batch_size:
        _log.info("The GPU's memory ran out, so batches are now of %d", half)
        backend.batch_size = half
    return fitted(backend, work, items[:half]) + fitted(backend, work, items[half:])

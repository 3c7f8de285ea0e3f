"""Reads a safetensors checkpoint's weights as float32.

The library cannot hand bfloat16 to numpy without `ml_dtypes`, whose import alone takes as long as
writing a caption.
"""

import json
import math
from pathlib import Path

import numpy as np

from tellwise.arrays import Floats
from tellwise.errors import ModelError

_TYPES = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_LENGTH_BYTES = 8


class Checkpoint:
    def __init__(self, path: Path) -> None:
        self._path = path
        size = path.stat().st_size
        with path.open("rb") as file:
            length = int.from_bytes(file.read(_LENGTH_BYTES), "little")
            self._start = _LENGTH_BYTES + length
            try:
                self._entries = json.loads(file.read(length) if length < size else b"")
            except ValueError:
                self._entries = {}
        self._entries.pop("__metadata__", None)
        ends = [self._start + entry["data_offsets"][1] for entry in self._entries.values()]
        if max(ends, default=None) != size:
            raise ModelError(f"{path.resolve()}: damaged; delete it, and run `tellwise download`")

    def read(self, name: str, row: int | None = None) -> Floats:
        """A whole weight, or one row of it."""
        entry = self._entries[name]
        dtype, shape = np.dtype(_TYPES[entry["dtype"]]), entry["shape"][row is not None :]
        count = math.prod(shape)
        offset = self._start + entry["data_offsets"][0] + (row or 0) * count * dtype.itemsize
        values = np.fromfile(self._path, dtype, count, offset=offset).reshape(shape)
        if entry["dtype"] == "BF16":  # the upper half of a float32
            return np.left_shift(values, 16, dtype=np.uint32).view(np.float32)
        return values.astype(np.float32, copy=False)

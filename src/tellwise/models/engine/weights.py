"""Reads the base model's weights as float32."""

import hashlib
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from tellwise.arrays import Floats
from tellwise.errors import ModelError
from tellwise.storage import cache_folder, replacing

_ROWS_KEPT = 4096


def read_weight(checkpoint: Path, name: str) -> Floats:
    import ml_dtypes  # noqa: F401  (teaches numpy the checkpoint's bfloat16)

    with safe_open(checkpoint, "np") as file:
        return np.asarray(file.get_tensor(name), np.float32)


class Table:
    """A weight whose rows are read as needed: captions use a tenth of the embeddings' 95 MB.

    One in bfloat16 is read from a float16 copy in the cache. A prepared model needs no other
    weight, and so starts without `ml_dtypes`, whose import takes most of a second.
    """

    def __init__(self, checkpoint: Path, name: str, source: str) -> None:
        self._name = name
        with safe_open(checkpoint, "np") as file:
            is_readable = file.get_slice(name).get_dtype() != "BF16"
        self._file = checkpoint if is_readable else _float16_copy(checkpoint, name, source)
        self.row = lru_cache(_ROWS_KEPT)(self._read_row)

    def _read_row(self, row: int) -> Floats:
        with safe_open(self._file, "np") as file:
            return np.asarray(file.get_slice(self._name)[row : row + 1][0], np.float32)


def _float16_copy(checkpoint: Path, name: str, source: str) -> Path:
    key = f"{source} {checkpoint.stat().st_size} {name}".encode()
    path = cache_folder() / "tables" / f"{hashlib.sha256(key).hexdigest()[:16]}.safetensors"
    if not _is_whole(path):
        try:
            with replacing(path) as draft:
                draft.write_bytes(save({name: read_weight(checkpoint, name).astype(np.float16)}))
        except OSError as error:
            raise ModelError(
                f"cannot write to {path.parent} ({error.strerror}); point TELLWISE_CACHE elsewhere"
            ) from error
    return path


def _is_whole(path: Path) -> bool:
    try:
        with safe_open(path, "np"):
            return True
    except (OSError, SafetensorError):
        return False

"""Compiles graphs for this CPU, once: the result is kept in the user's cache."""

import hashlib
import logging
import mmap
import os
import platform
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import openvino as ov
import openvino.opset13 as ops
from filelock import FileLock

from tellwise.errors import ModelError
from tellwise.storage import cache_folder, replacing

# Raise this with any change to a graph, so that prepared models are rebuilt.
_GRAPH_VERSION = 5
# Each shape that a graph meets leaves up to 10 MB of kernels, and the decoder meets hundreds.
_KERNELS_KEPT = 64
_ONEDNN_KERNELS_KEPT = "ONEDNN_PRIMITIVE_CACHE_CAPACITY"

_log = logging.getLogger(__name__)
# An imported model reads its weights from the mapped file for as long as it lives.
_mapped_blobs: list[tuple[mmap.mmap, ov.Tensor]] = []


@cache
def _core() -> ov.Core:
    """With oneDNN's cache of kernels off, which would keep those that OpenVINO's own has let go."""
    core = ov.Core()
    if _ONEDNN_KERNELS_KEPT not in os.environ:
        # It is read once, for the first kernel. Left set, it would slow PyTorch's oneDNN too.
        os.environ[_ONEDNN_KERNELS_KEPT] = "0"
        try:
            square = ops.parameter([8, 8], np.float32)
            product = ops.matmul(square, square, False, False)
            settings = _settings(1, half=False) | {"INFERENCE_NUM_THREADS": "1"}
            core.compile_model(ov.Model([product], [square]), "CPU", settings)
        finally:
            os.environ.pop(_ONEDNN_KERNELS_KEPT, None)
    return core


def has_fast_integers() -> bool:
    return platform.machine().lower() in ("x86_64", "amd64")


def has_bfloat16() -> bool:
    abilities = _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    return "BF16" in abilities and not _instruction_limit()


def _instruction_limit() -> str:
    """oneDNN's own switch, by which a CPU acts as an older one. OpenVINO overlooks it in places."""
    return os.environ.get("ONEDNN_MAX_CPU_ISA", "")


def _settings(streams: int, half: bool) -> dict[str, str]:
    # Left alone, OpenVINO takes 16-bit floats where it can, too coarse for the integer offsets.
    settings = {"INFERENCE_PRECISION_HINT": "f32", "PERFORMANCE_HINT": "LATENCY"}
    if half and has_bfloat16():
        settings["INFERENCE_PRECISION_HINT"] = "bf16"
    settings["CPU_RUNTIME_CACHE_CAPACITY"] = str(_KERNELS_KEPT)
    if streams > 1:  # pinned, one graph's stream would meet another's on a core and leave one idle
        settings |= {"NUM_STREAMS": str(streams), "ENABLE_CPU_PINNING": "NO"}
    if _instruction_limit():  # or it would ask for VNNI all the same
        settings["DYNAMIC_QUANTIZATION_GROUP_SIZE"] = "0"
    return settings


def compile_for_cpu(graph: ov.Model, streams: int = 1, half: bool = False) -> ov.CompiledModel:
    return _core().compile_model(graph, "CPU", _settings(streams, half))


def prepared(
    source: str, name: str, build: Callable[[], ov.Model], *, streams: int = 1, half: bool = False
) -> ov.CompiledModel:
    """The model `source`'s compiled graph `name`; `build` runs only if the cache lacks it.

    The cores are divided among its `streams`, each of which runs one request at a time.
    With `half`, it runs in 16-bit floats on a CPU that has them.
    """
    processor = _core().get_property("CPU", "FULL_DEVICE_NAME")
    abilities = _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    key = f"{source} {_GRAPH_VERSION} {ov.get_version()} {processor} {abilities}"
    key += _instruction_limit() + " half" * half
    path = (
        cache_folder() / "openvino" / hashlib.sha256(key.encode()).hexdigest()[:16] / f"{name}.blob"
    )
    try:
        if model := _load(path, streams, half):
            return model
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if model := _load(path, streams, half):  # another process has made it meanwhile
                return model
            _log.info("Preparing the %s for this CPU, once", name.partition("-")[0])
            model = compile_for_cpu(build(), streams, half)
            with replacing(path) as draft:
                draft.write_bytes(model.export_model().getbuffer())
            return model
    except OSError as error:
        raise ModelError(
            f"cannot write to {path.parent} ({error.strerror}); point TELLWISE_CACHE elsewhere"
        ) from error


def drop_mapped_pages() -> None:
    """A graph's first run repacks its weights, after which the file's copy only takes up memory."""
    for mapped, _ in _mapped_blobs if hasattr(mmap, "MADV_DONTNEED") else ():
        mapped.madvise(mmap.MADV_DONTNEED)


def _load(path: Path, streams: int, half: bool) -> ov.CompiledModel | None:
    if not path.is_file():
        return None
    try:
        with path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        blob = ov.Tensor(np.frombuffer(mapped, np.uint8), shared_memory=True)
        model = _core().import_model(blob, "CPU", _settings(streams, half))
    except (RuntimeError, ValueError):
        return None  # damaged, so it is built again
    _mapped_blobs.append((mapped, blob))
    return model

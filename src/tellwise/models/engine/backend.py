"""What the engine needs from a back end, and the choice of one."""

import importlib.util
import logging
import platform
import re
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from tellwise.arrays import Floats, Ints, Pixels
from tellwise.errors import ModelError, RequestError
from tellwise.models.engine.adapter import Adapter
from tellwise.models.engine.base import BaseModel, Features

_log = logging.getLogger(__name__)

HIDDEN = -1e4
"""The attention bias of a token that may not be seen."""

Memory = Any
"""Keys and values, [layers, 2, groups, key heads, tokens, head width], in the back end's arrays."""


@dataclass(frozen=True)
class Tokens:
    """New tokens for the decoder. The tokens of a group share one memory."""

    embeddings: Floats  # [groups, tokens, width]
    positions: Ints  # [groups, tokens]
    controls: Floats  # [groups, tokens, controls.WIDTH]
    bias: Floats  # [groups, tokens, remembered + tokens], added to the attention scores


class Backend(Protocol):
    """Runs the decoder."""

    description: str
    streams: int
    """How many threads it can serve at the same time."""

    def set_adapter(self, adapter: Adapter) -> None:
        """Use this adapter from now on."""

    def zeros(self, shape: tuple[int, ...]) -> Memory: ...

    def fetch(self, memory: Memory) -> Floats: ...

    def decode(self, tokens: Tokens, memory: Memory) -> tuple[Floats, Memory]:
        """The new tokens' final states, [groups, tokens, width], and their keys and values."""

    def queries(self, tokens: Tokens, memory: Memory) -> Floats:
        """What each head looks for: [layers, groups, heads, tokens, head width]."""

    def logits(self, states: Floats) -> Floats:
        """[rows, width] to [rows, vocabulary]."""


def choose_device(device: str) -> str:
    """Check a device's name, and settle "auto"."""
    device = device.strip().lower()
    if not re.fullmatch(r"auto|cpu|torch-cpu|mps|cuda(:\d+)?", device):
        raise RequestError(
            f"unknown device {device!r}; use auto, cpu, cuda, cuda:N, mps or torch-cpu"
        )
    has_torch = importlib.util.find_spec("torch") is not None
    if device not in ("auto", "cpu") and not has_torch:
        raise ModelError(f"device {device} needs PyTorch; install it, or use --device cpu")
    if device != "auto":
        return device
    # Importing torch takes seconds, so ask it only where there may be a GPU.
    has_apple_gpu = sys.platform == "darwin" and platform.machine() == "arm64"
    if has_torch and (has_apple_gpu or shutil.which("nvidia-smi")):
        try:
            from tellwise.models.engine.torch_backend.runtime import working_gpu
        except (ImportError, OSError) as error:  # such as a CUDA library that is missing
            _log.warning("Using the CPU, as PyTorch does not load: %s", error)
        else:
            return working_gpu("mps" if has_apple_gpu else "cuda") or "cpu"
    return "cpu"


def open_backend(base: BaseModel, adapter: Adapter, device: str) -> Backend:
    if device == "cpu":
        from tellwise.models.engine.openvino_backend.runtime import OpenVinoBackend

        return OpenVinoBackend(base, adapter)
    from tellwise.models.engine.torch_backend.runtime import TorchBackend

    return TorchBackend.open(base, adapter, device)


def open_encoder(
    base: BaseModel, device: str, *, shared: bool = False
) -> Callable[[Pixels], Features]:
    """A `shared` one divides the cores among callers: more images a second, but each is slower."""
    if device == "cpu":
        from tellwise.models.engine.openvino_backend.runtime import openvino_encoder

        return openvino_encoder(base, shared=shared)
    from tellwise.models.engine.torch_backend.runtime import torch_encoder

    return torch_encoder(base, device)

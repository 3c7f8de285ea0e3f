"""Runs the torch network for the engine, in float32 on any of torch's devices."""

import logging
import os
import warnings
from collections.abc import Callable

import numpy as np
import torch

from tellwise.arrays import Floats, Pixels
from tellwise.errors import ModelError
from tellwise.models.engine.adapter import Adapter
from tellwise.models.engine.backend import Memory, Tokens
from tellwise.models.engine.base import BaseModel, Features
from tellwise.models.engine.torch_backend.decoder import Decoder
from tellwise.models.engine.torch_backend.encoder import Encoder

_log = logging.getLogger(__name__)


def working_gpu(name: str) -> str | None:
    """That device if it computes; otherwise None, and the log says why."""
    if trouble := _trouble_with(torch.device(name)):
        _log.warning("Using the CPU, not %s: %s", name, trouble)
    return None if trouble else name


def torch_device(name: str) -> torch.device:
    device = torch.device(name.removeprefix("torch-"))
    if device.type != "cpu" and (trouble := _trouble_with(device)):
        raise ModelError(
            f"PyTorch finds no device {device} that works: {trouble}; use --device cpu"
        )
    return device


def _trouble_with(device: torch.device) -> str | None:
    """A card is counted even if its driver is too old or this build has no code for it."""
    if device.type == "cuda" and not (torch.version.cuda or torch.version.hip):
        return "this PyTorch was built without CUDA (pytorch.org/get-started/locally has others)"
    if device.type == "mps" and not torch.backends.mps.is_available():
        return "this PyTorch or this computer has no Metal support"
    if device.type == "cuda" and device.index is None:
        # Each process of a distributed run must keep off the others' cards.
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
    try:
        with warnings.catch_warnings(action="ignore"):  # They repeat the error, at length.
            ones = torch.ones(2, 2, device=device)
            (ones @ ones).sum().item()
    except (RuntimeError, AssertionError, torch.cuda.DeferredCudaCallError) as error:
        return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    return None


def torch_encoder(base: BaseModel, device: str) -> Callable[[Pixels], Features]:
    place = torch_device(device)
    encoder = Encoder(base).to(place)

    def encode(pixels: Pixels) -> Features:
        outputs = encoder.forward(torch.as_tensor(pixels, device=place))
        return Features(*(output.cpu().numpy() for output in outputs))

    return encode


class TorchBackend:
    streams = 1

    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder
        self._device = decoder.gains.device
        self.description = f"PyTorch on {self._device}"

    @classmethod
    def open(cls, base: BaseModel, adapter: Adapter, device: str) -> "TorchBackend":
        return cls(Decoder(base, adapter).requires_grad_(False).to(torch_device(device)))

    def set_adapter(self, adapter: Adapter) -> None:
        self._decoder.set_adapter(adapter)
        self._decoder.requires_grad_(False)

    def fetch(self, memory: Memory) -> Floats:
        return np.asarray(memory.cpu())

    def zeros(self, shape: tuple[int, ...]) -> Memory:
        return torch.zeros(shape, device=self._device)

    def decode(self, tokens: Tokens, memory: Memory) -> tuple[Floats, Memory]:
        states, remembered = self._decoder.forward(tokens, memory)
        return states.cpu().numpy(), remembered

    def queries(self, tokens: Tokens, memory: Memory) -> Floats:
        queries: list[torch.Tensor] = []
        self._decoder.forward(tokens, memory, queries)
        return torch.stack(queries).cpu().numpy()

    def logits(self, states: Floats) -> Floats:
        logits: torch.Tensor = self._decoder.readout(torch.as_tensor(states, device=self._device))
        return logits.cpu().numpy()

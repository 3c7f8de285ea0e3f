"""Runs the torch network for the engine, in float32 on any of torch's devices."""

from collections.abc import Callable

import numpy as np
import torch

from tellwise.arrays import Floats, Pixels
from tellwise.engine.adapter import Adapter
from tellwise.engine.backend import Memory, Tokens
from tellwise.engine.base import BaseModel, Features
from tellwise.engine.torch_backend.decoder import Decoder
from tellwise.engine.torch_backend.encoder import Encoder
from tellwise.errors import ModelError


def best_gpu() -> str | None:
    return next((device for device in ("cuda", "mps") if _is_available(device)), None)


def torch_device(name: str) -> torch.device:
    name = name.removeprefix("torch-")
    if not _is_available(name):
        raise ModelError(f"PyTorch finds no device {name} on this computer; use --device cpu")
    return torch.device(name)


def _is_available(name: str) -> bool:
    device = torch.device(name)
    if device.type == "cuda":
        return (device.index or 0) < torch.cuda.device_count()
    return device.type != "mps" or torch.backends.mps.is_available()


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

    def wear(self, adapter: Adapter) -> None:
        self._decoder.wear(adapter)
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

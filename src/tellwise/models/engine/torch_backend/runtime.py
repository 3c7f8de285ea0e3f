"""Runs the torch network for the engine, in float32 on any of torch's devices."""

from collections.abc import Callable

import numpy as np
import torch

from tellwise.arrays import Floats, Pixels
from tellwise.models.engine.adapter import Adapter
from tellwise.models.engine.backend import Memory, Tokens
from tellwise.models.engine.base import BaseModel, Features
from tellwise.models.engine.torch_backend.decoder import Decoder
from tellwise.models.engine.torch_backend.encoder import Encoder
from tellwise.models.torch_devices import torch_device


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

"""Runs the torch network for the engine: in 16 bits and in batches on a GPU."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from tellwise.arrays import Floats, Ints, Pixels
from tellwise.errors import ModelError
from tellwise.models.engine.adapter import Adapter
from tellwise.models.engine.backend import BatchEncoder, Memory, Tokens
from tellwise.models.engine.base import BaseModel, Features
from tellwise.models.engine.selection import LEAST_GUIDING_LOGPROB, Selected, Selection
from tellwise.models.engine.torch_backend.decoder import Decoder
from tellwise.models.engine.torch_backend.encoder import Encoder
from tellwise.models.engine.torch_backend.layers import Frozen
from tellwise.models.engine.torch_backend.replay import Replayer
from tellwise.models.torch_devices import torch_device

# A photo's share of the encoder's working memory, its context and its beams, with room to spare.
_BYTES_A_PHOTO = 80e6
# By now the search's rules take the time, and a larger batch only delays the first caption.
_LARGEST_BATCH = 128


def fastest_type(device: torch.device) -> torch.dtype:
    """On a CPU torch is the exact reference, and OpenVINO the fast path."""
    if device.type == "cpu":
        return torch.float32
    has_bfloat16 = device.type == "cuda" and torch.cuda.get_device_capability(device)[0] >= 8
    return torch.bfloat16 if has_bfloat16 else torch.float16


def fitting_batch_size(device: torch.device) -> int:
    """A power of two, by the memory that is free now."""
    if device.type == "cuda":
        free = torch.cuda.mem_get_info(device)[0]
    elif device.type == "mps":  # the rest of the computer shares it
        free = (torch.mps.recommended_max_memory() - torch.mps.driver_allocated_memory()) // 4
    else:
        return 1
    photos = min(max(int(free / _BYTES_A_PHOTO), 1), _LARGEST_BATCH)
    return 1 << (photos.bit_length() - 1)


def torch_encoder(base: BaseModel, device: str) -> BatchEncoder:
    place = torch_device(device)
    dtype = fastest_type(place)
    encoder = Encoder(base, dtype).to(place)

    def encode(tiles: Sequence[Pixels]) -> list[Features]:
        tokens, patches = encoder.forward(torch.stack([torch.tensor(it).to(place) for it in tiles]))
        kept = [_OnDevice(each.to(dtype, copy=True)) for each in patches]
        return [Features(*each) for each in zip(_fetch(tokens), kept, strict=True)]

    return encode


class _OnDevice:
    """An array that is copied to the host only if numpy reads it."""

    def __init__(self, tensor: Tensor) -> None:
        self._tensor = tensor

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.asarray(_fetch(self._tensor), dtype)


class TorchBackend:
    streams = 1

    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder
        self._device = device = decoder.gains.device
        self._replayer = Replayer(decoder.run) if device.type == "cuda" else None
        self.batch_size = fitting_batch_size(device)
        self.description = f"PyTorch on {device} ({str(decoder.dtype).removeprefix('torch.')})"

    @classmethod
    def open(cls, base: BaseModel, adapter: Adapter, device: str) -> "TorchBackend":
        place = torch_device(device)
        decoder = Decoder(base, adapter, Frozen, fastest_type(place)).requires_grad_(False)
        try:
            return cls(decoder.to(place))
        except torch.OutOfMemoryError as error:
            raise ModelError(f"{place} has no room for the model; use --device cpu") from error

    def set_adapter(self, adapter: Adapter) -> None:
        if adapter.layout != self._decoder.layout:
            self.release()
            self._decoder.set_adapter(adapter)
            self._decoder.requires_grad_(False)
        for name, weight in adapter.weights.items():  # in place, where the graphs read them
            self._decoder.adapter[name].copy_(torch.tensor(weight))

    def release(self) -> None:
        if self._replayer:
            self._replayer.clear()

    def fetch(self, memory: Memory) -> Floats:
        return _fetch(memory)

    def zeros(self, shape: tuple[int, ...]) -> Memory:
        return torch.zeros(shape, dtype=self._decoder.dtype, device=self._device)

    def decode(self, tokens: Tokens, memory: Memory) -> tuple[Floats, Memory]:
        states, remembered = self._decoder.forward(tokens, memory)
        return _fetch(states), remembered

    def queries(self, tokens: Tokens, memory: Memory) -> Floats:
        queries: list[Tensor] = []
        self._decoder.forward(tokens, memory, queries)
        return _fetch(torch.stack(queries))

    def logits(self, states: Floats, tokens: Ints | None = None) -> Floats:
        logits = self._decoder.readout(self._tensor(states))
        return _fetch(logits if tokens is None else logits[:, self._tensor(tokens)])

    def step(
        self, tokens: Tokens, memory: Memory, selection: Selection
    ) -> tuple[Callable[[], Selected], Memory]:
        # Copying to the device waits for all that it has queued, so that comes first.
        inputs = self._decoder.tensors(tokens)
        places = selection.rows, selection.guided, selection.watched
        rows, guided, watched = map(self._tensor, places)
        guidance = self._tensor(selection.guidance)
        if self._replayer:
            states, remembered = self._replayer(inputs, memory)
        else:
            states, remembered = self._decoder.run(*inputs, memory)
        both = self._decoder.readout(states.flatten(0, 1)[rows]).float().log_softmax(1)
        logprobs, plain = both[: len(watched)], both[len(watched) :]
        if len(plain):
            guide = guidance * plain.clamp_min(LEAST_GUIDING_LOGPROB)
            logprobs[guided] = (logprobs[guided] + guide).log_softmax(1)
        best = logprobs.topk(min(selection.depth, logprobs.shape[1])).indices
        chosen = torch.cat([best, watched], 1)
        return self._when_fetched(chosen, logprobs.gather(1, chosen)), remembered

    def _when_fetched(self, *results: Tensor) -> Callable[[], Selected]:
        if self._device.type != "cuda":
            return lambda: Selected(*(each.cpu().numpy() for each in results))
        # Queued now, so that waiting for these does not also wait for the next step.
        copies = [each.to("cpu", non_blocking=True) for each in results]
        copied = torch.cuda.current_stream(self._device).record_event()

        def wait() -> Selected:
            copied.synchronize()
            return Selected(*(each.numpy() for each in copies))

        return wait

    def _tensor(self, array: Floats | Ints) -> Tensor:
        return torch.as_tensor(array, device=self._device)


def _fetch(tensor: Tensor) -> Floats:
    return tensor.float().cpu().numpy()

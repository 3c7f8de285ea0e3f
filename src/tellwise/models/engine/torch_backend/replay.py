"""Replays decoder steps as CUDA graphs: launching their thousand kernels takes longer than they."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from tellwise.models.engine.backend import HIDDEN

_Outputs = tuple[Tensor, Tensor]
Step = Callable[..., _Outputs]
"""From embeddings, positions, controls, bias and memory to states, and new keys and values."""

_SLOTS_ROUNDED_TO = 32
_MOST_GRAPHS = 64


@dataclass(frozen=True)
class _Recording:
    inputs: list[Tensor]
    play: Callable[[], _Outputs]


class Replayer:
    """A graph has fixed shapes and addresses, so steps are padded to a few sizes and copied in.

    All graphs read their keys and values from one preallocated buffer.
    """

    def __init__(self, step: Step) -> None:
        self._step = step
        self._met: set[tuple[int, ...]] = set()
        self.clear()

    def clear(self) -> None:
        self._recordings: dict[tuple[int, ...], _Recording] = {}
        self._buffer = torch.empty(0)
        self._recorder: Recorder | None = None

    def __call__(self, inputs: Sequence[Tensor], memory: Tensor) -> _Outputs:
        (groups, rows), slots = inputs[1].shape, memory.shape[4]
        size = (
            1 << (groups - 1).bit_length(),
            rows,
            math.ceil(slots / _SLOTS_ROUNDED_TO) * _SLOTS_ROUNDED_TO,
        )
        if size not in self._met:  # recording pays only for a size that comes again
            self._met.add(size)
            return self._step(*inputs, memory)
        recording = self._recordings.get(size) or self._record(size, inputs, memory)
        *fixed, bias, held = recording.inputs
        for place, given in zip(fixed, inputs, strict=False):
            place[:groups] = given
        bias[:groups, :, :slots] = inputs[3][..., :slots]
        bias[:groups, :, slots:-rows] = HIDDEN
        bias[:groups, :, -rows:] = inputs[3][..., slots:]
        held[:, :, :groups, :, :slots] = memory
        states, remembered = recording.play()
        # The next replay of any graph may write over these.
        return states[:groups].clone(), remembered[:, :, :groups].clone()

    def _record(
        self, size: tuple[int, int, int], inputs: Sequence[Tensor], memory: Tensor
    ) -> _Recording:
        groups, rows, slots = size
        layers, _, _, key_heads, _, head_width = memory.shape
        shape = (layers, 2, groups, key_heads, slots, head_width)
        if math.prod(shape) > len(self._buffer) or len(self._recordings) >= _MOST_GRAPHS:
            self.clear()
            self._buffer = memory.new_zeros(math.prod(shape))
        fixed = [each.new_zeros(groups, *each.shape[1:]) for each in inputs[:3]]
        fixed.append(inputs[3].new_zeros(groups, rows, slots + rows))
        fixed.append(self._buffer[: math.prod(shape)].view(shape))
        self._recorder = self._recorder or Recorder(memory.device)
        step = self._step
        self._recordings[size] = _Recording(fixed, self._recorder(lambda: step(*fixed)))
        return self._recordings[size]


class Recorder:
    """Records graphs that share their working memory."""

    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._stream = torch.cuda.Stream(device)  # type: ignore[no-untyped-call]
        self._pool = torch.cuda.graph_pool_handle()

    def __call__(self, work: Callable[[], _Outputs]) -> Callable[[], _Outputs]:
        # `torch.cuda.graph` would collect garbage and empty the allocator's cache each time.
        graph, current = torch.cuda.CUDAGraph(), torch.cuda.current_stream(self._device)
        self._stream.wait_stream(current)
        with torch.cuda.device(self._device), torch.cuda.stream(self._stream):
            work()  # libraries set themselves up on first use, which cannot be recorded
            graph.capture_begin(self._pool, capture_error_mode="thread_local")
            try:
                outputs = work()
            finally:
                graph.capture_end()
        current.wait_stream(self._stream)

        def play() -> _Outputs:
            graph.replay()
            return outputs

        return play

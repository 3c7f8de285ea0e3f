"""Runs the prepared graphs for the engine."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import openvino as ov

from tellwise.arrays import Floats, Ints, Pixels
from tellwise.graphs.prepare import drop_mapped_pages, has_fast_integers, prepared
from tellwise.graphs.requests import Requests
from tellwise.models.engine.adapter import Adapter, Layout
from tellwise.models.engine.backend import BatchEncoder, Memory, Tokens
from tellwise.models.engine.base import BaseModel, Features
from tellwise.models.engine.openvino_backend.decoder import build_decoder, build_readout
from tellwise.models.engine.openvino_backend.encoder import build_encoder, encoder_ranges
from tellwise.models.engine.selection import Selected, Selection, select

# The decoder's many small operations gain little from more threads, where a second stream
# nearly doubles the work done. Each further one would hold more memory.
_STREAMS = 2


def openvino_encoder(base: BaseModel, *, shared: bool) -> BatchEncoder:
    requests = Requests(
        prepared(
            base.name,
            "encoder",
            lambda: build_encoder(base, encoder_ranges(base) if has_fast_integers() else {}),
            streams=_STREAMS if shared else 1,
        )
    )
    drop_mapped_pages()  # a graph of fixed shapes has repacked its weights by now

    def encode(tiles: Sequence[Pixels]) -> list[Features]:
        with requests.borrowed() as request:
            return [Features(*request.infer(pixels).to_tuple()) for pixels in tiles]

    return encode


class OpenVinoBackend:
    batch_size = 1

    def __init__(self, base: BaseModel, adapter: Adapter) -> None:
        self._base = base
        self._integers = has_fast_integers()
        self.description = f"OpenVINO on the CPU ({'int8' if self._integers else 'int8 weights'})"
        self._readout = Requests(
            prepared(
                base.name,
                "readout",
                lambda: build_readout(base, integers=self._integers),
                streams=_STREAMS,
            )
        )
        self.streams = len(self._readout.all)
        self._runs = 0
        self._decoders: dict[Layout, Requests] = {}
        self.set_adapter(adapter)

    def set_adapter(self, adapter: Adapter) -> None:
        layout = adapter.layout
        if layout not in self._decoders:
            self._decoders[layout] = Requests(
                prepared(
                    self._base.name,
                    f"decoder-from{layout.first_layer}-rank{layout.rank}",
                    lambda: build_decoder(self._base, layout, integers=self._integers),
                    streams=_STREAMS,
                )
            )
        self._decoder = self._decoders[layout]
        for name, weight in adapter.weights.items():
            tensor = ov.Tensor(weight)
            for request in self._decoder.all:
                request.set_tensor(name, tensor)

    def zeros(self, shape: tuple[int, ...]) -> Memory:
        return np.zeros(shape, np.float32)

    def fetch(self, memory: Memory) -> Floats:
        return np.asarray(memory)

    def decode(self, tokens: Tokens, memory: Memory) -> tuple[Floats, Memory]:
        with self._run(tokens, memory) as (states, *by_layer):
            del by_layer[2::3]
            remembered = np.stack([tensor.data for tensor in by_layer])
            return (
                states.data.reshape(tokens.embeddings.shape).copy(),
                remembered.reshape(len(memory), 2, *remembered.shape[1:]),
            )

    def queries(self, tokens: Tokens, memory: Memory) -> Floats:
        with self._run(tokens, memory) as outputs:
            return np.stack([tensor.data for tensor in outputs[3::3]])

    def logits(self, states: Floats, tokens: Ints | None = None) -> Floats:
        with self._readout.borrowed() as request:
            logits: Floats = request.infer(states[None])[0][0]
        return logits if tokens is None else logits[:, tokens]

    def step(
        self, tokens: Tokens, memory: Memory, selection: Selection
    ) -> tuple[Callable[[], Selected], Memory]:
        states, remembered = self.decode(tokens, memory)
        logits = self.logits(states.reshape(-1, states.shape[2])[selection.rows])
        return lambda: select(logits, selection), remembered

    def release(self) -> None:
        drop_mapped_pages()

    @contextmanager
    def _run(self, tokens: Tokens, memory: Memory) -> Iterator[list[ov.Tensor]]:
        """The outputs, which the next run overwrites."""
        groups, count, width = tokens.embeddings.shape
        inputs = {
            "embeddings": tokens.embeddings.reshape(1, groups * count, width),
            "controls": tokens.controls.reshape(1, groups * count, -1),
            "positions": tokens.positions.astype(np.float32),
            "bias": tokens.bias,
        }
        for layer, (keys, values) in enumerate(memory):
            inputs[f"keys_{layer}"], inputs[f"values_{layer}"] = keys, values
        # The tensors only borrow these arrays, which `inputs` keeps alive.
        inputs = {name: np.ascontiguousarray(array) for name, array in inputs.items()}
        with self._decoder.borrowed() as request:
            for name, array in inputs.items():
                request.set_tensor(name, ov.Tensor(array, shared_memory=True))
            request.start_async()
            request.wait()
            self._runs += 1
            if self._runs.bit_count() == 1:  # soon, and then ever more rarely
                drop_mapped_pages()
            yield list(request.output_tensors)

"""The keys and values of searches in progress."""

from collections.abc import Sequence

import numpy as np

from tellwise.arrays import Floats
from tellwise.models.engine.backend import HIDDEN, Backend, Memory
from tellwise.models.engine.context import Context

# Growing copies everything and changes the graph's shapes, so it is done in strides.
_SLOTS_ADDED = 32


class BeamMemory:
    """A group of slots for each search, in which a row is shown its own ancestors' alone.

    So beams share their past, and choosing among them moves nothing. A slot that no row sees any
    more is used again.
    """

    def __init__(self, backend: Backend, contexts: Sequence[Context], rows: Sequence[int]) -> None:
        self._backend = backend
        layers, _, _, key_heads, _, head_width = contexts[0].memory.shape
        slots = max(context.length for context in contexts) + _SLOTS_ADDED
        self.held = backend.zeros((layers, 2, len(contexts), key_heads, slots, head_width))
        self._biases: list[Floats] = []  # a group's [rows, slots]
        for group, (context, count) in enumerate(zip(contexts, rows, strict=True)):
            self.held[:, :, group, :, : context.length] = context.memory[:, :, 0]
            self._biases.append(_widened(np.tile(context.bias, (count, 1)), slots))

    def bias(self) -> Floats:
        """For the next step's `Tokens`, in which every group is padded to the most rows."""
        rows, slots = max(map(len, self._biases)), self.held.shape[4]
        bias = np.full((len(self._biases), rows, slots + rows), HIDDEN, np.float32)
        bias[:, np.arange(rows), slots + np.arange(rows)] = 0
        for group, own in enumerate(self._biases):
            bias[group, : len(own), :slots] = own
        return bias

    def branch(self, new: Memory, parents: Sequence[list[int]]) -> list[int]:
        """Take a step's keys and values, and the row that each of the next step's rows continues.

        A group with no rows is dropped. Returns the earlier places of the others, as they now lie.
        """
        for group, own in enumerate(parents):
            if own:
                self._extend(group, new[:, :, group], own)
        places = list(range(len(parents)))
        for group in reversed(range(len(parents))):
            if not parents[group]:  # the last takes its place, so no other need move
                last = places.pop()
                if group < len(places):
                    self.held[:, :, group], places[group] = self.held[:, :, len(places)], last
        self.held = self.held[:, :, : len(places)]
        self._biases = [self._biases[place] for place in places]
        return places

    def _extend(self, group: int, new: Memory, parents: list[int]) -> None:
        continued, ranks = np.unique(parents, return_inverse=True)
        self._biases[group] = self._biases[group][parents]
        while len(free := np.flatnonzero(self._biases[group].max(0) <= HIDDEN)) < len(continued):
            self._grow()
        self.held[:, :, group][..., free[: len(continued)].tolist(), :] = new[
            ..., continued.tolist(), :
        ]
        self._biases[group][np.arange(len(parents)), free[ranks]] = 0

    def _grow(self) -> None:
        *outer, slots, head_width = self.held.shape
        larger = self._backend.zeros((*outer, slots + _SLOTS_ADDED, head_width))
        larger[..., :slots, :] = self.held
        self.held = larger
        self._biases = [_widened(bias, slots + _SLOTS_ADDED) for bias in self._biases]


def _widened(bias: Floats, slots: int) -> Floats:
    return np.pad(bias, ((0, 0), (0, slots - bias.shape[1])), constant_values=HIDDEN)

"""The keys and values of searches in progress."""

from collections.abc import Sequence

import numpy as np

from tellwise.arrays import Floats, Ints
from tellwise.models.engine.backend import HIDDEN, Backend, Memory
from tellwise.models.engine.context import Context, stacked

# Growing copies everything and changes the graph's shapes, so it is done in strides.
_SLOTS_ADDED = 32
_NO_ROW = -1


class BeamMemory:
    """A group of slots for each search, in which a row is shown its own ancestors' alone.

    So beams share their past, and choosing among them moves nothing. The slots are allocated ahead
    and written in place, and one that no row sees any more is used again.
    """

    def __init__(self, backend: Backend, contexts: Sequence[Context], rows: Sequence[int]) -> None:
        self._backend = backend
        slots = max(context.length for context in contexts) + _SLOTS_ADDED
        self.held = stacked(backend, contexts, slots)
        self._bias = np.full((len(contexts), max(rows), slots), HIDDEN, np.float32)
        for own, context, count in zip(self._bias, contexts, rows, strict=True):
            own[:count, : context.length] = context.bias

    def bias(self) -> Floats:
        """For the next step's `Tokens`, in which every group is padded to the most rows."""
        groups, rows, _ = self._bias.shape
        on_new = np.where(np.eye(rows), np.float32(0), np.float32(HIDDEN))
        return np.concatenate([self._bias, np.tile(on_new, (groups, 1, 1))], 2)

    def branch(self, new: Memory, parents: Sequence[list[int]]) -> list[int]:
        """Take a step's keys and values, and the row that each of the next step's rows continues.

        A group with no rows is dropped. Returns the earlier places of the others, as they now lie.
        """
        going = [group for group, own in enumerate(parents) if own]
        if not going:
            return []
        rows = max(map(len, parents))
        self._extend(new, np.array([own + [_NO_ROW] * (rows - len(own)) for own in parents]))
        # The last groups fill the gaps, so no other need move.
        places = np.arange(len(going))
        if gaps := [group for group, own in enumerate(parents[: len(going)]) if not own]:
            places[gaps] = going[-len(gaps) :]
            self.held[:, :, gaps] = self.held[:, :, going[-len(gaps) :]]
        self.held, self._bias = self.held[:, :, : len(going)], self._bias[places]
        return list(map(int, places))

    def _extend(self, new: Memory, parents: Ints) -> None:
        """`parents` is [groups, rows]."""
        groups, rows = np.nonzero(parents != _NO_ROW)
        sources = parents[groups, rows]
        is_continued = np.zeros(self._bias.shape[:2], bool)
        is_continued[groups, sources] = True
        inherited = self._bias[groups, sources]
        self._bias = np.full((*parents.shape, inherited.shape[1]), HIDDEN, np.float32)
        self._bias[groups, rows] = inherited

        while ((is_free := self._bias.max(1) <= HIDDEN).sum(1) < is_continued.sum(1)).any():
            self._grow()
        free_first = np.argsort(~is_free, axis=1, kind="stable")
        slots = np.take_along_axis(free_first, (is_continued.cumsum(1) - 1).clip(0), 1)
        self._bias[groups, rows, slots[groups, sources]] = 0
        groups, sources = np.nonzero(is_continued)
        self.held[:, :, groups, :, slots[groups, sources]] = new[:, :, groups, :, sources]

    def _grow(self) -> None:
        *outer, slots, head_width = self.held.shape
        larger = self._backend.zeros((*outer, slots + _SLOTS_ADDED, head_width))
        larger[..., :slots, :] = self.held
        self.held = larger
        self._bias = np.pad(self._bias, ((0, 0), (0, 0), (0, _SLOTS_ADDED)), constant_values=HIDDEN)

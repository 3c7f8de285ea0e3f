"""Steps many searches through the decoder together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tellwise.arrays import Floats, log_softmax
from tellwise.engine import controls
from tellwise.engine.backend import HIDDEN, Backend, Tokens
from tellwise.engine.base import BaseModel
from tellwise.engine.context import Context
from tellwise.engine.prompt import OPENER
from tellwise.language.tagging import count_words
from tellwise.search.beams import BeamSearch

_SPARE_STEPS = 8
# The base model may prefer words, but not veto those that only the adapter would use.
_LEAST_GUIDING_LOG_CHANCE = -8.0


@dataclass(frozen=True)
class Lane:
    """One search, with the context that it is about and the controls that steer it."""

    context: Context
    controls: controls.Controls
    search: BeamSearch
    guidance: float = 0.0
    """How much the base model's own log-probabilities count beside the adapter's."""

    @property
    def views(self) -> int:
        """Rows a beam: one through the adapter and, for guidance, one past it."""
        return 2 if self.guidance else 1

    @property
    def rows(self) -> int:
        return self.search.width * self.views


def run_searches(base: BaseModel, backend: Backend, lanes: Sequence[Lane]) -> None:
    """Advance every search to its end.

    A lane's memory only grows: each step's keys are appended, and each beam is shown its own
    ancestors' alone. So beams share their past, and choosing among them moves no memory.
    """
    (opener,) = base.tokens(OPENER)
    layers, _, _, key_heads, _, head_width = lanes[0].context.memory.shape
    used = max(lane.context.length for lane in lanes)
    written = 0
    pasts = [lane.context.memory[:, :, 0] for lane in lanes]
    # A lane's [rows, used].
    sights = [np.tile(np.arange(used) < lane.context.length, (lane.views, 1)) for lane in lanes]
    memory = None
    while lanes:
        rows = max(map(len, sights))
        if memory is None or memory.shape[2] != len(lanes) or used + rows > memory.shape[4]:
            capacity = used + _SPARE_STEPS * max(lane.rows for lane in lanes)
            memory = backend.zeros((layers, 2, len(lanes), key_heads, capacity, head_width))
            for group, past in enumerate(pasts):
                kept = min(used, past.shape[-2])
                memory[:, :, group, :, :kept] = past[..., :kept, :]

        tokens = np.full((len(lanes), rows), opener, np.int64)
        features = np.zeros((len(lanes), rows, controls.WIDTH), np.float32)
        bias = np.full((len(lanes), rows, capacity + rows), HIDDEN, np.float32)
        bias[:, np.arange(rows), capacity + np.arange(rows)] = 0
        for group, lane in enumerate(lanes):
            beams, sight = lane.search.beams, sights[group]
            last = [beam.tokens[-1] if beam.tokens else opener for beam in beams]
            tokens[group, : len(sight)] = last * lane.views
            bias[group, : len(sight), :used][sight] = 0
            bias[group, :, : lane.context.length] += lane.context.bias
            for row, beam in enumerate(beams):
                features[group, row] = lane.controls.features(count_words(beam.text))
        positions = np.array([[lane.context.length + written] * rows for lane in lanes], np.int64)
        step = Tokens(base.embed(tokens), positions, features, bias)
        states, remembered = backend.decode(step, memory)
        memory[..., used : used + rows, :] = remembered
        logits = backend.logits(states.reshape(tokens.size, -1)).reshape(*tokens.shape, -1)

        for group, lane in enumerate(lanes):
            count, live = len(lane.search.beams), len(sights[group])
            lane.search.advance(_log_chances(logits[group, :live], lane.guidance))
            parents = [beam.parent for beam in lane.search.beams]
            with_self = np.hstack([sights[group], np.eye(live, rows, dtype=bool)])
            by_view = with_self.reshape(lane.views, count, -1)
            sights[group] = by_view[:, parents].reshape(-1, used + rows)
        going = [group for group, lane in enumerate(lanes) if lane.search.beams]
        lanes, sights = [lanes[group] for group in going], [sights[group] for group in going]
        pasts = [memory[:, :, group] for group in going]
        used, written = used + rows, written + 1


def _log_chances(logits: Floats, guidance: float) -> Floats:
    if not guidance:
        return log_softmax(logits)
    adapted, plain = np.split(log_softmax(logits), 2)
    adapted += guidance * np.maximum(plain, _LEAST_GUIDING_LOG_CHANCE)
    return log_softmax(adapted)

"""Steps many searches through the decoder together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tellwise.arrays import Floats
from tellwise.engine import controls
from tellwise.engine.backend import HIDDEN, Backend, Memory, Tokens
from tellwise.engine.base import BaseModel
from tellwise.engine.prompt import OPENER
from tellwise.language.tagging import count_words
from tellwise.search.beams import BeamSearch

_SPARE_STEPS = 8
# The base model may prefer words, but not veto those that only the adapter would use.
_LEAST_GUIDING_LOG_CHANCE = -8.0


@dataclass(frozen=True)
class Lane:
    """One search, with the image that it is about and the controls that steer it."""

    prefix: Memory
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
    layers, _, _, key_heads, used, head_width = lanes[0].prefix.shape
    position = used
    pasts = [lane.prefix[:, :, 0] for lane in lanes]
    sights = [np.ones((lane.views, used), bool) for lane in lanes]  # a lane's [rows, used]
    memory = None
    while lanes:
        rows = max(map(len, sights))
        if memory is None or memory.shape[2] != len(lanes) or used + rows > memory.shape[4]:
            capacity = used + _SPARE_STEPS * max(lane.rows for lane in lanes)
            memory = backend.zeros((layers, 2, len(lanes), key_heads, capacity, head_width))
            for group, past in enumerate(pasts):
                memory[:, :, group, :, :used] = past[..., :used, :]

        tokens = np.full((len(lanes), rows), opener, np.int64)
        features = np.zeros((len(lanes), rows, controls.WIDTH), np.float32)
        bias = np.full((len(lanes), rows, capacity + rows), HIDDEN, np.float32)
        bias[:, np.arange(rows), capacity + np.arange(rows)] = 0
        for group, lane in enumerate(lanes):
            beams, sight = lane.search.beams, sights[group]
            last = [beam.tokens[-1] if beam.tokens else opener for beam in beams]
            tokens[group, : len(sight)] = last * lane.views
            bias[group, : len(sight), :used][sight] = 0
            for row, beam in enumerate(beams):
                features[group, row] = lane.controls.features(count_words(beam.text))
        step = Tokens(base.embed(tokens), np.full_like(tokens, position), features, bias)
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
        used, position = used + rows, position + 1


def _log_chances(logits: Floats, guidance: float) -> Floats:
    if not guidance:
        return _log_softmax(logits)
    adapted, plain = np.split(_log_softmax(logits), 2)
    adapted += guidance * np.maximum(plain, _LEAST_GUIDING_LOG_CHANCE)
    return _log_softmax(adapted)


def _log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))

"""Steps many searches through the decoder together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tellwise.engine import controls
from tellwise.engine.backend import HIDDEN, Backend, Memory, Tokens
from tellwise.engine.base import BaseModel, Floats
from tellwise.engine.prompt import OPENER
from tellwise.language.tagging import count_words
from tellwise.search.beams import BeamSearch

_SPARE_STEPS = 8


@dataclass(frozen=True)
class Lane:
    """One search, with the image that it is about and the controls that steer it."""

    prefix: Memory
    controls: controls.Controls
    search: BeamSearch


def run_searches(base: BaseModel, backend: Backend, lanes: Sequence[Lane]) -> None:
    """Advance every search to its end.

    A lane's memory only grows: each step's keys are appended, and each beam is shown its own
    ancestors' alone. So beams share their past, and choosing among them moves no memory.
    """
    (opener,) = base.tokens(OPENER)
    layers, _, _, key_heads, used, head_width = lanes[0].prefix.shape
    position = used
    pasts = [lane.prefix[:, :, 0] for lane in lanes]
    sights = [np.ones((1, used), bool) for _ in lanes]  # a lane's [beams, used]
    memory = None
    while lanes:
        rows = max(len(lane.search.beams) for lane in lanes)
        if memory is None or memory.shape[2] != len(lanes) or used + rows > memory.shape[4]:
            capacity = used + _SPARE_STEPS * max(lane.search.width for lane in lanes)
            memory = backend.zeros((layers, 2, len(lanes), key_heads, capacity, head_width))
            for group, past in enumerate(pasts):
                memory[:, :, group, :, :used] = past[..., :used, :]

        tokens = np.full((len(lanes), rows), opener, np.int64)
        features = np.zeros((len(lanes), rows, controls.WIDTH), np.float32)
        bias = np.full((len(lanes), rows, capacity + rows), HIDDEN, np.float32)
        bias[:, np.arange(rows), capacity + np.arange(rows)] = 0
        for group, lane in enumerate(lanes):
            for row, beam in enumerate(lane.search.beams):
                tokens[group, row] = beam.tokens[-1] if beam.tokens else opener
                features[group, row] = lane.controls.features(count_words(beam.text))
                bias[group, row, :used][sights[group][row]] = 0
        step = Tokens(base.embed(tokens), np.full_like(tokens, position), features, bias)
        states, remembered = backend.decode(step, memory)
        memory[..., used : used + rows, :] = remembered
        logits = backend.logits(states.reshape(tokens.size, -1)).reshape(*tokens.shape, -1)

        for group, lane in enumerate(lanes):
            count = len(lane.search.beams)
            lane.search.advance(_log_softmax(logits[group, :count]))
            with_self = np.hstack([sights[group], np.eye(count, rows, dtype=bool)])
            sights[group] = with_self[[beam.parent for beam in lane.search.beams]]
        going = [group for group, lane in enumerate(lanes) if lane.search.beams]
        lanes, sights = [lanes[group] for group in going], [sights[group] for group in going]
        pasts = [memory[:, :, group] for group in going]
        used, position = used + rows, position + 1


def _log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))

"""Steps many searches through the decoder together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tellwise.arrays import Floats, log_softmax
from tellwise.language.tagging import count_words
from tellwise.models.engine import controls
from tellwise.models.engine.backend import Backend, Tokens
from tellwise.models.engine.base import BaseModel
from tellwise.models.engine.beam_memory import BeamMemory
from tellwise.models.engine.context import Context
from tellwise.models.engine.interruption import checkpoint
from tellwise.models.engine.prompt import OPENER
from tellwise.search.beams import BeamSearch

# The base model may prefer words, but not veto those that only the adapter would use.
_LEAST_GUIDING_LOGPROB = -8.0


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
    """Advance every search to its end."""
    (opener,) = base.tokens(OPENER)
    lanes, written = list(lanes), 0
    memory = BeamMemory(backend, [lane.context for lane in lanes], [lane.views for lane in lanes])
    while lanes:
        checkpoint()
        bias = memory.bias()
        tokens = np.full(bias.shape[:2], opener, np.int64)
        features = np.zeros((*tokens.shape, controls.WIDTH), np.float32)
        positions = np.empty_like(tokens)
        for group, lane in enumerate(lanes):
            beams = lane.search.beams
            last = [beam.tokens[-1] if beam.tokens else opener for beam in beams] * lane.views
            tokens[group, : len(last)] = last
            positions[group] = lane.context.length + written
            for row, beam in enumerate(beams):
                features[group, row] = lane.controls.features(count_words(beam.text))
        step = Tokens(base.embed(tokens), positions, features, bias)
        states, remembered = backend.decode(step, memory.held)
        logits = backend.logits(states.reshape(tokens.size, -1)).reshape(*tokens.shape, -1)

        parents = []
        for group, lane in enumerate(lanes):
            count, views = len(lane.search.beams), range(lane.views)
            lane.search.advance(_logprobs(logits[group, : count * lane.views], lane.guidance))
            parents.append([view * count + it.parent for view in views for it in lane.search.beams])
        lanes = [lanes[group] for group in memory.branch(remembered, parents)]
        written += 1


def _logprobs(logits: Floats, guidance: float) -> Floats:
    if not guidance:
        return log_softmax(logits)
    adapted, plain = np.split(log_softmax(logits), 2)
    adapted += guidance * np.maximum(plain, _LEAST_GUIDING_LOGPROB)
    return log_softmax(adapted)

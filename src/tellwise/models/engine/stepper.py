"""Steps many searches through the decoder together."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

import numpy as np

from tellwise.language.tagging import count_words
from tellwise.models.engine import controls
from tellwise.models.engine.backend import Backend, Tokens
from tellwise.models.engine.base import BaseModel
from tellwise.models.engine.batches import fitted
from tellwise.models.engine.beam_memory import BeamMemory
from tellwise.models.engine.context import Context
from tellwise.models.engine.prompt import OPENER
from tellwise.models.engine.selection import Selected, Selection
from tellwise.models.interruption import checkpoint
from tellwise.models.side_by_side import side_by_side
from tellwise.search.beams import BeamSearch
from tellwise.search.shortlist import Shortlist

# On a CPU, more rows a step are hardly cheaper each, and every one holds memory.
_ROWS_AT_ONCE = 64
_FEWEST_TO_OVERLAP = 16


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
    """Advance every search to its end, in as many batches as suit the back end."""
    run = partial(fitted, backend, partial(_run_batch, base, backend))
    side_by_side(run, _batches(lanes, backend), backend.streams)


def _batches(lanes: Sequence[Lane], backend: Backend) -> list[list[Lane]]:
    """Lanes of one size together, since a step pads every lane to its widest.

    The largest come first, so that the streams end at about the same time.
    """
    by_rows = defaultdict(list)
    for lane in lanes:
        by_rows[lane.rows].append(lane)
    a_stream = sum(lane.rows for lane in lanes) / backend.streams
    batches = []
    for rows, alike in by_rows.items():
        most_lanes = max(min(_ROWS_AT_ONCE, a_stream) / rows, backend.batch_size)
        count = math.ceil(len(alike) / most_lanes)
        batches += [alike[start::count] for start in range(count)]
    return sorted(batches, key=lambda batch: -batch[0].rows * len(batch))


def _run_batch(base: BaseModel, backend: Backend, lanes: Sequence[Lane]) -> list[None]:
    """On a GPU its halves take turns, so that one's rules run during the other's step."""
    for lane in lanes:
        lane.search.restart()  # a batch that ran out of memory has left it midway
    parts = 2 if min(len(lanes), backend.batch_size) >= _FEWEST_TO_OVERLAP else 1
    for _ in zip_longest(*(_steps(base, backend, lanes[start::parts]) for start in range(parts))):
        checkpoint()
    return []


def _steps(base: BaseModel, backend: Backend, lanes: Sequence[Lane]) -> Iterator[None]:
    """Pauses each time that the back end has been given a step."""
    memory = BeamMemory(backend, [lane.context for lane in lanes], [lane.views for lane in lanes])
    while lanes:
        tokens = _last_tokens(base, lanes, memory)
        selection = _selection(lanes, tokens.positions.shape[1])
        wait, remembered = backend.step(tokens, memory.held, selection)
        yield
        shortlists, parents = _shortlists(wait(), selection), []
        for lane in lanes:
            count, views = len(lane.search.beams), range(lane.views)
            lane.search.advance_among([next(shortlists) for _ in range(count)])
            parents.append([view * count + it.parent for view in views for it in lane.search.beams])
        lanes = [lanes[group] for group in memory.branch(remembered, parents)]


def _last_tokens(base: BaseModel, lanes: Sequence[Lane], memory: BeamMemory) -> Tokens:
    (opener,), bias = base.tokens(OPENER), memory.bias()
    tokens = np.full(bias.shape[:2], opener, np.int64)
    features = np.zeros((*tokens.shape, controls.WIDTH), np.float32)
    positions = np.empty_like(tokens)
    for group, lane in enumerate(lanes):
        beams = lane.search.beams
        last = [beam.tokens[-1] if beam.tokens else opener for beam in beams] * lane.views
        tokens[group, : len(last)] = last
        positions[group] = lane.context.length + len(beams[0].tokens)
        for row, beam in enumerate(beams):
            features[group, row] = lane.controls.features(count_words(beam.text))
    return Tokens(base.embed(tokens), positions, features, bias)


def _selection(lanes: Sequence[Lane], rows_a_group: int) -> Selection:
    adapted: list[int] = []
    plain: list[int] = []
    guided: list[int] = []
    guidance, watched = [], []
    most_watched = max(len(lane.search.watched) for lane in lanes)
    for group, lane in enumerate(lanes):
        first, count, own = group * rows_a_group, len(lane.search.beams), lane.search.watched
        if lane.guidance:
            plain += range(first + count, first + 2 * count)
            guided += range(len(adapted), len(adapted) + count)
            guidance += [lane.guidance] * count
        adapted += range(first, first + count)
        watched += [own + own[:1] * (most_watched - len(own))] * count
    return Selection(
        np.array(adapted + plain, np.int64),
        np.array(guided, np.int64),
        np.array(guidance, np.float32)[:, None],
        np.array(watched, np.int64),
        max(lane.search.depth for lane in lanes),
    )


def _shortlists(selected: Selected, selection: Selection) -> Iterator[Shortlist]:
    watched = selection.watched.shape[1]
    for tokens, logprobs in zip(selected.tokens.tolist(), selected.logprobs.tolist(), strict=True):
        yield Shortlist(tokens[:-watched], dict(zip(tokens, logprobs, strict=True)))

"""What a decoder step hands back to the searches: each beam's likeliest tokens."""

from dataclasses import dataclass

import numpy as np

from tellwise.arrays import Floats, Ints, log_softmax
from tellwise.search.shortlist import likeliest

# The base model may prefer words, but not veto those that only the adapter would use.
LEAST_GUIDING_LOGPROB = -8.0


@dataclass(frozen=True)
class Selection:
    """Which rows of a step's states, counted across its groups, are beams, and what they need."""

    rows: Ints  # [beams + guided]: through the adapter, and then those that ran past it
    guided: Ints  # [guided]: the beam to which each of the latter belongs
    guidance: Floats  # [guided, 1]: how much its log-probabilities count
    watched: Ints  # [beams, any]: tokens that are wanted whatever their rank
    depth: int


@dataclass(frozen=True)
class Selected:
    """For each beam, its `depth` likeliest tokens and then the watched ones."""

    tokens: Ints
    logprobs: Floats


def select(logits: Floats, selection: Selection) -> Selected:
    """On the CPU, from the logits of the selection's `rows`."""
    logprobs, plain = np.split(log_softmax(logits), [len(selection.watched)])
    if len(plain):
        guide = selection.guidance * np.maximum(plain, LEAST_GUIDING_LOGPROB)
        logprobs[selection.guided] = log_softmax(logprobs[selection.guided] + guide)
    best = [likeliest(row, min(selection.depth, len(row))) for row in logprobs]
    tokens = np.concatenate([best, selection.watched], 1)
    return Selected(tokens, np.take_along_axis(logprobs, tokens, 1))

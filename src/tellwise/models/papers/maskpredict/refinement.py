"""Mask-predict-update (Ghazvininejad et al. 2019): write all at once, then redo the doubtful."""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from tellwise.models.papers.vocabulary import END, MASK

PASSES = (10, 15, 20, 25)
"""By length band."""

_END_DAMPING = 0.88


def end_damping(top: int) -> Tensor:
    """The log of a factor on END's probability at each position: smaller, the earlier it is."""
    return torch.arange(top, 0, -1) * math.log(_END_DAMPING)


def refine(
    predict: Callable[[Tensor], Tensor], tokens: Tensor, passes: int
) -> tuple[Tensor, Tensor]:
    """Fill the masks of [rows, positions]; return the tokens and each one's log-confidence.

    `predict` gives log-probabilities [rows, positions, words]. Tokens that were given stay.
    """
    is_given = tokens != MASK
    free = (~is_given).sum(1, keepdim=True)
    confidence = torch.zeros(tokens.shape, device=tokens.device)
    for done in range(1, passes + 1):
        if not (is_masked := tokens == MASK).any():
            break
        best, words = _without_neighbours(predict(tokens), tokens).max(-1)
        tokens, confidence = words.where(is_masked, tokens), best.where(is_masked, confidence)
        doubts = confidence.masked_fill(is_given, math.inf) - _doubled(tokens, confidence) * 1e3
        ranks = doubts.argsort(stable=True).argsort()
        tokens = tokens.masked_fill(ranks < free * (passes - done) // passes, MASK)
    return tokens, confidence


def _without_neighbours(logprobs: Tensor, tokens: Tensor) -> Tensor:
    """Words that are written apart often come out twice in a row."""
    around = functional.pad(tokens.masked_fill(tokens == END, MASK), (1, 1), value=MASK)
    return logprobs.scatter(-1, torch.stack([around[:, :-2], around[:, 2:]], -1), -math.inf)


def _doubled(tokens: Tensor, confidence: Tensor) -> Tensor:
    """Marks the less sure of each two equal neighbours."""
    same = (tokens[:, 1:] == tokens[:, :-1]) & (tokens[:, 1:] != END)
    is_first = confidence[:, :-1] < confidence[:, 1:]
    return functional.pad(same & is_first, (0, 1)) | functional.pad(same & ~is_first, (1, 0))

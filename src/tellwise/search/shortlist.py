"""The few next tokens that a search looks at, so that a GPU need not hand over all the others."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tellwise.arrays import Floats

_SAMPLED_PER_TOKEN = 32


class Shortlist(NamedTuple):
    """One beam's next tokens."""

    likeliest: list[int]
    logprobs: dict[int, float]
    """Of those, and of the tokens that the search watches whatever their rank."""

    @classmethod
    def of(cls, logprobs: Floats, depth: int, watched: Sequence[int]) -> "Shortlist":
        """From the whole vocabulary's log-probabilities."""
        best = likeliest(logprobs, min(depth, len(logprobs)))
        tokens = [*best, *watched]
        return cls(best, dict(zip(tokens, logprobs[tokens].tolist(), strict=True)))

    def pass_on(self, banned: int, substitute: int) -> None:
        """Add one watched token's probability to another's."""
        floor = min(map(self.logprobs.__getitem__, self.likeliest))
        total = float(np.logaddexp(self.logprobs[substitute], self.logprobs[banned]))
        self.logprobs[substitute] = total
        if total > floor and substitute not in self.likeliest:
            self.likeliest.append(substitute)


def likeliest(row: Floats, count: int) -> list[int]:
    """Ranks only the tokens that reach a floor, which is found cheaply on a sample of them."""
    sample = row[:: max(len(row) // (_SAMPLED_PER_TOKEN * count), 1)]
    tokens = np.flatnonzero(row >= np.sort(sample)[-count])
    best: list[int] = tokens[np.argpartition(row[tokens], -count)[-count:]].tolist()
    return best

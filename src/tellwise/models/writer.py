"""What the rest of Tellwise asks of a model: the default engine, or a published architecture."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from tellwise.arrays import Floats
from tellwise.language.lexicon import Lexicon
from tellwise.results import Caption
from tellwise.search.beams import Proposal

_Job = TypeVar("_Job", contravariant=True)


class Writer(Protocol[_Job]):
    """A job is an image as this model encoded it, with a request; `Scene.job` makes one."""

    def best(self, jobs: Sequence[_Job], lexicon: Lexicon) -> list[Caption]: ...

    def propose_many(
        self, jobs: Sequence[_Job], count: int, lexicon: Lexicon
    ) -> list[list[Proposal]]:
        """For each job, from 1 to `count` sentences. The first is the one that `best` gives."""

    def likelihood(self, job: _Job, sentences: Sequence[str]) -> list[Floats]:
        """Each token's log-probability."""

"""What models share that write by running `Attempt`s: the retry ladder, and varied candidates."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import ClassVar, Generic

from tellwise.errors import ModelError
from tellwise.language.lexicon import Lexicon
from tellwise.language.score import distance_from_level
from tellwise.models.protocol import Encoded, Job, Model, Start
from tellwise.search.attempts import Attempt, variations
from tellwise.search.beams import BeamSearch, Proposal, Vocabulary
from tellwise.search.ladder import best_first, climb, distinct
from tellwise.search.limits import check, substitutes


@dataclass(frozen=True)
class Try(Generic[Start]):
    """One attempt at one job."""

    job: Job[Start]
    attempt: Attempt
    nearest: Proposal | None = None
    """The best sentence of the earlier attempts, with what it missed."""
    rung: int = 0
    """How many attempts came before it."""


class SearchingModel(Model[Encoded, Start]):
    """A model that needs only `encode` and `search`."""

    why_silent: ClassVar[str] = "it may be damaged"

    @abstractmethod
    def search(self, tries: Sequence[Try[Start]], lexicon: Lexicon) -> list[list[Proposal]]:
        """The sentences that each try finds, which may be none."""

    def ladder(self, job: Job[Start]) -> list[Attempt]:
        """What to try, in order, until a sentence meets the limits."""
        return job.attempts

    def propose(self, jobs: Sequence[Job[Start]], lexicon: Lexicon) -> list[list[Proposal]]:
        found = climb(
            list(map(self.ladder, jobs)),
            lambda rungs: self.search(
                [Try(jobs[at.ladder], attempt, at.nearest, at.rung) for at, attempt in rungs],
                lexicon,
            ),
        )
        if not all(found):
            raise ModelError(f"the model wrote no sentence; {self.why_silent}")
        return found

    def search_once(self, jobs: Sequence[Job[Start]], lexicon: Lexicon) -> list[list[Proposal]]:
        tries = [Try(job, replace(job.attempts[0], enough=2)) for job in jobs]
        return list(map(best_first, self.search(tries, lexicon)))

    def propose_many(
        self, jobs: Sequence[Job[Start]], count: int, lexicon: Lexicon
    ) -> list[list[Proposal]]:
        """Those that meet the limits, or else only the nearest."""
        found = self.propose(jobs, lexicon)
        varied = [variations(job.request, job.attempts[0], count) for job in jobs]
        tries = [Try(job, each) for job, some in zip(jobs, varied, strict=True) for each in some]
        searched = iter(self.search(tries, lexicon))
        pools = []
        for job, own, some in zip(jobs, found, varied, strict=True):
            by_search = [best_first(next(searched)) for _ in some]
            shares = [it[: attempt.enough] for it, attempt in zip(by_search, some, strict=True)]
            pool = distinct(chain(own[:1], *reversed(shares), own, *by_search))
            if 0 < len(pool) < count:
                wide = replace(job.attempts[1], width=count, enough=count + len(pool))
                (more,) = self.search([Try(job, wide)], lexicon)
                pool = distinct(pool + best_first(more))
            pools.append(pool[:count] or own[:1])
        return pools


def beam_search(
    vocabulary: Vocabulary,
    job: Job,
    attempt: Attempt,
    lexicon: Lexicon,
    aliases: Mapping[int, int] | None = None,
) -> BeamSearch:
    """For a model that gives next tokens' probabilities. An alias counts as another token."""

    def off_level(text: str) -> float:
        return attempt.pull * distance_from_level(text, job.request.level or 0, lexicon)

    spelled = (
        (vocabulary.tokens(f" {word}"), vocabulary.tokens(f" {substitute}"))
        for word, substitute in substitutes(job.request).items()
    )
    inherited = {word[0]: other[0] for word, other in spelled if len(word) == len(other) == 1}
    return BeamSearch(
        vocabulary,
        attempt.rules,
        attempt.width,
        partial(check, request=job.request, frame=job.frame, lexicon=lexicon),
        {**inherited, **(aliases or {})},
        job.mentions,
        attempt.enough,
        off_level if attempt.pull else None,
    )

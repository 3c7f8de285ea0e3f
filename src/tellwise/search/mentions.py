"""Steers a search toward naming some things, and away from inventing or repeating others."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from tellwise.metrics.objects import named_objects, names_of
from tellwise.search.bans import words_pattern
from tellwise.search.limits import number_forms

# A name that takes several tokens earns its worth from this many letters on, or it would be pruned.
_FEWEST_LETTERS = 2
_COST_OF_EXCESS = 8.0


@dataclass(frozen=True)
class Wanted:
    names: frozenset[str]
    worth: float
    """What naming it adds to a sentence's log-probability."""

    @classmethod
    def of(cls, label: str, worth: float) -> "Wanted":
        return cls(names_of(label) or frozenset(number_forms(label)), worth)

    def is_in(self, text: str) -> bool:
        pattern = words_pattern(self.names)
        return bool(pattern and pattern.search(text))

    def is_begun_in(self, text: str) -> bool:
        words = re.findall(r"[^\W_]+|[,.]", text[-30:].lower())
        return any(" ".join(words[-count:]) in self._beginnings for count in (1, 2))

    @cached_property
    def _beginnings(self) -> frozenset[str]:
        ends = ((name, end) for name in self.names for end in range(_FEWEST_LETTERS, len(name)))
        return frozenset(name[:end] for name, end in ends) - {"an", "at", "be", "to", "on", "in"}


@dataclass(frozen=True)
class Mentions:
    wanted: tuple[Wanted, ...]
    allowance: Mapping[str, int] | None = None
    """How often each of COCO's classes may be named; those left out, never. None sets no limit."""

    def missing(self, text: str) -> list[Wanted]:
        return [each for each in self.wanted if not each.is_in(text)]

    def worth(self, text: str) -> float:
        missing = self.missing(text)
        named = sum(each.worth for each in self.wanted if each not in missing)
        begun = max((each.worth for each in missing if each.is_begun_in(text)), default=0.0)
        return named + begun - _COST_OF_EXCESS * self.excess(text)

    def excess(self, text: str) -> int:
        if self.allowance is None:
            return 0
        return (Counter(named_objects(text)) - Counter(self.allowance)).total()

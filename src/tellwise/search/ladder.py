"""The retry ladder that every model climbs: a cheap try first, dearer ones after a miss."""

from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple, Protocol, TypeVar

from tellwise.search.beams import Proposal


class Rung(Protocol):
    @property
    def relaxed(self) -> bool:
        """It gives up some limits, so it is of use only while there is no sentence at all."""


_Rung = TypeVar("_Rung", bound=Rung)


class Place(NamedTuple):
    """How far one ladder has got."""

    ladder: int
    rung: int
    nearest: Proposal | None
    """The best of its sentences so far, which missed a limit."""


def climb(
    ladders: Sequence[Sequence[_Rung]],
    search: Callable[[list[tuple[Place, _Rung]]], Sequence[Sequence[Proposal]]],
) -> list[list[Proposal]]:
    """Each ladder's sentences, best first. `search` gets a rung of all the open ones at once."""
    found: list[list[Proposal]] = [[] for _ in ladders]
    for height, rungs in enumerate(zip_longest(*ladders)):
        wanted = [
            (Place(at, height, own[0] if own else None), rung)
            for at, (rung, own) in enumerate(zip(rungs, found, strict=True))
            if rung and (not own or (own[0].checked.shortfall and not rung.relaxed))
        ]
        for (place, _), more in zip(wanted, search(wanted) if wanted else (), strict=True):
            found[place.ladder] = best_first([*found[place.ladder], *more])
    return found


def best_first(proposals: Iterable[Proposal]) -> list[Proposal]:
    """Those that meet the limits, by their score, and then the nearest."""
    return sorted(proposals, key=lambda each: (each.checked.shortfall, -each.score))


def distinct(proposals: Iterable[Proposal]) -> list[Proposal]:
    """Of those that meet the limits, the first of each wording."""
    kept: dict[str, Proposal] = {}
    for each in proposals:
        if not each.checked.shortfall:
            kept.setdefault(each.sentence.lower().replace(",", ""), each)
    return list(kept.values())

"""The rankers, behind one interface."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Protocol, runtime_checkable

from tellwise.errors import RequestError
from tellwise.ranking.evidence import DIGITS, candidates_of
from tellwise.ranking.pool import Pool
from tellwise.ranking.variety import varied
from tellwise.results import Candidate, Caption

MATCH, DETECTIONS = frozenset({"match"}), frozenset({"detections"})


@runtime_checkable
class Ranker(Protocol):
    @property
    def needs(self) -> frozenset[str]:
        """Which of "match" and "detections" a pool must hold, so that no other model is loaded."""

    def scores(self, candidates: Sequence[Candidate]) -> list[float]:
        """One for each of an image's candidates; higher is better."""


@dataclass(frozen=True)
class ByFigure:
    """Goes by one figure of the evidence."""

    name: str
    needs: frozenset[str] = frozenset()
    sign: int = 1

    def scores(self, candidates: Sequence[Candidate]) -> list[float]:
        return [self.sign * figure(candidate, self.name) for candidate in candidates]


RANKERS = {
    ranker.name: ranker
    for ranker in (
        ByFigure("likelihood"),
        ByFigure("bow", DETECTIONS, sign=-1),
        ByFigure("tfidf", DETECTIONS, sign=-1),
        ByFigure("match", MATCH),
        ByFigure("learned", MATCH | DETECTIONS),
    )
}


def figure(candidate: Candidate, name: str) -> float:
    if name not in candidate.evidence:
        raise RequestError(f'these candidates have no {name} figure; ask with rank="learned"')
    return candidate.evidence[name]


def open_ranker(choice: str | Ranker) -> Ranker:
    ranker = RANKERS.get(choice.strip().lower()) if isinstance(choice, str) else choice
    if not isinstance(ranker, Ranker) or isinstance(ranker, type):
        *others, last = RANKERS
        raise RequestError(f"unknown ranker {choice!r}; use {', '.join(others)} or {last}")
    return ranker


def rank(pool: Pool, ranker: Ranker, count: int) -> Caption:
    """The pool's best caption, with the best `count` as its candidates."""
    return best_of(varied(candidates_of(pool)), ranker, count)


def best_of(candidates: Sequence[Candidate], ranker: Ranker, count: int) -> Caption:
    """Those that miss fewer limits come first whatever their scores; ties keep their order."""
    scored = [
        replace(candidate, score=round(float(score), DIGITS))
        for candidate, score in zip(candidates, ranker.scores(candidates), strict=True)
    ]
    scored.sort(key=lambda it: (not it.met, len(it.unmet), -it.score))
    best = Caption(**{field.name: getattr(scored[0], field.name) for field in fields(Caption)})
    return replace(best, candidates=tuple(scored[:count]))

"""From requests about images to their captions: written, checked and, if asked, ranked."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from tellwise.blank import blank_caption
from tellwise.boxes import Box
from tellwise.claims.rewriting import best_captions
from tellwise.dense.focus import focused_job
from tellwise.language.lexicon import Lexicon
from tellwise.ranking.gather import POOL_SIZE, gather
from tellwise.ranking.pool import Entry, Pool
from tellwise.ranking.rankers import open_ranker, rank
from tellwise.request import Effort, Request, candidate_count
from tellwise.results import Caption
from tellwise.scene import Scene


class Wish(NamedTuple):
    """One caption to write."""

    scene: Scene
    request: Request
    focus: Sequence[Box] = ()


class Chooser:
    """Writes many captions together. Wrong choices are refused as it is made, before any work."""

    def __init__(
        self,
        lexicon: Lexicon,
        effort: Effort = Effort.NORMAL,
        candidates: int | None = None,
        ranked_by: Any = None,
    ) -> None:
        self._lexicon = lexicon
        self._count = 1 if candidates is None else candidate_count(candidates)
        self._shows_candidates = candidates is not None or ranked_by is not None
        self._ranker = None
        if self._shows_candidates or effort is Effort.CAREFUL:
            self._ranker = open_ranker("learned" if ranked_by is None else ranked_by)

    def __call__(self, wishes: Sequence[Wish]) -> list[Caption]:
        jobs = [(each.scene, self._job(each)) for each in wishes if not each.scene.is_blank]
        written = iter(self._written(jobs) if jobs else ())
        captions = [self._blank(it) if it.scene.is_blank else next(written) for it in wishes]
        return [it if self._shows_candidates else replace(it, candidates=()) for it in captions]

    def _job(self, wish: Wish) -> Any:
        if not wish.focus:
            return wish.scene.job(wish.request)
        return focused_job(wish.scene, wish.focus, wish.request, self._lexicon)

    def _written(self, jobs: Sequence[tuple[Scene, Any]]) -> list[Caption]:
        if not self._ranker:
            return best_captions(jobs, self._lexicon)
        pools = gather(jobs, max(self._count, POOL_SIZE), self._ranker.needs, self._lexicon)
        return [rank(pool, self._ranker, self._count) for pool in pools]

    def _blank(self, wish: Wish) -> Caption:
        caption = blank_caption(wish.scene.picture, wish.request, self._lexicon)
        pool = Pool((Entry(caption, 0.0, 1, 0.0),), ())
        return rank(pool, self._ranker, 1) if self._ranker else caption

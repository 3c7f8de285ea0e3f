"""From requests about images to their captions: written, checked and, if asked, ranked."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from tellwise.blank import blank_caption
from tellwise.boxes import Box
from tellwise.briefing import briefed_job
from tellwise.claims.rewriting import best_captions
from tellwise.contents import with_contents
from tellwise.dense.focus import focused_job
from tellwise.details.lora import lora_caption, with_medium_named
from tellwise.details.paragraph import opening_request, paragraph, require_prompts
from tellwise.errors import RequestError
from tellwise.language.lexicon import Lexicon
from tellwise.models.protocol import Ability, Job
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
    named: str = ""
    """What opens a message about its picture."""


def _blank(wish: Wish, lexicon: Lexicon) -> Caption | None:
    return blank_caption(wish.scene.picture, wish.request, lexicon) if wish.scene.is_blank else None


def _focused(wish: Wish, lexicon: Lexicon) -> Job | None:
    return focused_job(wish.scene, wish.focus, wish.request, lexicon) if wish.focus else None


def _lora(wish: Wish, lexicon: Lexicon) -> Caption | None:
    if wish.request.preset != "lora":
        return None
    if wish.focus:
        raise RequestError("the lora preset cannot focus on a box; name a subject instead")
    return lora_caption(wish.scene, wish.request, lexicon)


def _paragraph(wish: Wish, lexicon: Lexicon) -> Caption | None:
    """Its first sentence is the picture's caption, by whichever of the other routes."""
    if not wish.request.is_paragraph():
        return None
    require_prompts(wish.scene, "a paragraph")
    (opening,) = Chooser(lexicon)([wish._replace(request=opening_request(wish.request))])
    return paragraph(wish.scene, opening, wish.request, lexicon)


def _artwork(wish: Wish, lexicon: Lexicon) -> Job | None:
    """A training set says what is no photo, or a model would learn to call it one."""
    if wish.request.preset != "training-set" or not wish.scene.models.can(Ability.ADAPTERS):
        return None
    request = with_medium_named(wish.scene, wish.request)
    return None if request is wish.request else wish.scene.job(request)


def _briefed(wish: Wish, _: Lexicon) -> Job | None:
    return briefed_job(wish.scene, wish.request)


ROUTES: tuple[Callable[[Wish, Lexicon], Job | Caption | None], ...] = (
    _blank,
    _lora,
    _paragraph,
    _focused,
    _artwork,
    _briefed,
)
"""The wishes that need more than a plain caption. The first route that answers takes the wish.

A `Job` is then written, checked and ranked together with the others. A `Caption` is final.
"""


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
        routed = [(each.scene, self._routed(each)) for each in wishes]
        jobs = [(scene, job) for scene, job in routed if isinstance(job, Job)]
        written = iter(self._written(jobs) if jobs else ())
        captions = [next(written) if isinstance(it, Job) else self._alone(it) for _, it in routed]
        captions = [with_contents(it, *wish[:2]) for it, wish in zip(captions, wishes, strict=True)]
        return [it if self._shows_candidates else replace(it, candidates=()) for it in captions]

    def _routed(self, wish: Wish) -> Job | Caption:
        for route in ROUTES:
            if taken := route(wish, self._lexicon):
                return taken
        return wish.scene.job(wish.request, quick=wish.request.effort is Effort.QUICK)

    def _written(self, jobs: Sequence[tuple[Scene, Job]]) -> list[Caption]:
        if not self._ranker:
            return best_captions(jobs, self._lexicon)
        pools = gather(jobs, max(self._count, POOL_SIZE), self._ranker.needs, self._lexicon)
        return [rank(pool, self._ranker, self._count) for pool in pools]

    def _alone(self, caption: Caption) -> Caption:
        """A route's own caption is its only candidate."""
        pool = Pool((Entry(caption, 0.0, 1, 0.0),), ())
        return rank(pool, self._ranker, 1) if self._ranker else caption

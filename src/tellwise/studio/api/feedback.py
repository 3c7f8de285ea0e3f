"""The routes that teach the collection's ranker."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Body, Path

from tellwise.ranking.feedback import Feedback
from tellwise.ranking.rankers import best_of
from tellwise.ranking.taste import Taste
from tellwise.results import Caption
from tellwise.studio.api import Here
from tellwise.studio.api.bodies import Rewrite, Verdict
from tellwise.studio.records import Lesson, TasteRecord

router = APIRouter(tags=["taste"])


@router.get("/taste")
def taste(here: Here) -> TasteRecord:
    """What the ranker has learned."""
    lessons, leanings = here.teacher.summary()
    return TasteRecord(lessons=lessons, **asdict(leanings))


@router.post("/feedback")
def feedback(body: Annotated[Verdict | Rewrite, Body(discriminator="kind")], here: Here) -> Lesson:
    """Teach the ranker, which `tellwise batch` then uses too. No caption is changed."""
    photo = None if body.photo is None else here.collection.get(body.photo).id
    number = here.teacher.learn(_event_of(body), photo)
    given = body.candidates if isinstance(body, Verdict) else ()
    ranked = best_of(given, here.teacher, len(given)).candidates if given else ()
    return Lesson(id=number, taste=taste(here), candidates=ranked)


@router.delete("/feedback/{lesson}")
def forget(lesson: Annotated[int, Path(gt=0, lt=2**53)], here: Here) -> TasteRecord:
    """Leave the ranker as if it had never had this lesson."""
    here.teacher.forget(lesson)
    return taste(here)


def _event_of(body: Verdict | Rewrite) -> Feedback:
    scratch = Taste()
    if isinstance(body, Verdict):
        judge = scratch.pick if body.kind == "pick" else scratch.reject
        return judge(Caption("", 0, 0.0, 0, True, candidates=body.candidates), body.choice)
    # A taste measures both texts itself.
    before, after = (Caption(text, 0, 0.0, 0, True) for text in (body.before, body.after))
    return scratch.edit(before, body.after) if body.kind == "edit" else scratch.focus(before, after)

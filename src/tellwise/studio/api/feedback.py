"""The routes that teach the collection's ranker."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Body, Path, Query

from tellwise.collection.store import lessons
from tellwise.collection.store.database import storable
from tellwise.ranking.rankers import best_of
from tellwise.results import Candidate
from tellwise.studio.api import Here
from tellwise.studio.api.bodies import Rewrite, Unranked, Verdict
from tellwise.studio.records import Lesson, LessonRecord, TasteRecord

router = APIRouter(tags=["taste"])


@router.get("/taste")
def taste(here: Here) -> TasteRecord:
    """What the ranker has learned."""
    count, leanings = here.taste.summary()
    return TasteRecord(lessons=count, **asdict(leanings))


@router.post("/feedback")
def feedback(body: Annotated[Verdict | Rewrite, Body(discriminator="kind")], here: Here) -> Lesson:
    """Teach the ranker, which `tellwise batch` then uses too. No caption is changed."""
    photo = None if body.photo is None else here.collection.get(body.photo).id
    if isinstance(body, Verdict):
        given, event = body.candidates, lessons.verdict(body.kind, body.candidates, body.choice)
    else:
        given, event = (), lessons.rewrite(body.kind, body.before, body.after)
    number = lessons.keep(here.collection, event, photo)
    here.taste.expire()
    ranked = best_of(given, here.taste, len(given)).candidates if given else ()
    return Lesson(id=number, taste=taste(here), candidates=ranked)


@router.delete("/feedback/{lesson}")
def forget(lesson: Annotated[int, Path(gt=0, lt=2**53)], here: Here) -> TasteRecord:
    """Leave the ranker as if it had never had this lesson."""
    lessons.forget(here.collection, lesson)
    return taste(here)


@router.get("/feedback")
def taught(
    here: Here,
    offset: Annotated[int, Query(ge=0, lt=2**53)] = 0,
    limit: Annotated[int, Query(gt=0, le=1000)] = 100,
) -> list[LessonRecord]:
    """The lessons that count, the latest first."""
    return [
        LessonRecord(
            id=number,
            kind=event.kind,
            photo=photo,
            path=path and storable(path),
            text=storable(event.text),
        )
        for number, photo, path, event in lessons.latest(here.collection, offset, limit)
    ]


@router.delete("/feedback")
def forget_all(here: Here) -> TasteRecord:
    """Leave the ranker as it was before any lesson. No caption is changed."""
    lessons.forget_all(here.collection)
    return taste(here)


@router.post("/ranking")
def ranking(body: Unranked, here: Here) -> tuple[Candidate, ...]:
    """The candidates in the order of today's taste. No model is run."""
    return best_of(body.candidates, here.taste, len(body.candidates)).candidates

"""The routes for a photo's steps: taking one, undoing it, redoing it, and the texts they left."""

from typing import Annotated, assert_never

from fastapi import APIRouter, Body

from tellwise.collection.review import actions, steering
from tellwise.collection.store import edits, history
from tellwise.collection.store.photo import Photo
from tellwise.studio.api import Here
from tellwise.studio.api.bodies import Revision
from tellwise.studio.api.step_bodies import (
    AnyStep,
    Approval,
    Decorative,
    Judgement,
    Shelved,
    Steer,
    Take,
    Typing,
)
from tellwise.studio.records import EarlierText, PhotoRecord, Stepped
from tellwise.studio.workspace import Workspace

router = APIRouter(tags=["photos"])


@router.post("/photos/{photo}/steps")
def step(photo: int, body: Annotated[AnyStep, Body(discriminator="kind")], here: Here) -> Stepped:
    """One action of a person's, stored together with what it teaches."""
    seen = edits.as_seen(here.collection, photo, body.revision)
    result = _carry_out(here, seen, body)
    return Stepped(photo=here.changed(result or seen), needs_caption=result is None)


@router.post("/photos/{photo}/undo")
def undo(photo: int, body: Revision, here: Here) -> PhotoRecord:
    """Reverse the last step, with its lesson."""
    return here.changed(edits.undo(here.collection, photo, body.revision))


@router.post("/photos/{photo}/redo")
def redo(photo: int, body: Revision, here: Here) -> PhotoRecord:
    """Repeat the step that was undone last, with its lesson."""
    return here.changed(edits.redo(here.collection, photo, body.revision))


@router.get("/photos/{photo}/history")
def earlier_texts(photo: int, here: Here) -> list[EarlierText]:
    """Every other text that it has had, undone or not, the latest first."""
    texts = history.earlier_texts(here.collection, here.collection.get(photo).id)
    return [EarlierText(**each._asdict()) for each in texts]


@router.post("/photos/{photo}/history", status_code=201)
def shelve(photo: int, body: Shelved, here: Here) -> PhotoRecord:
    """Keep a text among the earlier ones, as when it has lost to another. Nothing else changes."""
    known = here.collection.get(photo)
    texts = (text and edits.checked(text) for text in (body.caption, body.description))
    edits.shelve(here.collection, known, *texts)
    return here.record(known)


def _carry_out(here: Workspace, photo: Photo, body: AnyStep) -> Photo | None:
    collection = here.collection
    match body:
        case Typing():
            return actions.type_text(collection, photo, body.spell, body.caption, body.description)
        case Take():
            return actions.take(collection, photo, body.caption, body.description)
        case Approval():
            return actions.approve(collection, photo, body.approved)
        case Decorative():
            return actions.mark_decorative(collection, photo, body.decorative)
        case Judgement(kind="pick"):
            return actions.pick(collection, photo, body.candidates, body.choice)
        case Judgement():
            settings = here.job(body.asked.choices()).settings
            return actions.reject(collection, photo, body.candidates, body.choice, settings)
        case Steer():
            settings = here.job(body.asked.choices()).settings
            controls = body.steering.model_dump(mode="json"), body.before.model_dump(mode="json")
            turn = steering.Turn(*controls, settings, body.spell)
            return steering.steer(
                collection, photo, turn, body.result, chosen=body.chosen, keep_text=body.keep_text
            )
        case _:
            assert_never(body)

"""A turn of the dials or a change of the boxes, stored as one step with the caption it gave."""

import json
from dataclasses import dataclass
from typing import Any

from tellwise.collection.store import edits, history, lessons
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.photo import Photo
from tellwise.results import Caption

_NO_PART_IN_THE_POOL = {"tellwise", "candidates", "rank"}


@dataclass(frozen=True)
class Turn:
    steering: dict[str, Any]
    """How the controls stand now: their `style` and their `boxes`."""
    before: dict[str, Any]
    """How they stood, which Undo returns to if the photo was never steered."""
    settings: dict[str, Any]
    """What that asks of the model."""
    spell: str | None = None
    """Shared by the turns of one drag."""


def steer(
    collection: Collection,
    photo: Photo,
    turn: Turn,
    result: Caption | None = None,
    *,
    chosen: bool = False,
    keep_text: bool = False,
) -> Photo | None:
    """None, with nothing stored, if it takes a caption from the model and `result` is none.

    A person's text stays, unless they have `chosen` the result in its place.
    """
    state: dict[str, Any] | None = {}
    if result and chosen and photo.protected:
        state = edits.edited(photo, result.caption, None)
    elif not (photo.protected or keep_text):
        state = (
            edits.drafted(collection, result, turn.settings)
            if result
            else _earlier_draft(collection, photo, turn)
        )
    if state is None:
        return None
    state["steering"] = json.dumps(turn.steering)
    name = turn.spell and f"spell {turn.spell}"
    with edits.for_its_present_file(collection, photo):
        edits.note_first_steering(collection, photo.id, json.dumps(turn.before))
        changed = edits.change(
            collection, photo.id, photo.revision, "steer", state, name=name, amend=bool(name)
        )
        if changed.caption != photo.caption:
            lessons.attach(collection, photo.id, None, lessons.OF_THE_TEXT)
        return changed


def same_pool(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Whether two settings ask the same of a model, however its answers are ranked."""
    return all(one.get(name) == other.get(name) for name in {*one, *other} - _NO_PART_IN_THE_POOL)


def _earlier_draft(collection: Collection, photo: Photo, turn: Turn) -> dict[str, Any] | None:
    """The draft that the controls return to. It may have been ranked, unlike a new one."""
    style = turn.steering["style"]
    only_boxes = (json.loads(photo.steering) if photo.steering else turn.before)["style"] == style
    for step in [] if photo.changed else history.standing(collection, photo.id):
        if step.reason in ("model", "overwrite", "picture") or not step.before["steering"]:
            break
        then, writer = json.loads(step.before["steering"]), step.before["writer"]
        only_boxes &= then["style"] == style
        if not writer or step.before["caption"] in photo.rejected:
            continue
        is_same = only_boxes and then["boxes"] == turn.steering["boxes"]
        if is_same or same_pool(collection.settings_of(writer), turn.settings):
            return step.parts(*history.TEXT)
    return None

"""What a person does to a photo. Each action is one step, stored together with its lesson.

Each takes the photo as the person saw it, and raises StaleEditError if it has changed since.
"""

import json
from collections.abc import Sequence
from typing import Any

from tellwise.collection.store import edits, history, lessons
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.lessons import OF_THE_TEXT
from tellwise.collection.store.photo import Photo
from tellwise.errors import RequestError
from tellwise.ranking.feedback import Feedback, Kind
from tellwise.results import Candidate


def type_text(
    collection: Collection, photo: Photo, spell: str, caption: str | None, description: str | None
) -> Photo:
    """The keystrokes of one spell are one step. Emptying the caption gives the spell up."""
    name = f"spell {spell}"
    step = history.under_way(collection, photo.id, "type", name)
    old = step.before if step else {"caption": photo.caption, "description": photo.description}
    is_emptied = caption is not None and not caption.strip()
    state = edits.edited(photo, caption, description)
    new = {"caption": photo.caption, "description": photo.description} | state
    if is_emptied or all((new[it] or "") == (old[it] or "") for it in ("caption", "description")):
        if not step:
            return photo
        with collection.db.transaction():
            result = edits.withdraw(collection, photo, step)
            # Unless it is only what the backspace key left of the old one.
            if is_emptied and (photo.caption or "") not in (old["caption"] or ""):
                edits.shelve(collection, result, photo.caption, photo.description)
            return result
    lesson = _rewrite("edit", old["caption"], caption)
    with edits.for_its_present_file(collection, photo):
        result = edits.change(
            collection, photo.id, photo.revision, "type", state, name=name, amend=True
        )
        lessons.attach(collection, photo.id, lesson)
        return result


def take(
    collection: Collection, photo: Photo, caption: str | None, description: str | None
) -> Photo:
    """Put a whole text in place of the photo's."""
    ends = OF_THE_TEXT if caption and caption != photo.caption else ()
    return _act(collection, photo, "edit", edits.edited(photo, caption, description), ends=ends)


def approve(collection: Collection, photo: Photo, approved: bool) -> Photo:
    """Approving a caption that a box steered teaches what the person looks for."""
    state, lesson = edits.edited(photo, None, None, approved), None
    if approved and _has_focus(photo.steering):
        states = (step.before for step in history.standing(collection, photo.id))
        unfocused = next((it["caption"] for it in states if not _has_focus(it["steering"])), None)
        lesson = _rewrite("region", unfocused, photo.caption)
    return _act(collection, photo, "approve", state, lesson, ends=("region",))


def mark_decorative(collection: Collection, photo: Photo, decorative: bool) -> Photo:
    """A photo that is no longer decorative gets back the caption that it had, and its author."""
    if decorative == photo.decorative:
        return photo
    if decorative:
        state = edits.edited(photo, "", None)
    elif step := history.before_decorative(collection, photo.id):
        is_whole = step.before["description"] == photo.description
        state = step.parts(*history.TEXT) if is_whole else step.parts("caption")
    else:
        state = {"caption": None, "description": None, "approved": False}
    return _act(collection, photo, "decorative", state)


def pick(
    collection: Collection, photo: Photo, candidates: Sequence[Candidate], choice: int
) -> Photo:
    """The candidate becomes the person's own, even if it was the draft already."""
    lesson = lessons.verdict("pick", candidates, choice)
    last = history.to_undo(collection, photo.id)
    if lesson.text == photo.caption and last and last.reason == "pick":
        return photo
    state = {"caption": _sentence(lesson.text), **edits.BY_PERSON}
    return _act(collection, photo, "pick", state, lesson, ends=OF_THE_TEXT)


def reject(
    collection: Collection,
    photo: Photo,
    candidates: Sequence[Candidate],
    choice: int,
    settings: dict[str, Any],
) -> Photo:
    """If it is the caption, the first of the other candidates takes its place, as a draft."""
    lesson = lessons.verdict("reject", candidates, choice)
    if lesson.text in photo.rejected:
        return photo
    rejected = (*photo.rejected, lesson.text)
    state: dict[str, Any] = {"rejected": json.dumps(rejected)}
    if lesson.text != photo.caption:
        return _act(collection, photo, "reject", state, lesson)
    if not (heir := next((each for each in candidates if each.caption not in rejected), None)):
        raise RequestError("no other candidate could take the caption's place")
    _sentence(heir.caption)
    state |= edits.drafted(collection, heir, settings) | {"description": photo.description}
    if photo.description and photo.edited:  # A draft's description would give way to the dials.
        state |= edits.BY_PERSON
    return _act(collection, photo, "reject", state, lesson, ends=OF_THE_TEXT)


def _act(
    collection: Collection,
    photo: Photo,
    reason: str,
    state: dict[str, Any],
    lesson: Feedback | None = None,
    ends: Sequence[Kind] = (),
) -> Photo:
    with edits.for_its_present_file(collection, photo):
        result = edits.change(collection, photo.id, photo.revision, reason, state)
        lessons.attach(collection, photo.id, lesson, ends)
        return result


def _rewrite(kind: Kind, before: str | None, after: str | None) -> Feedback | None:
    old, new = (" ".join((text or "").split()) for text in (before, after))
    return lessons.rewrite(kind, old, new) if old and new and old != new else None


def _sentence(text: str) -> str:
    if not edits.checked(text).strip():
        raise RequestError("a candidate must hold some text")
    return text


def _has_focus(steering: str | None) -> bool:
    boxes = json.loads(steering)["boxes"] if steering else []
    return any(each["kind"] == "focus" for each in boxes)

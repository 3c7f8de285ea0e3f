"""Every change of a photo's text. Each names the revision that it saw, and is one stored step."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from tellwise.collection.store import history
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.database import CollectionError, storable
from tellwise.collection.store.doubt import doubt_of
from tellwise.collection.store.history import COLUMNS, Step
from tellwise.collection.store.photo import Photo, file_digest, searchable
from tellwise.errors import RequestError
from tellwise.request import MOST_WORDS, word_range
from tellwise.results import Caption, Description

LONGEST_TEXT = 10_000
BY_PERSON = {"writer": None, "unmet": "", "doubt": 0, "imported": False}


class StaleEditError(CollectionError):
    """The text changed after the revision that an edit was based on."""

    def __init__(self, current: Photo) -> None:
        super().__init__(f"the text of {current.path} was changed elsewhere in the meantime")
        self.current = current


def as_seen(collection: Collection, photo: int, revision: int) -> Photo:
    """The photo, if it is still at that revision."""
    if (found := collection.get(photo)).revision != revision:
        raise StaleEditError(found)
    return found


def edit(
    collection: Collection,
    photo: int,
    revision: int,
    *,
    caption: str | None = None,
    description: str | None = None,
    approved: bool | None = None,
    amend: bool = False,
) -> Photo:
    """A person's change; None leaves a part as it is, and an empty caption means decorative.

    amend: if the last change was an edit too, undo the two as one, as for text being typed.
    """
    before = collection.get(photo)
    state = edited(before, caption, description, approved)
    with for_its_present_file(collection, before):
        return change(collection, photo, revision, "edit", state, amend=amend)


def edited(
    photo: Photo, caption: str | None, description: str | None, approved: bool | None = None
) -> dict[str, Any]:
    """What a person's change does to the photo's state."""
    given = {"caption": caption, "description": description}
    state: dict[str, Any] = {name: checked(t) for name, t in given.items() if t is not None}
    if photo.caption is None and caption is None and (state or approved):
        raise RequestError(f"{photo.path} has no caption yet")
    if any(text != getattr(photo, name) for name, text in state.items()):
        state |= BY_PERSON
    return state if approved is None else state | {"approved": approved}


def adopt(collection: Collection, photo: Photo, caption: str, reason: str = "file") -> Photo:
    """Take in a caption that a person wrote outside Tellwise."""
    state = {"caption": caption, "approved": False, **BY_PERSON, "imported": True}
    return change(collection, photo.id, photo.revision, reason, state)


def shelve(
    collection: Collection, photo: Photo, caption: str | None, description: str | None = None
) -> None:
    """Keep a person's text that lost to another among the photo's earlier ones."""
    collection.db.rows(
        "INSERT INTO history (photo, revision, reason, undone, caption, description, approved,"
        " unmet, doubt) VALUES (?, ?, 'shelved', TRUE, ?, ?, FALSE, '', 0)",
        *(photo.id, photo.revision, caption, description),
    )


def save_result(
    collection: Collection,
    photo: Photo,
    result: Caption,
    settings: dict[str, Any],
    *,
    doubt: float | None = None,
) -> Photo:
    """Keep what a model wrote, unless the text has changed since `photo` was read."""
    candidates = [asdict(each) for each in result.candidates]
    for record in candidates:
        del record["candidates"], record["kind"], record["printed"]
    with for_its_present_file(collection, photo):
        state = drafted(collection, result, settings)
        state |= {} if doubt is None else {"doubt": doubt}
        state |= {} if photo.caption is None else {"steering": None}
        collection.db.rows("UPDATE photos SET error = NULL WHERE id = ?", photo.id)
        # Other settings may ban other words.
        sql = "UPDATE photos SET tags = NULL WHERE id = ? AND writer IS NOT ?"
        collection.db.rows(sql, photo.id, state["writer"])
        pool = photo.id, json.dumps(candidates), state["writer"]
        collection.db.rows("REPLACE INTO candidates VALUES (?, ?, ?)", *pool)
        reason = "overwrite" if photo.protected else "model"
        return change(collection, photo.id, photo.revision, reason, state)


def drafted(collection: Collection, result: Caption, settings: dict[str, Any]) -> dict[str, Any]:
    """What a model's caption does to the photo's state."""
    writer = json.dumps(settings, sort_keys=True)
    collection.db.rows("INSERT OR IGNORE INTO writers (settings) VALUES (?)", writer)
    return {
        "caption": result.caption,
        "description": _paragraph(result, settings),
        "writer": collection.db.value("SELECT id FROM writers WHERE settings = ?", writer),
        "approved": False,
        "unmet": "\n".join(result.unmet),
        "doubt": doubt_of(result),
        "imported": False,
    }


def note_first_steering(collection: Collection, photo: int, steering: str) -> None:
    """How the controls stood, for Undo to return to, if the photo was never steered."""
    sql = "UPDATE photos SET steering = coalesce(steering, ?) WHERE id = ?"
    collection.db.rows(sql, steering, photo)


def raise_doubt(collection: Collection, photo: int, draft: str, doubt: float) -> None:
    """If that is still the photo's draft. It is no step, since the text stays."""
    collection.db.rows(
        "UPDATE photos SET doubt = ?1"
        " WHERE id = ?2 AND caption = ?3 AND writer IS NOT NULL AND doubt < ?1",
        *(doubt, photo, draft),
    )


def undo(collection: Collection, photo: int, revision: int) -> Photo:
    """Go back one step; call it again to go further. What is undone stays in the history."""
    with collection.db.transaction():
        now = as_seen(collection, photo, revision)
        if not (step := history.to_undo(collection, photo)):
            raise RequestError(f"{now.path} has no change to undo")
        undoing = _record(collection, photo, "undo")
        collection.db.rows("UPDATE history SET reverts = ? WHERE id = ?", step.id, undoing)
        return _revert(collection, now, step)


def redo(collection: Collection, photo: int, revision: int) -> Photo:
    """Repeat the step that was undone last, as a new step that takes over its lessons."""
    db = collection.db
    with db.transaction():
        now = as_seen(collection, photo, revision)
        if not (found := history.to_redo(collection, photo)):
            raise RequestError(f"{now.path} has no change to redo")
        step, undoing = found
        again = _record(collection, photo, step.reason, step.name)
        db.rows("UPDATE history SET reverts = NULL WHERE id = ?", undoing.id)
        for column in ("step", "ended_by"):
            db.rows(f"UPDATE feedback SET {column} = ? WHERE {column} = ?", again, step.id)
        return _apply(collection, now, undoing.before)


def go_back(collection: Collection, photo: int, revision: int, entry: int) -> Photo:
    """Undo a step with all those after it, for good."""
    with collection.db.transaction():
        now = as_seen(collection, photo, revision)
        _record(collection, photo, "undo")
        _end_redo(collection, photo)
        return _revert(collection, now, history.step_at(collection, entry))


def change(
    collection: Collection,
    photo: int,
    revision: int,
    reason: str,
    state: dict[str, Any],
    *,
    name: str | None = None,
    amend: bool = False,
) -> Photo:
    """amend: continue the last step, if it has this reason and this name."""
    with collection.db.transaction():
        old = as_seen(collection, photo, revision)
        if not (amend and history.under_way(collection, photo, reason, name)):
            _record(collection, photo, reason, name)
        # A photo that Undo left blank gets a draft unasked, which must not stand in Redo's way.
        if not (reason == "model" and old.caption is None):
            _end_redo(collection, photo)
        if reason == "picture":
            _drop_candidates(collection, photo)
        return _apply(collection, old, state)


def withdraw(collection: Collection, photo: Photo, step: Step) -> Photo:
    """Leave no trace of a step under way that came to nothing."""
    with collection.db.transaction():
        now = as_seen(collection, photo.id, photo.revision)
        collection.db.rows("DELETE FROM history WHERE id = ?", step.id)
        return _apply(collection, now, step.before)


@contextmanager
def for_its_present_file(collection: Collection, photo: Photo) -> Iterator[None]:
    """A transaction that ties a new text to the file as it is, so that it follows a rename."""
    is_known = photo.digest and not photo.changed
    digest = None if is_known else file_digest(collection.folder / photo.path)
    with collection.db.transaction():
        if digest:
            sql = "UPDATE photos SET digest = ?, picture = NULL, changed = FALSE WHERE id = ?"
            collection.db.rows(sql, digest, photo.id)
            _drop_candidates(collection, photo.id)
        yield


def checked(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise RequestError(f"a text may have at most {LONGEST_TEXT:,} characters")
    if storable(text) != text or "\0" in text:
        raise RequestError("the text holds bytes that are not valid text")
    return text


def _record(collection: Collection, photo: int, reason: str, name: str | None = None) -> int:
    collection.db.rows(
        f"INSERT INTO history (photo, revision, reason, change, {COLUMNS})"
        f" SELECT id, revision, ?, ?, {COLUMNS} FROM photos WHERE id = ?",
        *(reason, name, photo),
    )
    return int(collection.db.value("SELECT last_insert_rowid()"))


def _apply(collection: Collection, old: Photo, state: dict[str, Any]) -> Photo:
    texts = state.get("caption", old.caption), state.get("description", old.description)
    values = state | {"revision": old.revision + 1, "searchable": searchable(old.path, *texts)}
    columns = ", ".join(f"{column} = ?" for column in values)
    collection.db.rows(f"UPDATE photos SET {columns} WHERE id = ?", *values.values(), old.id)
    return collection.get(old.id)


def _revert(collection: Collection, photo: Photo, step: Step) -> Photo:
    sql = "UPDATE history SET undone = TRUE WHERE photo = ? AND id >= ?"
    collection.db.rows(sql, photo.id, step.id)
    return _apply(collection, photo, step.before)


def _end_redo(collection: Collection, photo: int) -> None:
    collection.db.rows("UPDATE history SET reverts = NULL WHERE photo = ? AND reverts", photo)


def _drop_candidates(collection: Collection, photo: int) -> None:
    """They were written for another picture."""
    collection.db.rows("DELETE FROM candidates WHERE photo = ?", photo)


def _paragraph(result: Caption, settings: dict[str, Any]) -> str | None:
    """The long description, which XMP keeps as the extended one."""
    if isinstance(result, Description):
        return result.paragraph
    _, most = word_range(settings.get("words") or 0)
    return result.caption if most > MOST_WORDS else None

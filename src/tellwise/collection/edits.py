"""Every change of a photo's text. Each names the revision that it saw, and can be undone."""

import json
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from tellwise.collection.database import CollectionError, storable
from tellwise.collection.doubt import doubt_of
from tellwise.collection.photo import Photo, file_digest, searchable
from tellwise.collection.store import Collection
from tellwise.errors import RequestError
from tellwise.results import Caption, Description

LONGEST_TEXT = 10_000
_STATE = ("caption", "description", "writer", "approved", "unmet", "doubt")
_COLUMNS = ", ".join(_STATE)
_BY_PERSON = {"writer": None, "unmet": "", "doubt": 0}


class StaleEditError(CollectionError):
    """The text changed after the revision that an edit was based on."""

    def __init__(self, current: Photo) -> None:
        super().__init__(f"the text of {current.path} was changed elsewhere in the meantime")
        self.current = current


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
    given = {"caption": caption, "description": description}
    state: dict[str, Any] = {name: _checked(t) for name, t in given.items() if t is not None}
    if before.caption is None and caption is None and (state or approved):
        raise RequestError(f"{before.path} has no caption yet")
    if any(text != getattr(before, name) for name, text in state.items()):
        state |= _BY_PERSON
    if approved is not None:
        state["approved"] = approved
    with _for_its_present_file(collection, before):
        return change(collection, photo, revision, "edit", state, amend=amend)


def adopt(collection: Collection, photo: Photo, caption: str) -> Photo:
    """Take in a caption that a person wrote outside Tellwise."""
    state = {"caption": caption, "approved": False, **_BY_PERSON}
    return change(collection, photo.id, photo.revision, "file", state)


def save_result(
    collection: Collection,
    photo: Photo,
    result: Caption,
    settings: dict[str, Any],
    *,
    doubt: float | None = None,
) -> Photo:
    """Keep what a model wrote, unless the text has changed since `photo` was read."""
    db, writer = collection.db, json.dumps(settings, sort_keys=True)
    candidates = [asdict(each) for each in result.candidates]
    for record in candidates:
        del record["candidates"]
    with _for_its_present_file(collection, photo):
        db.rows("INSERT OR IGNORE INTO writers (settings) VALUES (?)", writer)
        db.rows("UPDATE photos SET error = NULL WHERE id = ?", photo.id)
        db.rows("REPLACE INTO candidates VALUES (?, ?)", photo.id, json.dumps(candidates))
        state = {
            "caption": result.caption,
            "description": _details(result) if isinstance(result, Description) else None,
            "writer": db.value("SELECT id FROM writers WHERE settings = ?", writer),
            "approved": False,
            "unmet": "\n".join(result.unmet),
            "doubt": doubt_of(result) if doubt is None else doubt,
        }
        reason = "overwrite" if photo.protected else "model"
        return change(collection, photo.id, photo.revision, reason, state)


def undo(collection: Collection, photo: int, revision: int) -> Photo:
    """Go back one change; call it again to go further. What is undone stays in the history."""
    with collection.db.transaction():
        last = "SELECT max(id) FROM history WHERE photo = ? AND NOT undone"
        if (entry := collection.db.value(last, photo)) is None:
            raise RequestError(f"{collection.get(photo).path} has no change to undo")
        return go_back(collection, photo, revision, entry)


def go_back(collection: Collection, photo: int, revision: int, entry: int) -> Photo:
    db = collection.db
    with db.transaction():
        (row,) = db.rows(f"SELECT {_COLUMNS} FROM history WHERE id = ?", entry)
        result = change(collection, photo, revision, "undo", dict(zip(_STATE, row, strict=True)))
        db.rows("UPDATE history SET undone = TRUE WHERE photo = ? AND id >= ?", photo, entry)
        return result


def replace_everywhere(
    collection: Collection,
    find: str,
    replacement: str,
    *,
    match_case: bool = True,
    whole_words: bool = False,
) -> tuple[str, int]:
    """Replace plain text in every caption. Returns a name for `undo_everywhere`, and a count."""
    if not _checked(find):
        raise RequestError("there is nothing to find")
    pattern = rf"(?<!\w){re.escape(find)}(?!\w)" if whole_words else re.escape(find)
    finder = re.compile(pattern, re.NOFLAG if match_case else re.IGNORECASE)
    name, count = uuid.uuid4().hex, 0
    with collection.db.transaction():
        for photo, revision, old in collection.db.rows(
            "SELECT id, revision, caption FROM photos"
            " WHERE NOT missing AND caption != '' AND instr(searchable, ?)",
            find.casefold(),
        ):
            if (new := finder.sub(lambda _: replacement, old)) != old:
                state = {"caption": _checked(new), **_BY_PERSON}
                change(collection, photo, revision, "replace", state, name=name)
                count += 1
    return name, count


def undo_everywhere(collection: Collection, name: str) -> int:
    """Undo a replacement in the photos where it is still the last change, and count them."""
    with collection.db.transaction():
        entries = collection.db.rows(
            "SELECT photo, photos.revision, history.id FROM history, photos"
            " WHERE change = ? AND photos.id = photo AND history.id ="
            " (SELECT max(id) FROM history WHERE photo = photos.id AND NOT undone)",
            storable(name),
        )
        for entry in entries:
            go_back(collection, *entry)
    return len(entries)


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
    db = collection.db
    with db.transaction():
        old = collection.get(photo)
        if old.revision != revision:
            raise StaleEditError(old)
        last = "SELECT reason FROM history WHERE photo = ? ORDER BY id DESC LIMIT 1"
        if not (amend and db.value(last, photo) == reason):
            db.rows(
                f"INSERT INTO history (photo, revision, reason, change, {_COLUMNS})"
                f" SELECT id, revision, ?, ?, {_COLUMNS} FROM photos WHERE id = ?",
                *(reason, name, photo),
            )
        texts = state.get("caption", old.caption), state.get("description", old.description)
        values = state | {"revision": revision + 1, "searchable": searchable(old.path, *texts)}
        columns = ", ".join(f"{column} = ?" for column in values)
        db.rows(f"UPDATE photos SET {columns} WHERE id = ?", *values.values(), photo)
        return collection.get(photo)


@contextmanager
def _for_its_present_file(collection: Collection, photo: Photo) -> Iterator[None]:
    """A transaction that ties a new text to the file as it is, so that it follows a rename."""
    is_known = photo.digest and not photo.changed
    digest = None if is_known else file_digest(collection.folder / photo.path)
    with collection.db.transaction():
        if digest:
            sql = "UPDATE photos SET digest = ?, picture = NULL, changed = FALSE WHERE id = ?"
            collection.db.rows(sql, digest, photo.id)
        yield


def _checked(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise RequestError(f"a text may have at most {LONGEST_TEXT:,} characters")
    if storable(text) != text or "\0" in text:
        raise RequestError("the text holds bytes that are not valid text")
    return text


def _details(description: Description) -> str:
    phrases = dict.fromkeys(region.phrase.strip(" .") for region in description.regions)
    return " ".join(f"{phrase[0].upper()}{phrase[1:]}." for phrase in phrases if phrase)

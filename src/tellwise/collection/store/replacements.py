"""Find and replace in every caption, as one action that can be undone and redone later."""

import json
import re
import unicodedata
import uuid
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from tellwise.collection.store import edits, history
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.database import folded, storable
from tellwise.errors import RequestError

_ACCENTS = "\u0300-\u036f"
_MOST_LISTED = 10
_CHANGED_SINCE = "it was changed since"


class Outcome(NamedTuple):
    name: str
    photos: int
    skipped: dict[str, str]
    """By path, with the cause."""


class Past(NamedTuple):
    name: str
    find: str | None
    """None if an older version made it."""
    replacement: str | None
    photos: int
    """Those where it is not undone."""
    undone: int
    """Those where it can be redone."""


def replace_everywhere(
    collection: Collection,
    find: str,
    replacement: str,
    *,
    match_case: bool = True,
    whole_words: bool = False,
) -> Outcome:
    """Replace plain text. No caption is emptied, which would mark its photo as decorative."""
    if not edits.checked(find):
        raise RequestError("there is nothing to find")
    finder = re.compile(_pattern(find, whole_words), re.NOFLAG if match_case else re.IGNORECASE)
    sql = "SELECT id, revision, caption FROM photos WHERE NOT missing AND caption != ''"
    with collection.db.transaction():
        found = collection.db.rows(f"{sql} AND instr(searchable, ?)", folded(find))
        return rewrite(
            collection, found, lambda old: finder.sub(lambda _: replacement, old), find, replacement
        )


def rewrite(
    collection: Collection,
    captions: Iterable[tuple[int, int, str]],
    change: Callable[[str], str],
    find: str,
    replacement: str,
) -> Outcome:
    """Change captions, each with its photo and revision, as one replacement. Needs a transaction.

    `find` and `replacement` are what it is listed under.
    """
    name, count, skipped = uuid.uuid4().hex, 0, {}
    for photo, revision, old in captions:
        if (new := change(old)) == old:
            continue
        if re.search(r"\w", new) or (new.strip() and replacement.strip()):
            state = {"caption": edits.checked(new), **edits.BY_PERSON}
            edits.change(collection, photo, revision, "replace", state, name=name)
            count += 1
        else:
            skipped[collection.get(photo).path] = "no word would be left of its caption"
    if count:
        collection.db.rows("INSERT INTO replacements VALUES (?, ?, ?)", name, find, replacement)
    return Outcome(name, count, skipped)


def undo_everywhere(collection: Collection, name: str) -> Outcome:
    """Undo a replacement in the photos where it is still the last step."""
    count, skipped = 0, {}
    with collection.db.transaction():
        sql = "SELECT id, photo FROM history WHERE change = ? AND NOT undone"
        for step, number in collection.db.rows(sql, storable(name)):
            photo = collection.get(number)
            if history.standing(collection, number, 1)[0].id == step:
                edits.undo(collection, number, photo.revision)
                count += 1
            else:
                skipped[photo.path] = _CHANGED_SINCE
    return Outcome(name, count, skipped)


def redo_everywhere(collection: Collection, name: str) -> Outcome:
    """Repeat a replacement in the photos where it is the last step that was undone."""
    count, skipped = 0, {}
    with collection.db.transaction():
        sql = "SELECT photo FROM history WHERE change = ? GROUP BY photo HAVING min(undone)"
        for (number,) in collection.db.rows(sql, storable(name)):
            photo, found = collection.get(number), history.to_redo(collection, number)
            if found and found[0].name == name:
                edits.redo(collection, number, photo.revision)
                count += 1
            else:
                skipped[photo.path] = _CHANGED_SINCE
    return Outcome(name, count, skipped)


def photos_of(collection: Collection, name: str) -> list[int]:
    sql = "SELECT DISTINCT photo FROM history WHERE change = ?"
    return [photo for (photo,) in collection.db.rows(sql, storable(name))]


def captions_of(collection: Collection, photos: Iterable[int] | None) -> list[Any]:
    """Rows of an id, a revision and a caption, which may be None: of these photos, or of all."""
    sql = "SELECT id, revision, caption FROM photos WHERE NOT missing"
    if photos is None:
        return collection.db.rows(sql)
    among = json.dumps(list(photos))
    return collection.db.rows(f"{sql} AND id IN (SELECT value FROM json_each(?))", among)


def latest(collection: Collection) -> list[Past]:
    rows = collection.db.rows(
        "SELECT name, find, replacement,"
        " (SELECT count(*) FROM history WHERE change = name AND NOT undone),"
        " (SELECT count(*) FROM history step, history undoing WHERE step.change = name"
        "  AND undoing.photo = step.photo AND undoing.reverts = step.id)"
        " FROM replacements ORDER BY rowid DESC LIMIT ?",
        _MOST_LISTED,
    )
    return [Past(*row) for row in rows]


def _pattern(find: str, whole_words: bool) -> str:
    """An accent may be part of its letter or follow it, as macOS and some programs write it."""
    letters = unicodedata.normalize("NFC", find)
    forms = (dict.fromkeys((each, unicodedata.normalize("NFD", each))) for each in letters)
    pattern = "".join(f"(?:{'|'.join(map(re.escape, each))})" for each in forms)
    if whole_words:
        return rf"(?<![\w{_ACCENTS}]){pattern}(?![\w{_ACCENTS}])"
    return rf"{pattern}(?![{_ACCENTS}])"

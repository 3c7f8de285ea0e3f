"""What a collection's ranker is taught. A lesson counts for as long as its step stands."""

from collections.abc import Sequence
from typing import NamedTuple

from tellwise.collection.store import history
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.database import unpacked
from tellwise.ranking.feedback import Feedback, Kind
from tellwise.ranking.taste import Taste
from tellwise.results import Candidate, Caption

OF_THE_TEXT: tuple[Kind, ...] = ("pick", "edit", "region")
"""The kinds that speak for a photo's text, and so end when another text is put in its place."""


class Taught(NamedTuple):
    id: int
    photo: int | None
    path: str | None
    event: Feedback


def verdict(kind: Kind, candidates: Sequence[Candidate], choice: int) -> Feedback:
    judge = Taste().pick if kind == "pick" else Taste().reject
    return judge(Caption("", 0, 0.0, 0, True, candidates=tuple(candidates)), choice)


def rewrite(kind: Kind, before: str, after: str) -> Feedback:
    # A taste measures both texts itself.
    old, new = (Caption(text, 0, 0.0, 0, True) for text in (before, after))
    return Taste().edit(old, after) if kind == "edit" else Taste().focus(old, new)


def attach(
    collection: Collection, photo: int, event: Feedback | None, ends: Sequence[Kind] = ()
) -> None:
    """Give the photo's last step this lesson alone, and let it end those of some kinds."""
    db, (step,) = collection.db, history.standing(collection, photo, 1)
    db.rows("DELETE FROM feedback WHERE step = ?", step.id)
    for kind in ends:
        db.rows(
            "UPDATE feedback SET ended_by = ? WHERE id IN"
            " (SELECT id FROM lessons WHERE photo = ? AND kind = ?)",
            *(step.id, photo, kind),
        )
    if event:
        sql = "INSERT INTO feedback (photo, event, step) VALUES (?, ?, ?)"
        db.rows(sql, photo, event.to_json(), step.id)


def keep(collection: Collection, event: Feedback, photo: int | None) -> int:
    """A lesson that belongs to no step. Returns a number for `forget`."""
    with collection.db.transaction():
        collection.add_feedback(event.to_json(), photo)
        return int(collection.db.value("SELECT max(id) FROM feedback"))


def forget(collection: Collection, number: int) -> None:
    collection.db.rows("DELETE FROM feedback WHERE id = ?", number)


def forget_all(collection: Collection) -> None:
    collection.db.rows("DELETE FROM feedback")


def latest(collection: Collection, offset: int, limit: int) -> list[Taught]:
    rows = collection.db.rows(
        "SELECT id, photo, (SELECT path FROM photos WHERE id = photo), event FROM lessons"
        " ORDER BY id DESC LIMIT ? OFFSET ?",
        *(limit, offset),
    )
    return [
        Taught(number, photo, path and unpacked(path), Feedback.from_json(event))
        for number, photo, path, event in rows
    ]

"""A photo's steps, as they are stored. Each row holds the state that its step replaced."""

from typing import Any, NamedTuple

from tellwise.collection.store.collection import Collection

TEXT = ("caption", "description", "writer", "unmet", "doubt", "imported")
STATE = (*TEXT, "approved", "steering", "rejected")
"""The columns that Undo puts back."""
COLUMNS = ", ".join(STATE)


class Step(NamedTuple):
    id: int
    reason: str
    name: str | None
    """Shared by the photos of one replacement, or by the keystrokes of one spell of typing."""
    before: dict[str, Any]

    @property
    def is_first_draft(self) -> bool:
        return self.reason == "model" and self.before["caption"] is None

    def parts(self, *columns: str) -> dict[str, Any]:
        return {column: self.before[column] for column in columns}


class Text(NamedTuple):
    caption: str
    description: str | None
    by_person: bool
    until: str
    """When it was last replaced, in UTC."""


def standing(collection: Collection, photo: int, most: int = -1) -> list[Step]:
    """The steps that are not undone, the latest first."""
    return _steps(collection, "photo = ? AND NOT undone ORDER BY id DESC LIMIT ?", photo, most)


def step_at(collection: Collection, entry: int) -> Step:
    return _steps(collection, "id = ?", entry)[0]


def to_undo(collection: Collection, photo: int) -> Step | None:
    """Reading a person's file is no action of theirs, so Undo stops there."""
    last = standing(collection, photo, 1)
    return last[0] if last and last[0].reason != "file" else None


def to_redo(collection: Collection, photo: int) -> tuple[Step, Step] | None:
    """The step that was undone last, and its undoing, which holds the state to return to."""
    sql = "SELECT reverts, id FROM history WHERE photo = ? AND reverts ORDER BY id DESC LIMIT 1"
    for step, undoing in collection.db.rows(sql, photo):
        return step_at(collection, step), step_at(collection, undoing)
    return None


def under_way(collection: Collection, photo: int, reason: str, name: str | None) -> Step | None:
    """The step that a change continues, if nothing else has happened to the photo since."""
    latest = "id = (SELECT max(id) FROM history WHERE photo = ?)"
    steps = _steps(collection, f"{latest} AND reason = ? AND change IS ?", photo, reason, name)
    return steps[0] if steps else None


def before_decorative(collection: Collection, photo: int) -> Step | None:
    """The step that took the photo's last caption away."""
    return next((each for each in standing(collection, photo) if each.before["caption"]), None)


def earlier_texts(collection: Collection, photo: int) -> list[Text]:
    """Every other text that the photo has had or was offered by a person, the latest first."""
    rows = collection.db.rows(
        "SELECT h.caption, h.description, max(h.writer IS NULL), max(at) FROM history h, photos p"
        " WHERE h.photo = ? AND p.id = h.photo AND (h.caption != '' OR h.description != '')"
        " AND (h.caption, h.description) IS NOT (p.caption, p.description)"
        " GROUP BY 1, 2 ORDER BY max(h.id) DESC",
        photo,
    )
    return [Text(caption or "", more, bool(person), at) for caption, more, person, at in rows]


def _steps(collection: Collection, where: str, *values: object) -> list[Step]:
    sql = f"SELECT id, reason, change, {COLUMNS} FROM history WHERE {where}"
    return [
        Step(number, reason, name, dict(zip(STATE, state, strict=True)))
        for number, reason, name, *state in collection.db.rows(sql, *values)
    ]

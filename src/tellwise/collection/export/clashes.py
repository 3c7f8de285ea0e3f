"""How sidecars stand to their photos' texts, by what was last read, and settling a clash."""

from typing import Literal, NamedTuple

from tellwise.collection.export.formats.carrier import one_line
from tellwise.collection.export.ledger import Ledger
from tellwise.collection.scan.walk import stem_of
from tellwise.collection.store import edits
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.photo import Photo
from tellwise.errors import RequestError

State = Literal["current", "behind", "clash", "unreadable"]


class Sidecar(NamedTuple):
    path: str
    kind: str
    text: str | None
    state: State


def sidecars_of(collection: Collection, photo: Photo) -> list[Sidecar]:
    found, stored = [], one_line(photo.caption or "")
    for path, kind, seen in Ledger(collection).with_text(photo.id):
        text = seen.caption
        state: State = "behind" if seen.own or text == seen.agreed else "clash"
        if text in (None, stored):
            state = "current" if text else "unreadable"
        # The others lie where the photo was before it was renamed.
        if path.startswith(f"{stem_of(photo.path)}."):
            found.append(Sidecar(path, kind, text, state))
    return found


def troubled(collection: Collection) -> list[tuple[Photo, Sidecar]]:
    """The files that clash with their photo's text, or that are not UTF-8."""
    return [
        (photo, each)
        for photo in map(collection.get, Ledger(collection).photos_not_agreed())
        for each in sidecars_of(collection, photo)
        if each.state in ("clash", "unreadable")
    ]


def settle(collection: Collection, photo: Photo, text: str, *, use_file: bool) -> list[Sidecar]:
    """Choose between the photo's text and that of the files which hold `text`.

    The other one stays in the history. Returns those files, which now take the photo's text.
    """
    with collection.db.transaction():
        photo = edits.as_seen(collection, photo.id, photo.revision)
        files = [it for it in sidecars_of(collection, photo) if it[2:] == (text, "clash")]
        if not files:
            raise RequestError(f"no file of {photo.path} clashes with that text any more")
        if use_file:
            edits.adopt(collection, photo, text, "edit")
        else:
            edits.shelve(collection, photo, text)
        for file in files:
            Ledger(collection).agree(file.path, text)
        return files

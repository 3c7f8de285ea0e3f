"""What the collection learns from decoding a photo."""

from tellwise.collection.decoding.fingerprint import are_alike, range_of_likeness
from tellwise.collection.decoding.pool import Decoded
from tellwise.collection.store import edits, inventory
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.photo import Photo


def needs_a_look(photo: Photo) -> bool:
    return photo.picture is None or photo.changed or photo.error is not None


def shows_something_else(photo: Photo, decoded: Decoded) -> bool:
    if photo.picture is None or photo.digest == decoded.digest:
        return False  # A newer decoder may round the same bytes differently.
    return not are_alike(photo.picture, decoded.picture)


def ask_for_review(collection: Collection, photo: int) -> None:
    """A person's text stays with a photo whose picture changed, but is no longer vouched for."""
    with collection.db.transaction():
        revision = collection.get(photo).revision
        edits.change(collection, photo, revision, "picture", {"approved": False, "doubt": 1})


def recognised(collection: Collection, photo: Photo, decoded: Decoded) -> Photo:
    """The photo that this one was before both its name and its metadata changed, or itself."""
    db = collection.db
    if photo.revision or not _lost(collection, decoded.picture):
        return photo
    with db.transaction():
        if collection.get(photo.id).revision or not (known := _lost(collection, decoded.picture)):
            return photo
        return inventory.merge(collection, photo, collection.get(known))


def _lost(collection: Collection, picture: bytes) -> int | None:
    """A captioned photo that is gone, and showed the same."""
    rows = inventory.lost_pictures(collection, *range_of_likeness(picture))
    return next((photo for photo, known in rows if are_alike(known, picture)), None)

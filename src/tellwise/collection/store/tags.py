"""What a model found in each photo. It is no part of the photo's text, and has no history."""

import json
from collections.abc import Sequence

from tellwise.collection.store.collection import Collection


def save(collection: Collection, photo: int, picture: bytes, tags: Sequence[str]) -> None:
    """picture: the fingerprint of what was tagged. The tags go when the photo shows another."""
    sql = "UPDATE photos SET tags = ?, tagged = ? WHERE id = ?"
    collection.db.rows(sql, json.dumps(list(tags)), picture, photo)


def are_of(collection: Collection, photo: int, picture: bytes) -> bool:
    sql = "SELECT tags IS NOT NULL AND tagged = ? FROM photos WHERE id = ?"
    return bool(collection.db.value(sql, picture, photo))

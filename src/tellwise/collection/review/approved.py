"""The text that a person approved for an image, found from the image's path alone."""

import os
from pathlib import Path
from typing import Self

from tellwise.collection.store.collection import Collection
from tellwise.collection.store.location import default_file
from tellwise.collection.store.photo import Photo, file_digest


class ApprovedTexts:
    """Looks in the collections of an image's folder and of those above it. Starts none."""

    def __init__(self) -> None:
        self._collections: dict[Path, Collection | None] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for collection in filter(None, self._collections.values()):
            collection.close()

    def get(self, image: Path) -> str | None:
        """The nearest collection's text: empty for a decorative image, None if there is none."""
        as_named = Path(os.path.realpath(image.parent), image.name)
        for path in dict.fromkeys((as_named, Path(os.path.realpath(image)))):
            for collection in filter(None, map(self._collection, path.parents)):
                photo = collection.at(path.relative_to(collection.folder).as_posix())
                if photo and photo.approved and _is_unchanged(photo, path):
                    return photo.caption
        return None

    def _collection(self, folder: Path) -> Collection | None:
        if folder not in self._collections:
            exists = default_file(folder).exists() and folder.is_dir()
            self._collections[folder] = Collection(folder) if exists else None
        return self._collections[folder]


def _is_unchanged(photo: Photo, path: Path) -> bool:
    try:
        status = path.stat()
    except OSError:
        return False
    if (status.st_size, status.st_mtime_ns) == (photo.size, photo.modified) and not photo.changed:
        return True
    return photo.digest is not None and file_digest(path) == photo.digest

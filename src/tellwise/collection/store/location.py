"""Which file holds a folder's collection, also after the folder was moved."""

import hashlib
import os
import re
from contextlib import closing, suppress
from pathlib import Path

import platformdirs

from tellwise.collection.store.database import CollectionError, Database, packed, unpacked
from tellwise.storage import replacing

_SAMPLED_PHOTOS = 50


def data_folder() -> Path:
    # Not Windows's roaming profile, which may be on a network share.
    default = platformdirs.user_data_dir("tellwise", appauthor=False, roaming=False)
    return Path(os.environ.get("TELLWISE_DATA") or default)


def default_file(folder: Path) -> Path:
    """The folder's path must be resolved."""
    key = hashlib.sha256(os.fsencode(os.path.normcase(folder))).hexdigest()[:16]
    name = re.sub(r"[^a-z0-9]+", "-", folder.name.lower()).strip("-")[:40] or "photos"
    return data_folder() / "collections" / f"{name}-{key}.sqlite"


def file_before_move(folder: Path) -> Path | None:
    """The latest collection of these same photos whose own folder is gone."""
    files = default_file(folder).parent.glob("[!.]*.sqlite")
    for file in sorted(files, key=os.path.getmtime, reverse=True):
        with suppress(CollectionError), closing(Database(file)) as database:
            home = _home(database)
            if home and not os.path.isdir(home) and _describes(database, folder):
                return file
    return None


def inherit(old: Path, new: Path) -> None:
    """Copy, and do not move: the old folder may only be on a drive that is unplugged."""
    with closing(Database(old)) as database, replacing(new) as draft:
        database.copy_to(draft)


def settle_in(database: Database, folder: Path) -> None:
    """Note the collection's folder, unless it is another folder's."""
    home = _home(database)
    if home == folder:
        return
    if home and database.value("SELECT 1 FROM photos") and not _describes(database, folder):
        raise CollectionError(f"{database.file} is the collection of {home}, not of {folder}")
    with database.transaction():
        database.rows("DELETE FROM home")
        database.rows("INSERT INTO home VALUES (?)", packed(str(folder)))


def _home(database: Database) -> Path | None:
    home = database.value("SELECT folder FROM home")
    return Path(unpacked(home)) if home else None


def _describes(database: Database, folder: Path) -> bool:
    sample = database.rows(
        "SELECT path, size FROM photos WHERE NOT missing ORDER BY digest DESC LIMIT ?",
        _SAMPLED_PHOTOS,
    )
    alike = 0
    for path, size in sample:
        with suppress(OSError):
            alike += (folder / unpacked(path)).stat().st_size == size
    return alike > 0 and alike >= len(sample) / 2

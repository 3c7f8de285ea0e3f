"""Bring the collection up to date with its folder, so that texts follow their photos."""

import os
from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import Path

from tellwise.collection.scan.selection import Selection
from tellwise.collection.scan.walk import (
    Found,
    Listing,
    are_twins,
    require_reachable,
    scan,
    stem_of,
)
from tellwise.collection.store import inventory
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.inventory import Known
from tellwise.collection.store.photo import file_digest


def refresh(collection: Collection, selection: Selection | None = None) -> Listing:
    """Scan, and note what is new, moved, changed or gone. A photo that is gone keeps its text.

    Nothing is decoded, and a file is read only if it may be a known photo at a new name or time.
    """
    db = collection.db
    listing = scan(collection.folder, selection)
    if not listing.photos and collection.count():
        require_reachable(collection.folder)
    while True:
        loose, files = unmatched = _unmatched(collection, listing)
        matches = list(_matches(collection.folder, loose, files))
        if not files and all(known.missing for known in loose):
            return listing
        # Matching reads files, which is too slow to keep others waiting for.
        with db.transaction():
            if _unmatched(collection, listing) == unmatched:
                _apply(collection, loose, files, matches)
                return listing


def _unmatched(collection: Collection, listing: Listing) -> tuple[list[Known], dict[str, Found]]:
    """The known photos and the files that differ in path, size or time."""
    loose, unselected, files = [], [], dict(listing.photos)
    for known in inventory.known(collection):
        file = files.get(known.path)
        if file and not known.missing and file[1:3] == (known.size, known.modified):
            del files[known.path]
        elif file or known.missing or listing.covers(known.path):
            loose.append(known)
        else:
            unselected.append(known)
    # A photo may have moved into the selection from outside it.
    sizes = {file.size for file in files.values()}
    alike = (known for known in unselected if known.size in sizes)
    return loose + [k for k in alike if not os.path.lexists(collection.folder / k.path)], files


def _matches(
    folder: Path, loose: list[Known], files: dict[str, Found]
) -> Iterator[tuple[Known, Found]]:
    """Each known photo as it is now, with its file. The surest signs are tried first."""
    by_digest: defaultdict[bytes | None, deque[Known]] = defaultdict(deque)
    by_stem = defaultdict(list)
    for known in loose:
        by_digest[known.digest].append(known)
        by_stem[stem_of(known.path)].append(known)
    sizes = {known.size for known in loose if known.digest}
    digests = {path: file_digest(folder / path) for path in files if files[path].size in sizes}

    def untouched(file: Found) -> list[Known]:
        digest = digests.get(file.path)
        return [k._replace(changed=False) for k in same_path(file) if digest and k.digest == digest]

    def same_bytes(file: Found) -> Iterator[Known]:
        while (digest := digests.get(file.path)) and by_digest[digest]:
            yield by_digest[digest].popleft()._replace(changed=False)

    def same_path(file: Found) -> list[Known]:
        here = (known for known in by_stem[stem_of(file.path)] if known.path == file.path)
        return [k._replace(changed=k.changed or file[1:3] != (k.size, k.modified)) for k in here]

    def twin(file: Found) -> list[Known]:
        twins = (known for known in by_stem[stem_of(file.path)] if are_twins(known.path, file.path))
        return [known._replace(digest=None, changed=False) for known in twins]

    taken: set[int] = set()
    left = dict(files) if loose else {}
    for sign in (untouched, same_bytes, same_path, twin):
        for file in list(left.values()):
            if match := next((known for known in sign(file) if known.id not in taken), None):
                taken.add(match.id)
                yield match, left.pop(file.path)


def _apply(
    collection: Collection,
    loose: list[Known],
    files: dict[str, Found],
    matches: list[tuple[Known, Found]],
) -> None:
    # All leave before any arrives, since two photos may have swapped names.
    inventory.note_gone(collection, (known.id for known in loose))
    for known, file in matches:
        inventory.note_found(collection, known, file)
    matched = {file.path for _, file in matches}
    inventory.add(collection, (file for file in files.values() if file.path not in matched))

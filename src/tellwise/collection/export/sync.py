"""Keep text sidecars in step with the collection, outside a batch or an export."""

import os
from collections.abc import Callable, Sequence
from itertools import islice

from tellwise.collection.export.formats.exiftool import ExifTool
from tellwise.collection.export.ledger import Ledger
from tellwise.collection.export.outputs import Outputs
from tellwise.collection.export.sidecars import Sidecars
from tellwise.collection.export.survey import surveying
from tellwise.collection.report import Report
from tellwise.collection.scan.refresh import refresh
from tellwise.collection.scan.selection import Selection
from tellwise.collection.scan.walk import Found, Listing, stem_of
from tellwise.collection.store import inventory
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.database import CollectionError
from tellwise.collection.store.photo import Photo

KINDS = ("txt", "caption")
_LIVE = "live sidecars"
_PHOTOS_AT_ONCE = 200


def is_live(collection: Collection) -> bool:
    """Whether the user wants sidecars written as they type."""
    return bool(collection.preference(_LIVE))


def set_live(collection: Collection, live: bool) -> None:
    collection.set_preference(_LIVE, live)


def sidecar_of(photo: Photo, kind: str) -> str:
    return f"{stem_of(photo.path)}.{kind}"


def has_sidecar(collection: Collection, photo: Photo, kind: str) -> bool:
    """Or had one, when it was last looked for."""
    path = sidecar_of(photo, kind)
    return os.path.lexists(collection.folder / path) or bool(Ledger(collection).seen(path))


def look_around(collection: Collection, may_use: Callable[[str], bool]) -> dict[str, str] | None:
    """Scan the folder, and take in the captions in its sidecars. Nothing is written there.

    Returns why each file that failed did so, or None if a batch has the files: that takes in their
    captions itself.
    """

    def has_own(photo: Photo) -> bool:
        kinds = [kind for kind in KINDS if has_sidecar(collection, photo, kind)]
        return bool(kinds) and all(may_use(sidecar_of(photo, kind)) for kind in kinds)

    try:
        with surveying(collection, Outputs(KINDS), None, Report()) as survey:
            listed = (each for each in collection.photos() if each.path in survey.listing.photos)
            photos = filter(has_own, listed)
            while some := list(islice(photos, _PHOTOS_AT_ONCE)):
                survey.sidecars.read(some)
    except CollectionError:
        refresh(collection)
        return None
    return survey.report.failed


def sync(
    collection: Collection,
    photos: Sequence[Photo],
    *,
    write: bool,
    may_use: Callable[[str], bool] = lambda _: True,
) -> Report:
    """Take in outside edits, with no scan. With `write`, the files then take the photos' texts.

    A photo with no sidecar gets one only for a text that a person wrote or approved.
    """
    report = Report()
    chosen = {
        kind: {each.id: each for each in photos if has_sidecar(collection, each, kind)}
        for kind in KINDS
    }
    if write:
        bare = [it for it in photos if it.protected and not any(it.id in chosen[k] for k in KINDS)]
        if bare:
            in_use = Ledger(collection).kinds()
            usual = next((kind for kind in KINDS if kind in in_use), KINDS[0])
            chosen[usual] |= {each.id: each for each in bare}
    if not any(chosen.values()):
        return report
    with collection.writing_files():
        listing = _listing(collection, photos)
        # Every kind is read before any is written, so that an outside edit reaches the other.
        for is_writing in dict.fromkeys((False, write)):
            for kind, some in chosen.items():
                paths = [it.path for it in some.values() if may_use(sidecar_of(it, kind))]
                _go_through(collection, listing, kind, paths, is_writing, report)
    return report


def _go_through(
    collection: Collection,
    listing: Listing,
    kind: str,
    paths: list[str],
    write: bool,
    report: Report,
) -> None:
    if not (paths := [path for path in paths if path in listing.photos]):
        return
    sidecars = Sidecars(collection, listing, Outputs((kind,)), ExifTool(), report, earlier=False)
    for start in range(0, len(paths), _PHOTOS_AT_ONCE):
        photos = filter(None, map(collection.at, paths[start : start + _PHOTOS_AT_ONCE]))
        standings = sidecars.read(list(photos))
        if write:
            sidecars.write(standings)


def _listing(collection: Collection, photos: Sequence[Photo]) -> Listing:
    """With every photo that might want the same sidecars."""
    start = stem_of(photos[0].path) if len(photos) == 1 else ""
    found = (Found(*each) for each in inventory.starting_with(collection, start))
    return Listing(Selection(), {each.path: each for each in found})

"""The routes for the text files beside photos."""

from contextlib import suppress
from typing import Literal

from fastapi import APIRouter, Request
from starlette.concurrency import run_in_threadpool

from tellwise.collection.export import clashes, sync
from tellwise.collection.store import edits
from tellwise.collection.store.database import CollectionError, storable
from tellwise.studio.api import BINARY_BODY, Here
from tellwise.studio.api.bodies import Live, Settlement
from tellwise.studio.records import PhotoRecord, SidecarsRecord

router = APIRouter(tags=["sidecars"])

_MOST_LISTED = 100


@router.get("/sidecars")
def sidecars(here: Here) -> SidecarsRecord:
    """The files that need a person: the first 100 of each kind."""
    photos, problems = here.sidecar_trouble()
    return SidecarsRecord(
        live=sync.is_live(here.collection),
        clashes=[here.record(here.collection.get(each)) for each in photos[:_MOST_LISTED]],
        problems={storable(path): problems[path] for path in sorted(problems)[:_MOST_LISTED]},
    )


@router.put("/sidecars")
def set_live(body: Live, here: Here) -> SidecarsRecord:
    """Write text sidecars after every step, or only on export."""
    sync.set_live(here.collection, body.live)
    here.syncing.follow()
    return sidecars(here)


@router.post("/photos/{photo}/sync")
def look(photo: int, here: Here) -> PhotoRecord:
    """Take in an outside edit of the photo's text sidecars."""
    here.syncing.look(here.collection.get(photo).id)
    return here.record(here.collection.get(photo))


@router.post("/photos/{photo}/clash")
def settle(photo: int, body: Settlement, here: Here) -> PhotoRecord:
    """Choose between the photo's text and a sidecar's. The other stays in the history."""
    seen = edits.as_seen(here.collection, photo, body.revision)
    files = clashes.settle(here.collection, seen, body.text, use_file=body.use == "file")
    if body.use == "caption" and any(each.kind in sync.KINDS for each in files):
        with suppress(CollectionError):  # A batch has the files; the next export writes it.
            here.syncing.write(photo)
    return here.changed(here.collection.get(photo))


@router.put("/photos/{photo}/sidecars/{kind}", openapi_extra=BINARY_BODY)
async def upload_sidecar(
    photo: int, kind: Literal["txt", "caption"], request: Request, here: Here
) -> PhotoRecord:
    """Copy a text file, the body itself, beside the photo. No file is replaced."""
    await run_in_threadpool(here.folder.add_sidecar, photo, kind, await request.body())
    return await run_in_threadpool(look, photo, here)

"""The routes for the collection as a whole."""

import io
from typing import Literal

from fastapi import APIRouter, Response

from tellwise import __version__
from tellwise.collection.export import sync
from tellwise.collection.export.documents import A_PERSONS
from tellwise.collection.export.formats.gallery import MOST_PHOTOS
from tellwise.collection.export.formats.tables import Contents
from tellwise.collection.export.keywords import tag_photos
from tellwise.collection.export.outputs import DOCUMENTS, Outputs, format_names
from tellwise.collection.export.run import export as export_files
from tellwise.collection.review.queue import write_training_set
from tellwise.collection.store import replacements
from tellwise.collection.store.database import storable
from tellwise.errors import RequestError
from tellwise.request import PRESETS, USUAL_TAGS
from tellwise.studio.api import Here
from tellwise.studio.api.bodies import Export, Replacement, StyleBody
from tellwise.studio.errors import notes_of
from tellwise.studio.records import Exported, PastReplacement, Replaced, Status, TrainingInput
from tellwise.studio.workspace import Workspace

router = APIRouter(tags=["collection"])


@router.get("/status")
def status(here: Here) -> Status:
    # These first, so that the counts are final once they say that the work is done.
    scanning, captioning = not here.folder.scanned.is_set(), here.background.progress()
    indexing = here.finder.indexing.progress()
    mark, counts = here.counts()
    return Status(
        tellwise=__version__,
        folder=storable(str(here.collection.folder)),
        collection=here.key,
        inbox=here.is_inbox,
        mark=mark,
        counts=counts,
        scanning=scanning,
        scan_error=here.folder.error and storable(here.folder.error),
        live_sidecars=sync.is_live(here.collection),
        sidecar_problems=sum(map(len, here.sidecar_trouble())),
        captioning=captioning,
        indexing=indexing,
        model_loaded=here.queue.is_warm,
        presets={name: dict(style) for name, style in PRESETS.items()},
    )


@router.post("/scan", status_code=202)
def scan(here: Here) -> Status:
    """Look for new, moved and removed photos, and for captions in sidecars."""
    if here.folder.scanned.is_set():
        here.scan()
    return status(here)


@router.put("/captioning", status_code=202)
def start_captioning(body: StyleBody, here: Here, tags: bool = False) -> Status:
    """Caption the photos that have none, in the background; with `tags`, tag them."""
    here.background.start(here.job(body.choices(), USUAL_TAGS if tags else None))
    return status(here)


@router.delete("/captioning")
def stop_captioning(here: Here) -> Status:
    here.background.stop()
    return status(here)


@router.get("/replacements")
def past_replacements(here: Here) -> list[PastReplacement]:
    """The last ten, the latest first."""
    return [
        PastReplacement(id=name, find=find, replacement=replacement, photos=photos, undone=undone)
        for name, find, replacement, photos, undone in replacements.latest(here.collection)
    ]


@router.post("/replacements")
def replace(body: Replacement, here: Here) -> Replaced:
    """Replace plain text in every caption, but for those of which no word would be left."""
    return replaced(here, replacements.replace_everywhere(here.collection, **body.model_dump()))


@router.delete("/replacements/{replacement}")
def undo_replacement(replacement: str, here: Here) -> Replaced:
    """Undo it in the photos where it is still the last change."""
    return replaced(here, replacements.undo_everywhere(here.collection, replacement))


@router.put("/replacements/{replacement}")
def redo_replacement(replacement: str, here: Here) -> Replaced:
    """Redo it in the photos that have not changed since it was undone."""
    return replaced(here, replacements.redo_everywhere(here.collection, replacement))


@router.post("/export")
def export(body: Export, here: Here) -> Exported:
    """Write files into the folder, as `tellwise export` does."""
    outputs = Outputs(format_names(body.formats), **body.model_dump(exclude={"formats"}))
    here.folder.scanned.wait()
    # Before the lock, since it may take long.
    untagged = (
        tag_photos(here.collection, here.folder.holds, lambda: here.queue)
        if outputs.xmp_keywords
        else {}
    )
    with here.folder.lock:
        report = export_files(here.collection, outputs)
    report.failed |= untagged
    in_the_way = {path for path, cause in report.failed.items() if cause.startswith(A_PERSONS)}
    return Exported(
        photos=report.done,
        files=report.written,
        failed=notes_of(report.failed),
        kept=notes_of(report.kept),
        warnings=notes_of(report.warnings),
        replaced=sorted(map(storable, report.overwritten)),
        replaceable={it.name: kind for kind, it in DOCUMENTS.items() if it.name in in_the_way},
    )


@router.get("/export/{kind}", response_class=Response)
def download(kind: Literal["jsonl", "coco", "csv", "html"], here: Here) -> Response:
    """A format that is one file, without writing it into the folder."""
    captioned = here.collection.photos("captioned")
    photos = [each for each in captioned if not each.error and here.folder.holds(each.path)]
    if kind == "html" and len(photos) > MOST_PHOTOS:
        raise RequestError(f"a gallery holds at most {MOST_PHOTOS:,} photos")
    document, out = DOCUMENTS[kind], io.StringIO(newline="")
    document.write(Contents(here.collection.folder, photos.__iter__, {}), out)
    headers = {"Content-Disposition": f'attachment; filename="{document.name}"'}
    return Response(out.getvalue(), headers=headers, media_type="application/octet-stream")


@router.post("/training-set")
def training_set(here: Here) -> TrainingInput:
    """Write the approved captions as input for `tellwise train adapter`."""
    file, photos, command = write_training_set(here.collection)
    return TrainingInput(file=storable(str(file)), photos=photos, command=storable(command))


def replaced(here: Workspace, outcome: replacements.Outcome) -> Replaced:
    here.syncing.follow(replacements.photos_of(here.collection, outcome.name))
    return Replaced(id=outcome.name, photos=outcome.photos, skipped=notes_of(outcome.skipped))

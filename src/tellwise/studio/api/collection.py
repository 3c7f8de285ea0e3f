"""The routes for the collection as a whole."""

import io
from typing import Literal

from fastapi import APIRouter, Response

from tellwise import __version__
from tellwise.collection import edits
from tellwise.collection.database import storable
from tellwise.collection.export import export as export_files
from tellwise.collection.formats.gallery import MOST_PHOTOS
from tellwise.collection.formats.tables import Contents
from tellwise.collection.outputs import DOCUMENTS, Outputs, format_names
from tellwise.collection.review import write_training_set
from tellwise.errors import RequestError
from tellwise.request import PRESETS
from tellwise.studio.api import Here
from tellwise.studio.api.bodies import Export, Replacement, StyleBody
from tellwise.studio.records import Exported, Replaced, Status, TrainingInput

router = APIRouter(tags=["collection"])


@router.get("/status")
def status(here: Here) -> Status:
    # These first, so that the counts are final once they say that the work is done.
    scanning, captioning = not here.folder.scanned.is_set(), here.background.progress()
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
        captioning=captioning,
        model_loaded=here.desk.is_warm,
        presets={name: dict(style) for name, style in PRESETS.items()},
    )


@router.post("/scan", status_code=202)
def scan(here: Here) -> Status:
    """Look for new, moved and removed photos, and for captions in sidecars."""
    if here.folder.scanned.is_set():
        here.folder.start_scan()
    return status(here)


@router.put("/captioning", status_code=202)
def start_captioning(body: StyleBody, here: Here) -> Status:
    """Caption the photos that have none, in the background."""
    here.background.start(here.job(body.choices()))
    return status(here)


@router.delete("/captioning")
def stop_captioning(here: Here) -> Status:
    here.background.stop()
    return status(here)


@router.post("/replacements")
def replace(body: Replacement, here: Here) -> Replaced:
    """Replace plain text in every caption."""
    name, count = edits.replace_everywhere(here.collection, **body.model_dump())
    return Replaced(id=name, photos=count)


@router.delete("/replacements/{replacement}")
def undo_replacement(replacement: str, here: Here) -> Replaced:
    """Undo it in the photos where it is still the last change."""
    return Replaced(id=replacement, photos=edits.undo_everywhere(here.collection, replacement))


@router.post("/export")
def export(body: Export, here: Here) -> Exported:
    """Write files into the folder, as `tellwise export` does."""
    outputs = Outputs(format_names(body.formats), **body.model_dump(exclude={"formats"}))
    here.folder.scanned.wait()
    report = export_files(here.collection, outputs)
    failed, kept = (
        {storable(path): storable(cause) for path, cause in notes.items()}
        for notes in (report.failed, report.kept)
    )
    return Exported(photos=report.done, files=report.written, failed=failed, kept=kept)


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

"""Put back what --overwrite replaced, without replacing anything that a person wrote since."""

from contextlib import suppress

from tellwise.collection.export.ledger import UNKNOWN, Ledger, Seen, digest_of
from tellwise.collection.export.outputs import DOCUMENTS, Outputs, carrier_of
from tellwise.collection.export.sidecars import Sidecars
from tellwise.collection.export.survey import Survey, surveying
from tellwise.collection.report import Report
from tellwise.collection.scan.selection import Selection
from tellwise.collection.store import edits
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.database import unpacked
from tellwise.collection.store.photo import file_digest

_LATEST_BACKUPS = """
    SELECT max(id), path, field, kind, photo FROM backups WHERE NOT restored GROUP BY path, field
"""
# The photos whose person's text has only been followed by a model's.
_OVERWRITTEN_TEXTS = """
    SELECT photo, max(history.id) FROM history, photos
    WHERE photos.id = photo AND reason = 'overwrite' AND NOT undone
        AND NOT missing AND photos.writer IS NOT NULL AND NOT photos.approved
    GROUP BY photo
"""
_IN_THE_WAY = "not restored, since it holds a person's text; move that away and restore again"


def restore(collection: Collection, selection: Selection | None = None) -> Report:
    """`done` counts the texts back in the collection, and `written` the files."""
    report, db = Report(), collection.db
    with surveying(collection, Outputs(), selection, report) as survey:
        survey.read_all()  # Edits made outside since then come first.
        for backup, path, field, kind, photo in db.rows(_LATEST_BACKUPS):
            if place := _place_now(survey, unpacked(path), kind, photo):
                with Ledger(collection).failing_alone(place, report.failed):
                    _put_back(survey, backup, place, field, kind, photo)
        for number, entry in db.rows(_OVERWRITTEN_TEXTS):
            photo = collection.get(number)
            if photo.path in survey.listing.photos:
                with suppress(edits.StaleEditError):
                    edits.go_back(collection, photo.id, photo.revision, entry)
                    report.done += 1
        _follow_with_own_files(survey)
    return report


def restorable(collection: Collection) -> int:
    """How many photos and other files have something to restore."""
    return int(
        collection.db.value(
            f"SELECT count(*) FROM (SELECT coalesce(photo, path) FROM ({_LATEST_BACKUPS})"
            f" UNION SELECT photo FROM ({_OVERWRITTEN_TEXTS}))"
        )
    )


def _place_now(survey: Survey, path: str, kind: str, photo: int | None) -> str | None:
    """Where the file belongs, since its photo may have moved; None if it is not selected."""
    if photo is None:
        return path if survey.listing.selection.takes_all else None
    photo_path = survey.collection.get(photo).path
    if found := survey.listing.photos.get(photo_path):
        paths = carrier_of(kind, survey.tool).paths(found)
        return path if path in paths else paths[0]
    # The photo is gone, but the text is still the person's.
    has_folder = (survey.collection.folder / path).parent.is_dir()
    return path if has_folder and path != photo_path and survey.listing.covers(photo_path) else None


def _put_back(
    survey: Survey, backup: int, path: str, field: str, kind: str, photo: int | None
) -> None:
    db, ledger = survey.collection.db, Ledger(survey.collection)
    content = db.value("SELECT content FROM backups WHERE id = ?", backup)
    file, stamp = survey.collection.folder / path, ledger.stamp(path)
    carrier = None if kind in DOCUMENTS else carrier_of(kind, survey.tool)
    present = None
    if stamp and carrier:
        present = digest_of(held) if (held := carrier.read(file).get(field)) else None
    elif stamp:
        present = file_digest(file)
    if present != digest_of(content):
        if present and not ledger.owns(path, field, present):
            raise OSError(_IN_THE_WAY)
        with ledger.replacing(path, stamp) as draft:
            if carrier:
                carrier.write(file, draft, {field: content})
            else:
                draft.write_bytes(content)
        survey.report.written += 1
    with db.transaction():
        db.rows("UPDATE backups SET restored = TRUE WHERE id = ?", backup)
        ledger.note(path, kind, Seen(photo, *UNKNOWN, None, own=False))


def _follow_with_own_files(survey: Survey) -> None:
    """Tellwise's own sidecars of the restored photos still hold the model's text."""
    collection = survey.collection
    restored = collection.db.rows(
        "SELECT kind, files.photo FROM files, history WHERE history.photo = files.photo"
        " AND own AND size >= 0 AND reason = 'overwrite' AND undone GROUP BY 1, 2"
    )
    for kind in {kind for kind, _ in restored}:
        name, _, place = kind.partition(":")
        outputs = Outputs((name,), xmp_place=place or None)
        sidecars = Sidecars(collection, survey.listing, outputs, survey.tool, survey.report)
        for photo in (collection.get(number) for its_kind, number in restored if its_kind == kind):
            if photo.path in survey.listing.photos and collection.at(photo.path) == photo:
                sidecars.write(sidecars.read([photo]))

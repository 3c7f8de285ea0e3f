"""Put back what --overwrite replaced, without replacing anything that a person wrote since."""

from contextlib import suppress

from tellwise.collection.export.ledger import Ledger, digest_of
from tellwise.collection.export.outputs import DOCUMENTS, Outputs, carrier_of
from tellwise.collection.export.sidecars import Sidecars
from tellwise.collection.export.survey import Survey, surveying
from tellwise.collection.report import Report
from tellwise.collection.scan.selection import Selection
from tellwise.collection.store import backups, edits
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.files import UNKNOWN, Seen
from tellwise.collection.store.photo import file_digest

_IN_THE_WAY = "not restored, since it holds a person's text; move that away and restore again"


def restore(collection: Collection, selection: Selection | None = None) -> Report:
    """`done` counts the texts back in the collection, and `written` the files."""
    report = Report()
    with surveying(collection, Outputs(), selection, report) as survey:
        survey.read_all()  # Edits made outside since then come first.
        for backup in backups.latest(collection):
            if place := _place_now(survey, backup.path, backup.kind, backup.photo):
                with Ledger(collection).failing_alone(place, report.failed):
                    _put_back(survey, backup, place)
        for number, entry in backups.overwritten_texts(collection):
            photo = collection.get(number)
            if photo.path in survey.listing.photos:
                with suppress(edits.StaleEditError):
                    edits.go_back(collection, photo.id, photo.revision, entry)
                    report.done += 1
        _follow_with_own_files(survey)
    return report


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


def _put_back(survey: Survey, backup: backups.Backup, path: str) -> None:
    _, _, field, kind, photo = backup
    ledger, content = Ledger(survey.collection), backups.content_of(survey.collection, backup)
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
    with survey.collection.db.transaction():
        backups.note_restored(survey.collection, backup)
        ledger.note(path, kind, Seen(photo, *UNKNOWN, None, own=False))


def _follow_with_own_files(survey: Survey) -> None:
    """Tellwise's own sidecars of the restored photos still hold the model's text."""
    collection = survey.collection
    restored = backups.own_files_of_restored(collection)
    for kind in {kind for kind, _ in restored}:
        name, _, place = kind.partition(":")
        outputs = Outputs((name,), xmp_place=place or None)
        sidecars = Sidecars(collection, survey.listing, outputs, survey.tool, survey.report)
        for photo in (collection.get(number) for its_kind, number in restored if its_kind == kind):
            if photo.path in survey.listing.photos and collection.at(photo.path) == photo:
                sidecars.write(sidecars.read([photo]))

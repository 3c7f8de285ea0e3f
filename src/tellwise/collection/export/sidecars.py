"""Keep the files beside photos and the collection in step, without losing a person's text.

A file and its photo are compared with the caption that they last agreed on. If only one of them has
changed, the other takes the change; if both have, both stay. Any other field is written only if it
is empty or holds exactly what Tellwise put there; --overwrite first keeps what it replaces.
"""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from tellwise.collection.export.formats import exiftool
from tellwise.collection.export.formats.carrier import Fields, one_line
from tellwise.collection.export.ledger import Ledger, digest_of
from tellwise.collection.export.outputs import Outputs, carrier_of
from tellwise.collection.export.places import Place, Places
from tellwise.collection.export.sidecar_file import SidecarFile
from tellwise.collection.report import Report
from tellwise.collection.scan.walk import Found, Listing
from tellwise.collection.store import backups, edits, inventory
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.files import ABSENT, Seen, Stamp
from tellwise.collection.store.photo import Photo


@dataclass
class Standing:
    """A photo once its files have been read."""

    photo: Photo
    held: bool = False
    """Whether a file holds a person's caption."""
    behind: list[Place] = field(default_factory=list)
    """The files asked for that may lack its text."""


class Sidecars:
    """Writes the kinds of file asked for. Reads those too, and those of `earlier` runs."""

    def __init__(
        self,
        collection: Collection,
        listing: Listing,
        outputs: Outputs,
        tool: exiftool.ExifTool,
        report: Report,
        *,
        earlier: bool = True,
    ) -> None:
        self._collection, self._report, self._overwrite = collection, report, outputs.overwrite
        self._ledger, self._asked = Ledger(collection), outputs.carriers(tool)
        self._written: set[str] = set()
        self._listing, kinds = listing, self._ledger.kinds() if earlier else []
        others = [
            carrier_of(kind, tool)
            for kind in sorted(set(kinds) - {each.kind for each in self._asked})
            if exiftool.is_installed() or not kind.startswith("xmp")
        ]
        self._places = Places(collection.folder, listing, [*self._asked, *others])
        for place, photos in self._places.contested.items():
            if place.carrier in self._asked:
                names = " and ".join(map(posixpath.basename, photos))
                report.failed[place.path] = f"{names} would share it; rename one, or --exclude it"

    def read(self, photos: Sequence[Photo]) -> list[Standing]:
        """Take in what people wrote. A file whose size and time are unchanged is not opened."""
        standings = [Standing(photo) for photo in photos]
        looks, fresh = [], []
        for standing in standings:
            for place in self._places.of(standing.photo.path):
                with self._ledger.failing_alone(place.path, self._report.failed):
                    stamp, last = self._ledger.stamp(place.path), self._ledger.seen(place.path)
                    now = last if last and last.photo == standing.photo.id else None
                    if not now or (now.size, now.modified) != (stamp or ABSENT):
                        fresh.append(self._open(place, standing.photo, stamp))
                        now = fresh[-1].seen()
                    looks.append((standing, place, now))
        # Together, so that a kill cannot leave an edit noted but not taken in.
        with self._collection.db.transaction():
            for file in fresh:
                if file.stamp or file.fields or self._ledger.seen(file.place.path):
                    self._settle(file, None)
            for standing, place, now in looks:
                if not now.own:
                    self._take_in(standing, place, now)
        for standing, place, now in looks:
            if place.carrier in self._asked and self._is_behind(standing.photo, place, now):
                standing.behind.append(place)
        return standings

    def write(self, standings: Sequence[Standing]) -> None:
        files = [file for standing in standings for file in self._plans(standing)]
        with self._collection.db.transaction():
            for file in files:
                self._announce(file)
        done = []
        for file in files:
            with self._ledger.failing_alone(file.place.path, self._report.failed):
                if file.changes:
                    self._replace(file)
                done.append(file)
        with self._collection.db.transaction():
            for file in done:
                self._settle(file, _state(file.photo, file.place))

    def paths(self, photo: Photo) -> list[str]:
        return [path for carrier, path in self._places.of(photo.path) if carrier in self._asked]

    def outdated(self, standing: Standing) -> list[str]:
        """The files that `write` would change."""
        return [file.place.path for file in self._plans(standing) if file.changes]

    def _plans(self, standing: Standing) -> list[SidecarFile]:
        files = []
        for place in standing.behind:
            with self._ledger.failing_alone(place.path, self._report.failed):
                files.append(self._planned(place, standing.photo))
        return files

    def _open(self, place: Place, photo: Photo, stamp: Stamp | None) -> SidecarFile:
        fields = place.carrier.read(self._collection.folder / place.path) if stamp else {}
        last = self._ledger.seen(place.path)
        last = last if last and last.photo == photo.id else None
        own = {
            name
            for name, content in fields.items()
            if self._ledger.owns(place.path, name, digest_of(content), None if last else photo.id)
        }
        file = SidecarFile(place, photo, stamp, fields, own, None, self._inherited(place, photo))
        if file.main in file.inherited:
            fields.setdefault(file.main, file.inherited[file.main])
        if last:
            file.agreed = last.agreed
        elif file.caption and self._ledger.has_agreed(photo.id, place.carrier.kind, file.caption):
            file.agreed = file.caption  # It was renamed along with its photo.
        return file

    def _inherited(self, place: Place, photo: Photo) -> Fields:
        carrier, found = place.carrier, Fields()
        if carrier not in self._asked:
            return found
        for path in carrier.sources(self._listing.photos[photo.path]):
            for name, content in carrier.read_source(self._collection.folder / path):
                if not self._ledger.owns(path, name, digest_of(content), photo.id):
                    found.setdefault(name, content)
        return found

    def _take_in(self, standing: Standing, place: Place, now: Seen) -> None:
        photo, standing.held = standing.photo, True
        if self._overwrite and (photo.caption is not None or now.caption is None):
            return
        stored = one_line(photo.caption or "")
        if now.caption is None:
            self._report.kept[place.path] = "it is not UTF-8, so no export has its text"
        elif not photo.protected or now.agreed == stored != now.caption:
            with suppress(edits.StaleEditError):  # The next run looks again.
                standing.photo = edits.adopt(self._collection, photo, now.caption)
                self._ledger.agree(place.path, now.caption)
        elif now.caption == stored:
            self._ledger.agree(place.path, stored)
        elif now.caption != now.agreed:
            self._report.kept[place.path] = "it differs from the person's text in the collection"

    def _is_behind(self, photo: Photo, place: Place, now: Seen) -> bool:
        if photo.caption is None or photo.error:
            return False
        return self._overwrite or now.state != _state(photo, place)

    def _planned(self, place: Place, photo: Photo) -> SidecarFile:
        file = self._open(place, photo, self._ledger.stamp(place.path))
        file.plan(overwrite=self._overwrite)
        return file

    def _announce(self, file: SidecarFile) -> None:
        (carrier, path), photo = file.place, file.photo.id
        for name, content in file.changes.items():
            if content and file.is_ours(name):
                self._ledger.claim(path, name, digest_of(content), photo)
            if not (old := file.fields.get(name)) or name in file.own:
                continue
            # The history has the text that an edit replaces, but not its line breaks.
            if self._overwrite or not content or len(old.strip().splitlines()) > 1:
                backups.keep(self._collection, path, carrier.kind, name, old, photo)
                self._report.overwritten.add(file.photo.path)

    def _replace(self, file: SidecarFile) -> None:
        (carrier, path), folder = file.place, self._collection.folder
        if not self._ledger.stamp(file.photo.path):
            raise OSError("its photo is gone")
        with self._ledger.replacing(path, file.stamp) as draft:
            carrier.write(folder / path, draft, file.changes)
            # The draft's own, so that an edit made just after it lands is still noticed.
            stamp = self._ledger.stamp(str(draft))
        if (
            stamp
            and path == file.photo.path
            and file.stamp == (file.photo.size, file.photo.modified)
        ):
            inventory.note_rewritten(self._collection, file.photo, *stamp)
        file.stamp = stamp
        file.fields = {name: new for name, new in (file.fields | file.changes).items() if new}
        file.own = (file.own - file.changes.keys()) | set(filter(file.is_ours, file.changes))
        self._report.written += path not in self._written  # Its keywords may follow its caption.
        self._written.add(path)

    def _settle(self, file: SidecarFile, state: str | None) -> None:
        """Leave claims on exactly what the file holds."""
        (carrier, path), photo = file.place, file.photo.id
        self._ledger.disclaim(path, photo)
        for name in file.own:
            self._ledger.claim(path, name, digest_of(file.fields[name]), photo)
        self._ledger.note(path, carrier.kind, file.seen(state))


def _state(photo: Photo, place: Place) -> str:
    """A file that must not hide its photo's own texts is looked at again when the photo changes."""
    has_sources = place.carrier.sources(Found(photo.path, photo.size, photo.modified))
    options = place.carrier.options + "+" * (photo.tags is not None)
    return f"{photo.revision}{options}{f' {photo.modified}' if has_sources else ''}"

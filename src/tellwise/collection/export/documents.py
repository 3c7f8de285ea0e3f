"""Keep the files that list a whole folder up to date, unless a person has made or edited them."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from tellwise.collection.export.formats.gallery import MOST_PHOTOS
from tellwise.collection.export.formats.tables import Contents, jsonl_warning
from tellwise.collection.export.ledger import Ledger
from tellwise.collection.export.outputs import DOCUMENTS, Outputs
from tellwise.collection.report import Report
from tellwise.collection.scan.walk import Listing, require_reachable
from tellwise.collection.store import backups
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.files import ABSENT, Seen
from tellwise.collection.store.photo import Photo, file_digest
from tellwise.errors import RequestError

A_PERSONS = "not written, since a person made or edited it"
_MOST_BYTES_KEPT = 500_000_000


class Documents:
    """Writes the whole-folder files. Making one reports those in the way, before any work."""

    def __init__(
        self, collection: Collection, listing: Listing, outputs: Outputs, report: Report
    ) -> None:
        self._collection, self._listing, self._report = collection, listing, report
        self._ledger, self._overwrite = Ledger(collection), outputs.overwrite
        if "html" in outputs.formats and len(listing.photos) > MOST_PHOTOS:
            raise RequestError(
                f"a gallery holds at most {MOST_PHOTOS:,} photos; choose some with --include"
            )
        self.paths: dict[str, str] = {}
        self.warnings: dict[str, str] = {}
        """By path: why a file's usual reader would not take it as it is meant."""
        for kind in filter(DOCUMENTS.__contains__, outputs.formats):
            path = self._path(outputs.out) if outputs.out else DOCUMENTS[kind].name
            with self._ledger.failing_alone(path, report.failed):
                self._needs_backup(path, kind)
                self.paths[kind] = path
        if jsonl := self.paths.get("jsonl"):
            home = (collection.folder / jsonl).parent
            if warning := jsonl_warning(home, self._way_from(jsonl), listing.photos):
                self.warnings[jsonl] = warning

    def write(self) -> None:
        if not self.paths:
            return
        signature, count = hashlib.sha256(), 0
        for photo in self._photos():
            signature.update(ascii((photo.id, photo.path, photo.revision, photo.picture)).encode())
            count += 1
        if count:
            require_reachable(self._collection.folder)
        for kind, path in self.paths.items():
            with self._ledger.failing_alone(path, self._report.failed):
                if count or self._ledger.stamp(path):
                    way = self._way_from(path)
                    self._write(path, kind, f"{kind} {signature.hexdigest()} {way!a}")

    def _write(self, path: str, kind: str, state: str) -> None:
        ledger, folder = self._ledger, self._collection.folder
        stamp, seen = ledger.stamp(path), ledger.seen(path)
        if seen and (seen.size, seen.modified) == stamp and seen.state == state:
            return
        needs_backup = self._needs_backup(path, kind)
        left_out: dict[str, str] = {}
        with ledger.replacing(path, stamp) as draft:
            with draft.open("w", encoding="utf-8", newline="") as out:
                contents = Contents(folder, self._photos, left_out, self._way_from(path))
                DOCUMENTS[kind].write(contents, out)
            digest, written = file_digest(draft) or b"", ledger.stamp(str(draft)) or ABSENT
            ledger.claim(path, kind, digest, None)
            if needs_backup:
                backups.keep(self._collection, path, kind, kind, (folder / path).read_bytes(), None)
                self._report.overwritten.add(path)
        self._report.written += 1
        self._report.failed |= left_out
        with self._collection.db.transaction():
            ledger.disclaim(path, None)
            ledger.claim(path, kind, digest, None)
            ledger.note(path, kind, Seen(None, *written, None, True, None if left_out else state))

    def _needs_backup(self, path: str, kind: str) -> bool:
        """Raises OSError if the file may not be replaced at all."""
        size, _ = self._ledger.stamp(path) or (0, 0)
        if not size:
            return False
        if self._ledger.owns(path, kind, file_digest(self._collection.folder / path) or b""):
            return False
        if not self._overwrite:
            raise OSError(f"{A_PERSONS}; use --out or --overwrite")
        if size > _MOST_BYTES_KEPT:
            raise OSError("it is over 500 MB, too large to keep for `tellwise restore`")
        return True

    def _photos(self) -> Iterator[Photo]:
        captioned = self._collection.photos("captioned")
        return (each for each in captioned if each.path in self._listing.photos and not each.error)

    def _way_from(self, path: str) -> str:
        folder = self._collection.folder
        try:
            return Path(os.path.relpath(folder, (folder / path).parent)).as_posix()
        except ValueError:  # It is on another of Windows's drives.
            return folder.as_posix()

    def _path(self, out: Path) -> str:
        file, folder = Path(os.path.realpath(out)), self._collection.folder
        return (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()

"""How every command starts: scan the folder, and read what people wrote there."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice

from tellwise.collection.export.documents import Documents
from tellwise.collection.export.formats.exiftool import ExifTool
from tellwise.collection.export.ledger import Ledger
from tellwise.collection.export.outputs import Outputs
from tellwise.collection.export.sidecars import Sidecars, Standing
from tellwise.collection.report import Report
from tellwise.collection.scan.refresh import refresh
from tellwise.collection.scan.selection import Selection
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.database import packed
from tellwise.progress import progress_bar

_PHOTOS_AT_ONCE = 200


class Survey:
    """One command's view of the folder: its photos, their sidecars and the whole-folder files."""

    def __init__(
        self,
        collection: Collection,
        outputs: Outputs,
        selection: Selection | None,
        tool: ExifTool,
        report: Report,
    ) -> None:
        if "xmp" in outputs.formats:
            tool.start()
        self.collection, self.tool, self.report = collection, tool, report
        self.listing = refresh(collection, selection)
        report.failed |= self.listing.unreadable
        report.passed_over = self.listing.passed_over
        self.sidecars = Sidecars(collection, self.listing, outputs, tool, report)
        self.documents = Documents(collection, self.listing, outputs, report)

    def paths(self) -> list[str]:
        """Of the selected photos, in the collection's order."""
        return sorted(self.listing.photos, key=packed)

    def read_all(self) -> None:
        for _ in self.standings():
            pass

    def write_all(self) -> None:
        for standings in self.standings():
            self.sidecars.write(standings)

    def standings(self) -> Iterator[Sequence[Standing]]:
        """The selected photos, by path, some at a time."""
        total, done = len(self.listing.photos), 0
        photos = (each for each in self.collection.photos() if each.path in self.listing.photos)
        with progress_bar("Checking", total) as show:
            while some := list(islice(photos, _PHOTOS_AT_ONCE)):
                yield self.sidecars.read(some)
                done += len(some)
                show(done, f"{done:,} of {total:,}")


@contextmanager
def surveying(
    collection: Collection, outputs: Outputs, selection: Selection | None, report: Report
) -> Iterator[Survey]:
    """Unless the collection is a scratch copy, no other command may write files meanwhile."""
    with collection.writing_files(), closing(ExifTool()) as tool:
        survey = Survey(collection, outputs, selection, tool, report)
        if not collection.scratch:
            Ledger(collection).sweep(survey.listing.drafts)
        yield survey

"""A summary of a collection, as its folder is now."""

from typing import Any

from tellwise.collection.export.outputs import Outputs
from tellwise.collection.export.survey import surveying
from tellwise.collection.report import Report
from tellwise.collection.store.backups import restorable
from tellwise.collection.store.collection import Collection


def status_of(collection: Collection) -> dict[str, Any]:
    """Give it a scratch copy, and it changes nothing and waits for no batch."""
    db, report = collection.db, Report()
    # A sidecar that a batch wrote after the copy was made would pass for a person's.
    if not (running := collection.is_busy()):
        with surveying(collection, Outputs(), None, report) as survey:
            survey.read_all()
    counts = collection.counts()
    counts["edited"] += counts["imported"]  # Here it stands for all that people wrote.
    return {
        "folder": str(collection.folder),
        "db": str(db.file) if db.file.exists() else None,
        "running": running,
        "photos": counts.pop("all"),
        **{str(view): count for view, count in counts.items()},
        "missing": collection.count_missing(),
        "feedback": len(collection.feedback()),
        "restorable": restorable(collection),
        "writers": [{"settings": each, "photos": n} for each, n in collection.writers()],
        "failures": report.failed | {each.path: each.error for each in collection.photos("failed")},
        "kept": report.kept,
    }

"""A summary of a collection, as its folder is now."""

import json
from typing import Any

from tellwise.collection.export.outputs import Outputs
from tellwise.collection.export.restore import restorable
from tellwise.collection.export.survey import surveying
from tellwise.collection.report import Report
from tellwise.collection.store.collection import Collection


def status_of(collection: Collection) -> dict[str, Any]:
    """Give it a scratch copy, and it changes nothing and waits for no batch."""
    db, report = collection.db, Report()
    # A sidecar that a batch wrote after the copy was made would pass for a person's.
    if not (running := collection.is_busy()):
        with surveying(collection, Outputs(), None, report) as survey:
            survey.read_all()
    writers = db.rows(
        "SELECT settings, count(*) FROM photos, writers WHERE writers.id = writer AND NOT missing"
        " GROUP BY writer ORDER BY 2 DESC"
    )
    counts = collection.counts()
    counts["edited"] += counts["imported"]  # Here it stands for all that people wrote.
    return {
        "folder": str(collection.folder),
        "db": str(db.file) if db.file.exists() else None,
        "running": running,
        "photos": counts.pop("all"),
        **{str(view): count for view, count in counts.items()},
        "missing": db.value("SELECT count(*) FROM photos WHERE missing AND caption IS NOT NULL"),
        "feedback": db.value("SELECT count(*) FROM lessons"),
        "restorable": restorable(collection),
        "writers": [{"settings": json.loads(w), "photos": n} for w, n in writers],
        "failures": report.failed | {each.path: each.error for each in collection.photos("failed")},
        "kept": report.kept,
    }

"""Write what is stored. A model is run only for keywords."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tellwise.collection.export.keywords import Tagger, tag_along
from tellwise.collection.export.outputs import Outputs
from tellwise.collection.export.survey import surveying
from tellwise.collection.report import Report
from tellwise.collection.scan.selection import Selection
from tellwise.collection.store.collection import Collection


@dataclass
class ExportReport(Report):
    warnings: dict[str, str] = field(default_factory=dict)
    """As `Documents.warnings`."""


def export(
    collection: Collection,
    outputs: Outputs,
    selection: Selection | None = None,
    open_tagger: Callable[[], Tagger] | None = None,
) -> ExportReport:
    """`done` counts the photos with a text, and `skipped` the others.

    open_tagger: without it, a photo that has no tags yet gets no keywords.
    """
    report = ExportReport()
    with surveying(collection, outputs, selection, report) as survey:
        if outputs.xmp_keywords and open_tagger:
            survey.read_all()  # A file may bring a photo its first caption.
            tag_along(survey, open_tagger)
        for standings in survey.standings():
            survey.sidecars.write(standings)
            exported = sum(s.photo.caption is not None and not s.photo.error for s in standings)
            report.done += exported
            report.skipped += len(standings) - exported
        survey.documents.write()
        report.warnings = survey.documents.warnings
    return report

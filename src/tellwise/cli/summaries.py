"""What the commands on collections print."""

import json
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tellwise.cli.output import complain, print_json, printable
from tellwise.collection.batch.plan import Plan, steps_of
from tellwise.collection.export.survey import Survey
from tellwise.collection.report import Report
from tellwise.results import Caption, as_record

if TYPE_CHECKING:
    from tellwise.collection.cluster.pieces import Work

_MOST_WARNINGS = 20
_COUNTS = {
    "photos": "photos",
    "captioned": "captioned",
    "uncaptioned": "not captioned",
    "edited": "written by a person",
    "approved": "approved",
    "decorative": "decorative",
    "doubtful": "doubtful",
    "unmet": "miss a limit",
    "failed": "unreadable",
    "missing": "gone, with their text kept",
    "feedback": "events of feedback",
    "restorable": "for `tellwise restore`",
}


def warn_ahead(folder: Path, report: Report) -> None:
    for path, cause in report.failed.items():
        complain(f"warning: {folder / path}: {cause}")


@contextmanager
def following(
    folder: Path, survey: Survey, plan: Plan, *, as_json: bool
) -> Iterator[Callable[[str, Caption], None]]:
    """Yield what to call with each caption. The summary comes even if the run is cut short."""
    report, out = survey.report, sys.stdout  # A progress bar takes over sys.stdout.
    waiting = deque(survey.paths() if as_json else ())

    def print_line(path: str, record: dict[str, Any]) -> None:
        print(json.dumps({"image": str(folder / path), **record}), file=out)

    def catch_up(until: str | None) -> None:
        while waiting and (path := waiting.popleft()) != until:
            if path in report.failed:
                print_line(path, {"status": "failed", "error": report.failed[path]})
            elif photo := survey.collection.at(path):
                texts = {"caption": photo.caption, "author": photo.author}
                print_line(path, {"status": "skipped", **texts})

    def on_caption(path: str, result: Caption) -> None:
        if as_json:
            catch_up(path)
            print_line(path, {"status": "done", **as_record(result), "author": "model"})

    try:
        yield on_caption
        catch_up(None)
    finally:
        _show_problems(folder, report)
        for advice in _advice(survey, plan):
            complain(advice)
        by_person = f" ({report.by_person:,} with a person's text)" if report.by_person else ""
        (complain if as_json else print)(
            f"{report.done:,} done, {report.skipped:,} skipped{by_person}, "
            f"{len(report.unmet):,} unmet, {len(report.failed):,} failed; "
            f"{_many(report.written, 'file')} written."
        )


def show_plan(folder: Path, survey: Survey, plan: Plan, *, as_json: bool) -> None:
    for step in steps_of(survey, plan):
        files = [str(folder / path) for path in step.files]
        if as_json:
            print_json({"image": str(folder / step.path), "plan": step.action, "files": files})
        elif step.action != "skip":
            targets = f" -> {', '.join(files)}" if files else ""
            print(printable(f"{step.action:<9} {folder / step.path}{targets}"))
    _show_problems(folder, survey.report)
    say = complain if as_json else print
    for path in survey.documents.paths.values():
        say(printable(f"{'update':<9} {folder / path}"))
    skipped = len(survey.listing.photos) - len(plan.captions)
    say(
        f"Would caption {_many(len(plan.captions), 'photo')} and skip {skipped:,}. Nothing changed."
    )


def show_cluster_plan(work: "Work", report: Report) -> None:
    _show_problems(work.folder, report)
    photos = _many(sum(len(piece.photos) for piece in work.pieces), "photo")
    shards = _many(len({piece.shard for piece in work.pieces if piece.shard}), "shard")
    print(
        f"Would caption {photos} and {shards} in {_many(len(work.pieces), 'piece')}, and skip "
        f"{_many(report.skipped, 'photo')} and {_many(work.finished_shards, 'shard')}. "
        "Nothing changed."
    )


def show_cluster_run(work: "Work", report: Report) -> None:
    _show_problems(work.folder, report)
    if not work.sources:
        complain("No photos or shards were found.")
    shards = f" (and {_many(work.finished_shards, 'shard')})" if work.finished_shards else ""
    print(
        f"{report.done:,} done, {report.skipped:,} skipped{shards}, {len(report.unmet):,} unmet, "
        f"{len(report.failed):,} failed; {_many(report.written, 'file')} written."
    )


def show_export(folder: Path, report: Report) -> None:
    _show_problems(folder, report)
    print(
        f"{_many(report.done, 'photo')} exported, {report.skipped:,} without a caption, "
        f"{len(report.failed):,} failed; {_many(report.written, 'file')} written."
    )


def show_restore(folder: Path, report: Report) -> None:
    _show_problems(folder, report)
    if report.done or report.written or report.failed:
        texts, files = _many(report.done, "text"), _many(report.written, "file")
        print(f"Restored {texts} in the collection, and wrote {files}.")
    else:
        print("There is nothing to restore.")


def show_status(status: dict[str, Any]) -> None:
    print(printable(f"{status['folder']}, kept in {status['db'] or 'no collection yet'}"))
    if status["running"]:
        print("A batch or an export is running.")
    for name, words in _COUNTS.items():
        if status[name] or name in ("photos", "captioned"):
            print(f"{status[name]:>9,}  {words}")
    for writer in status["writers"]:
        settings = ", ".join(f"{name} {value}" for name, value in writer["settings"].items())
        print(printable(f"{writer['photos']:>9,}  by {settings}"))
    for label, problems in (("failed", status["failures"]), ("kept", status["kept"])):
        for path, cause in problems.items():
            print(printable(f"{label}: {path}: {cause}"))


def _show_problems(folder: Path, report: Report) -> None:
    unmet = {path: "; ".join(limits) for path, limits in report.unmet.items()}
    for label, warnings in (("unmet", unmet), ("doubtful", report.doubtful), ("kept", report.kept)):
        for path in list(warnings)[:_MOST_WARNINGS]:
            complain(f"{label}: {folder / path}: {warnings[path]}")
        if len(warnings) > _MOST_WARNINGS:
            complain(f"{label}: and {len(warnings) - _MOST_WARNINGS:,} more")
    for path in sorted(report.failed):
        complain(f"error: {folder / path}: {report.failed[path]}")
    if others := report.passed_over:
        kinds = ", ".join(f"{others[suffix]:,} {suffix}" for suffix in sorted(others))
        pictures = _many(others.total(), "picture")
        complain(f"Passed over {pictures} in formats that Tellwise cannot read: {kinds}.")
    if report.overwritten:
        replaced = _many(len(report.overwritten), "text")
        complain(f"Replaced {replaced} of a person's, which `tellwise restore` puts back.")


def _advice(survey: Survey, plan: Plan) -> Iterator[str]:
    report = survey.report
    if not survey.listing.photos:
        yield "No photos were found."
    if report.other_settings:
        others = _many(report.other_settings, "photo")
        yield f"Skipped {others} captioned with other settings, which --redo refreshes."
    if report.done and not plan.job.outputs.formats:
        yield "The captions are in the collection; `tellwise export` writes them to files."


def _many(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"

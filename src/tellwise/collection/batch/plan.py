"""Which photos a batch captions, decided without decoding any."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from tellwise.collection.batch.job import BatchJob
from tellwise.collection.export.sidecars import Standing
from tellwise.collection.export.survey import Survey
from tellwise.collection.scan.looks import needs_a_look
from tellwise.collection.store import runs


@dataclass
class Plan:
    """What one batch has to do, by path, in the collection's order."""

    job: BatchJob
    run: int
    looks: list[str] = field(default_factory=list)
    """The photos to decode: those to caption, and those to check."""
    captions: set[str] = field(default_factory=set)
    behind: list[str] = field(default_factory=list)
    """The other photos whose files lack their text."""

    def wants_caption(self, standing: Standing, *, new_picture: bool = False) -> bool:
        photo, overwrite = standing.photo, self.job.outputs.overwrite
        if (photo.protected or standing.held) and not overwrite:
            return False
        again = (self.job.redo or overwrite) and photo.run != self.run
        return photo.caption is None or again or new_picture


class Step(NamedTuple):
    path: str
    action: str
    files: list[str]


def plan_of(survey: Survey, job: BatchJob) -> Plan:
    asked = json.dumps([job.settings, job.redo, job.outputs.overwrite], sort_keys=True)
    plan = Plan(job, runs.start(survey.collection, asked))
    for standings in survey.standings():
        for standing in standings:
            path = standing.photo.path
            if plan.wants_caption(standing):
                plan.captions.add(path)
            if path in plan.captions or needs_a_look(standing.photo):
                plan.looks.append(path)
                continue
            count_skipped(survey, job, standing)
            if standing.behind:
                plan.behind.append(path)
    return plan


def steps_of(survey: Survey, plan: Plan) -> Iterator[Step]:
    """The plan for each photo, for a person to read."""
    for standing in (each for some in survey.standings() for each in some):
        photo, persons = standing.photo, standing.photo.protected or standing.held
        if photo.path in plan.captions:
            action = "overwrite" if persons else "caption" if photo.caption is None else "redo"
            yield Step(photo.path, action, survey.sidecars.paths(photo))
        elif files := survey.sidecars.outdated(standing):
            yield Step(photo.path, "write", files)
        else:
            yield Step(photo.path, "keep" if persons else "check" if photo.changed else "skip", [])


def count_skipped(survey: Survey, job: BatchJob, standing: Standing) -> None:
    photo = standing.photo
    survey.report.skipped += 1
    if photo.protected or standing.held:
        survey.report.by_person += 1
    elif photo.writer:
        survey.report.other_settings += _style(photo.writer) != _without_version(job.settings)


@cache
def _style(writer: str) -> dict[str, object]:
    return _without_version(json.loads(writer))


def _without_version(settings: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in settings.items() if name != "tellwise"}

"""`tellwise batch --ray`."""

import importlib.util
import re
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

import typer

from tellwise.cli import options, summaries
from tellwise.cli.output import complain
from tellwise.collection.batch.job import BatchJob
from tellwise.collection.export.outputs import format_names
from tellwise.collection.report import Report
from tellwise.errors import ModelError, RequestError
from tellwise.models.devices import choose_device

# These belong to a collection, which a cluster's job does not have.
_ONE_MACHINE_ONLY = "redo index overwrite db json xmp_place xmp_description xmp_keywords".split()
_ADDRESS = re.compile(r"[a-z][a-z0-9]+:/")


def batch_on_ray(context: typer.Context, source: Path) -> Report:
    given, report = context.params, Report()
    for name in filter(given.get, _ONE_MACHINE_ONLY):
        raise RequestError(f"--{name.replace('_', '-')} cannot be used with --ray")
    if not given["out"]:
        raise RequestError("--ray needs --out FOLDER, for its Parquet or JSON Lines files")
    for path in filter(_ADDRESS.match, map(str, (source, given["out"]))):
        raise RequestError(f"{path}: --ray takes folders; mount the bucket on every machine")
    if (device := given["device"].strip().lower()).startswith("cuda:"):
        raise RequestError("Ray gives each worker its GPU; use --device cuda")
    if device not in ("auto", "cuda"):  # Those two are for each worker's machine to settle.
        choose_device(device)
    if not all(map(importlib.util.find_spec, ("ray", "pyarrow"))):
        raise ModelError('--ray needs Ray: pip install ".[cluster]"')

    from tellwise.captioner import Captioner
    from tellwise.collection.cluster.parts import Parts
    from tellwise.collection.cluster.pieces import source_folder, work_left
    from tellwise.collection.cluster.run import Cluster, run
    from tellwise.collection.cluster.session import checked_address

    lexicon = given["lexicon"] and Path(given["lexicon"])
    ratings = options.ratings_of(lexicon, given["lexicon_scale"])
    job = BatchJob(options.choices_of(context), given["model"], lexicon, given["dense"])
    job = replace(job, tags=options.tags_of(context), paragraphs=False)  # a row has no such column
    if job.spec.is_remote:  # A worker only sends requests, and needs no GPU.
        device = "cpu" if device == "auto" else device
    cluster = Cluster(checked_address(given["ray"]), device, given["workers"])
    open_model = partial(Captioner, job.spec.name or None, device=device, lexicon=ratings)
    kind = ",".join(format_names(given["write"] or ["parquet"]))
    parts = Parts(Path(given["out"]), kind, source_folder(source), job)
    with nullcontext() if given["dry_run"] else parts.held():
        work = work_left(source, given["include"] or (), given["exclude"] or (), parts, report)
        if given["dry_run"]:
            summaries.show_cluster_plan(work, report)
            return report
        if job.spec.notice and work.pieces:  # What the workers say is not shown.
            complain(job.spec.notice)
        try:
            run(work, job, open_model, cluster, parts, report)
        finally:
            summaries.show_cluster_run(work, report)
    return report

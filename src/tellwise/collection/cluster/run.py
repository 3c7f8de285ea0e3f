"""Hand the pieces to Ray, and keep each one's captions as it comes back."""

import sys
import time
from collections.abc import Callable, Generator
from contextlib import closing, redirect_stdout
from typing import NamedTuple

from tellwise.collection.batch.job import BatchJob, Model
from tellwise.collection.cluster.allocation import allocate
from tellwise.collection.cluster.parts import Parts
from tellwise.collection.cluster.pieces import Work
from tellwise.collection.cluster.session import LOCAL, connected
from tellwise.collection.cluster.worker import Outcome, path_of
from tellwise.collection.report import Report
from tellwise.progress import progress_bar


class Cluster(NamedTuple):
    address: str
    device: str
    workers: int | None


def run(
    work: Work,
    job: BatchJob,
    open_model: Callable[[], Model],
    cluster: Cluster,
    parts: Parts,
    report: Report,
) -> None:
    """open_model is sent to the actors. With nothing left to do, Ray is not started."""
    if not (total := len(work.pieces)):
        return
    of_shards = {piece.part for piece in work.pieces if piece.shard}
    with (
        redirect_stdout(sys.stderr),  # Ray prints its news of lost workers.
        closing(_on_ray(work, job, open_model, cluster)) as outcomes,
        progress_bar("Captioning", total) as show,
    ):
        started = time.monotonic()
        for count, (part, rows, failed) in enumerate(outcomes, 1):
            if part in of_shards:
                parts.add(part, rows, finished=not failed)
            elif rows:  # A loose photo that failed is in no part, so it is tried again.
                parts.add(part, rows, finished=True)
            report.done += len(rows)
            report.written += bool(rows)
            report.failed |= failed
            for row in rows:
                if not row["met"]:
                    report.unmet[path_of(row["shard"], row["image"])] = (row["unmet"],)
            rate = report.done / (time.monotonic() - started)
            show(count, f"{report.done:,} done, {rate:,.1f} a second")


def _on_ray(
    work: Work, job: BatchJob, open_model: Callable[[], Model], cluster: Cluster
) -> Generator[Outcome, None, None]:
    with connected(cluster.address):
        from tellwise.collection.cluster.actors import machines, outcomes

        alone = cluster.address == LOCAL
        allocation = allocate(machines(), cluster.device, cluster.workers, len(work.pieces), alone)
        yield from outcomes(work.folder, job, open_model, work.pieces, allocation)

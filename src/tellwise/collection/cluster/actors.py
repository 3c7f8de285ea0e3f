"""Run pieces through Ray Data, one model an actor. Import this only inside `session.connected`."""

import json
import logging
import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import ray
import ray.data

from tellwise.collection.batch.job import BatchJob, Model
from tellwise.collection.cluster.allocation import Allocation
from tellwise.collection.cluster.pieces import Piece
from tellwise.collection.cluster.worker import Outcome, Worker
from tellwise.collection.store.database import CollectionError
from tellwise.errors import RequestError, TellwiseError

_RETRIES = 5  # Left alone, Ray would start a piece that runs out of memory again for ever.

_log = logging.getLogger(__name__)


def machines() -> list[dict[str, float]]:
    return [node["Resources"] for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]


def outcomes(
    folder: Path,
    job: BatchJob,
    open_model: Callable[[], Model],
    pieces: Sequence[Piece],
    allocation: Allocation,
) -> Iterator[Outcome]:
    """One for each piece, as they finish. Ray gives a lost actor's piece to another."""
    _configure(ray.data.DataContext.get_current())
    _log.info("Starting %d worker%s", allocation.workers, "s" * (allocation.workers != 1))
    # As JSON, since Arrow cannot hold a file's name that is not UTF-8.
    items = [{"piece": json.dumps(piece)} for piece in pieces]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "`ray_remote_args`")  # Retries have no other option yet.
        results = ray.data.from_items(items, override_num_blocks=len(items)).map(
            _Actor,
            fn_constructor_args=(folder, job, open_model, math.ceil(allocation.cores)),
            compute=ray.data.ActorPoolStrategy(
                size=allocation.workers, max_tasks_in_flight_per_actor=1
            ),
            num_cpus=allocation.cores,
            num_gpus=allocation.gpus,
            memory=allocation.memory or None,
            max_task_retries=_RETRIES,
        )
    try:
        for block in results.iter_batches(batch_size=None, prefetch_batches=0):
            for answer in map(json.loads, block["answer"]):
                if isinstance(answer, dict):
                    kind = RequestError if answer["wrong_call"] else CollectionError
                    raise kind(answer["stop"])
                yield Outcome(*answer)
    except ray.exceptions.RayError as error:
        cause = " ".join(str(error).strip().splitlines()[-1:])
        raise CollectionError(f"Ray gave up: {cause}; run again to go on") from error


def _configure(context: ray.data.DataContext) -> None:
    context.enable_progress_bars = context.print_on_execution_start = False
    context.max_consecutive_actor_init_deaths = _RETRIES
    context.execution_no_progress_timeout_s = -1  # A piece may take longer than its half hour.
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)


class _Actor:
    def __init__(
        self, folder: Path, job: BatchJob, open_model: Callable[[], Model], cores: int
    ) -> None:
        def open_within_cores() -> Model:
            from tellwise.graphs.threads import share_the_cpu

            share_the_cpu(cores)
            return open_model()

        self._worker = Worker(folder, job, open_within_cores)

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        try:
            answer: object = self._worker.do(Piece(*json.loads(row["piece"])))
        except TellwiseError as error:  # Raised, it would reach the user inside a traceback.
            answer = {"stop": str(error), "wrong_call": isinstance(error, RequestError)}
        return {"answer": json.dumps(answer)}

"""How many models a cluster runs at once."""

import importlib.util
import logging
import math
from collections.abc import Sequence
from typing import NamedTuple

from tellwise.errors import RequestError

_CORES_A_WORKER, _BYTES_A_WORKER = 2, 3 * 2**30

_log = logging.getLogger(__name__)


class Allocation(NamedTuple):
    """How many actors there are, and what each reserves."""

    workers: int
    cores: float
    gpus: int
    memory: int


def allocate(
    machines: Sequence[dict[str, float]], device: str, workers: int | None, pieces: int, alone: bool
) -> Allocation:
    """Unless told, one for each GPU or as many as fit. Alone, they share all of the cores."""
    gpus = int(sum(each.get("GPU", 0) for each in machines))
    has_torch = importlib.util.find_spec("torch") is not None
    on_gpus = device == "cuda" or (device == "auto" and gpus > 0 and has_torch)
    if (
        alone and on_gpus and (workers or 1) > gpus
    ):  # No more will come, so Ray would wait for ever.
        raise RequestError(f"each worker needs a GPU of its own, and this machine has {gpus}")
    fitting = sum(
        min(each.get("CPU", 0) // _CORES_A_WORKER, each.get("memory", 0) // _BYTES_A_WORKER)
        for each in machines
    )
    count = min(workers or (gpus if on_gpus else int(fitting)) or 1, pieces)
    if not alone:
        if not fitting or (on_gpus and not gpus):
            _log.info("Waiting for a machine with 2 cores%s and 3 GB", ", a GPU" * on_gpus)
        return Allocation(count, _CORES_A_WORKER, int(on_gpus), _BYTES_A_WORKER)
    cores = machines[0]["CPU"]
    return Allocation(
        count, cores // count or math.floor(1000 * cores / count) / 1000, int(on_gpus), 0
    )

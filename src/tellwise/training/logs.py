"""A run's curves, for TensorBoard."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

Log = Callable[[str, float, int], None]
"""Takes a curve's name, its value and the step."""


@contextmanager
def logging_to(folder: Path | None, first_step: int) -> Iterator[Log]:
    """What an interrupted run logged from `first_step` on is hidden, as those steps are redone."""
    if folder is None:
        yield lambda name, value, step: None
        return
    from torch.utils.tensorboard import SummaryWriter

    with SummaryWriter(str(folder), purge_step=first_step, flush_secs=30) as writer:
        yield writer.add_scalar

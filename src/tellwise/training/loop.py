"""The one training loop: resumable, seeded, and on as many processes as Accelerate starts."""

import logging
import math
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import torch
from accelerate import Accelerator
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from tellwise.errors import ModelError, RequestError
from tellwise.progress import progress_bar
from tellwise.storage import replacing
from tellwise.training.logs import logging_to

_VERSION = 1
_WARM_UP = 0.03
_FINAL_RATE = 0.02
_SECONDS_BETWEEN_SAVES = 120
_VALIDATIONS = 5

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Budget:
    """How long to train: `minutes` of optimisation if given, else `steps`."""

    steps: int
    minutes: float | None = None

    def spent(self, step: int, seconds: float) -> float:
        return seconds / (60 * self.minutes) if self.minutes else step / self.steps


def usual_rate(step: int, spent: float) -> float:
    """Up over the warm-up, level until halfway, then down."""
    return max(min(spent / _WARM_UP, 1, 2 * (1 - spent)), _FINAL_RATE)


@dataclass(frozen=True)
class Task:
    model: torch.nn.Module
    """Called with a batch; returns the loss."""
    optimiser: torch.optim.Optimizer
    batch: Callable[[int], object]
    """The same batch for the same number, which is what makes a resumed run exact."""
    export: Callable[[], None]
    """Writes the model as it stands in the form that users load."""
    fingerprint: str
    """Of the data, recipe and seed. A checkpoint with another one is not resumed."""
    validation: Callable[[], Iterable[object]] = tuple
    """Gives the held-out batches."""
    rate: Callable[[int, float], float] = usual_rate
    """The share of the peak learning rate, by the step and the share of the budget spent."""
    clip: float = 1.0


def run(task: Task, budget: Budget, checkpoint: Path, accelerator: Accelerator) -> int:
    """Train until the budget is spent, and return the number of steps made in all."""
    peak_rates = [group["lr"] for group in task.optimiser.param_groups]
    step, seconds = _resume(task, checkpoint)
    model, optimiser = accelerator.prepare(task.model, task.optimiser)
    saved_at = seconds
    losses: deque[float] = deque(maxlen=50)
    is_main = accelerator.is_main_process
    curves = checkpoint.parent / "logs" / checkpoint.stem if is_main else None
    with (
        progress_bar("Training", 100, visible=is_main) as report,
        logging_to(curves, step + 1) as log,
    ):
        while (spent := budget.spent(step, seconds)) < 1:
            started = time.monotonic()
            for group, peak in zip(optimiser.param_groups, peak_rates, strict=True):
                group["lr"] = peak * task.rate(step, spent)
            loss = model(task.batch(step * accelerator.num_processes + accelerator.process_index))
            accelerator.backward(loss)
            accelerator.clip_grad_norm_(model.parameters(), task.clip)
            optimiser.step()
            optimiser.zero_grad()
            # Averaged, so that every process agrees on when the time is up.
            figures = torch.tensor([loss.item(), time.monotonic() - started], device=loss.device)
            mean_loss, duration = accelerator.reduce(figures, "mean").tolist()
            if not math.isfinite(mean_loss):
                raise ModelError(f"training diverged at step {step}; lower the learning rate")
            step, seconds = step + 1, seconds + duration
            losses.append(mean_loss)
            log("loss/training", mean_loss, step)
            log("learning rate", optimiser.param_groups[0]["lr"], step)
            before, spent = spent, min(budget.spent(step, seconds), 1)
            report(100 * spent, f"step {step}, loss {sum(losses) / len(losses):.3f}")
            if is_main and (spent == 1 or seconds - saved_at >= _SECONDS_BETWEEN_SAVES):
                _save(task, checkpoint, step, seconds)
                task.export()
                saved_at = seconds
            is_due = int(spent * _VALIDATIONS) > int(before * _VALIDATIONS)
            if is_main and is_due and (held_out := _validate(task)) is not None:
                log("loss/validation", held_out, step)
                _log.info("Validation loss after step %s: %.3f", step, held_out)
    if is_main and not losses:
        task.export()
    accelerator.wait_for_everyone()
    return step


def _validate(task: Task) -> float | None:
    """The mean loss on held-out batches, with the same random draws every time."""
    task.model.eval()
    with torch.no_grad(), torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        losses = [task.model(batch).item() for batch in task.validation()]
    task.model.train()
    return sum(losses) / len(losses) if losses else None


def _trained(task: Task) -> dict[str, torch.nn.Parameter]:
    return {name: value for name, value in task.model.named_parameters() if value.requires_grad}


def _save(task: Task, path: Path, step: int, seconds: float) -> None:
    tensors = {}
    for name, parameter in _trained(task).items():
        tensors[f"{name}/weight"] = parameter.detach()
        tensors |= {
            f"{name}/{key}": value for key, value in task.optimiser.state[parameter].items()
        }
    about = {"version": _VERSION, "fingerprint": task.fingerprint, "step": step, "seconds": seconds}
    with replacing(path) as draft:
        draft.write_bytes(save(tensors, {key: str(value) for key, value in about.items()}))


def _resume(task: Task, path: Path) -> tuple[int, float]:
    if not path.is_file():
        return 0, 0.0
    try:
        with safe_open(path, "pt") as file:
            about, keys = file.metadata() or {}, file.keys()
            tensors = {key: file.get_tensor(key).clone() for key in keys}
        version, fingerprint = int(about["version"]), about["fingerprint"]
        step, seconds = int(about["step"]), float(about["seconds"])
    except (SafetensorError, KeyError, ValueError) as error:
        raise ModelError(f"{path}: damaged; delete it to start again") from error
    if version > _VERSION:
        raise ModelError(f"{path}: made by a newer Tellwise; upgrade to resume it")
    if fingerprint != task.fingerprint:
        raise RequestError(
            f"{path.parent} holds a run with other captions, recipe or seed; choose another --out"
        )
    parameters = _trained(task)
    for key, value in tensors.items():
        name, _, part = key.partition("/")
        if part == "weight":
            parameters[name].data.copy_(value)
        else:
            task.optimiser.state[parameters[name]][part] = value
    task.optimiser.load_state_dict(task.optimiser.state_dict())  # moves the state to its device
    _log.info("Resuming after step %s", step)
    return step, seconds

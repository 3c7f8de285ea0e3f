"""What the training scripts share: their options, and an optimiser on a schedule."""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor

from scripts.tuning.labels import Labels
from scripts.tuning.network import Network
from tellwise.models.engine.adapter import DEFAULT_LAYOUT, Adapter
from tellwise.models.engine.base import SMOLVLM, BaseModel, default_base
from tellwise.training.adapter import adamw
from tellwise.training.recipe import Recipe

_WARM_UP = 15  # steps
_LINES = 25


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument("data", type=Path, help="holds coco/ and wild/")
    made.add_argument("out", type=Path)
    made.add_argument("--base", type=Path, help="a copy of the base model's files")
    made.add_argument(
        "--cache", type=Path, default=Path("runs"), help="for image tokens and labels"
    )
    made.add_argument("--steps", type=int, default=1000)
    made.add_argument("--seconds", type=float, default=float("inf"), help="end sooner if need be")
    made.add_argument("--batch", type=int, default=24, help="photos a step")
    made.add_argument("--start", type=Path, help="the folder of an adapter to go on from")
    made.add_argument("--only", type=Path, help="lists the pictures to use, a path in DATA a line")
    return made


def base_of(options: argparse.Namespace) -> BaseModel:
    options.cache.mkdir(parents=True, exist_ok=True)
    options.out.mkdir(parents=True, exist_ok=True)
    return BaseModel(options.base, SMOLVLM.name) if options.base else default_base()


def starting_adapter(options: argparse.Namespace, base: BaseModel) -> Adapter:
    if options.start:
        return Adapter.load(options.start, base)
    return Adapter.untrained(base.decoder, DEFAULT_LAYOUT)


def chosen(options: argparse.Namespace, labels: dict[Path, Labels]) -> dict[Path, Labels]:
    if not options.only:
        return labels
    paths = (options.data / name for name in options.only.read_text("utf-8").split())
    return {path: labels[path] for path in paths if path in labels}


class Trainer:
    """AdamW, level to halfway and then linearly down, in steps or seconds, whichever run out."""

    def __init__(
        self, network: Network, options: argparse.Namespace, rate: float, control_rate: float
    ) -> None:
        recipe = Recipe(learning_rate=rate, control_learning_rate=control_rate)
        self._optimiser, self._rates = adamw(network.decoder, recipe), (rate, control_rate)
        self._network, self._options = network, options
        self._figures: dict[str, list[float]] = defaultdict(list)
        self._steps, self._share = 0, 0.0

    def __iter__(self) -> Iterator[float]:
        """The share of the run that is done, before each round."""
        start, lines = time.monotonic(), 0
        while self._share < 1:
            yield self._share
            seconds = time.monotonic() - start
            self._share = max(self._steps / self._options.steps, seconds / self._options.seconds)
            if self._share * _LINES >= lines + 1:
                lines = int(self._share * _LINES)
                means = (f"{name} {sum(it) / len(it):.3f}" for name, it in self._figures.items())
                print(f"step {self._steps}, {seconds:.0f} s:", ", ".join(means), flush=True)
                self._figures.clear()

    def step(self, loss: Tensor) -> None:
        self._steps += 1
        factor = min(self._steps / _WARM_UP, 1, 2 * (1 - self._share))
        for group, rate in zip(self._optimiser.param_groups, self._rates, strict=True):
            group["lr"] = rate * factor
        loss.backward()
        norm = torch.nn.utils.clip_grad_norm_(self._network.decoder.parameters(), 1.0)
        if norm.isfinite():
            self._optimiser.step()
        self._optimiser.zero_grad()
        self.note(loss=loss.item())

    def note(self, **figures: float) -> None:
        for name, figure in figures.items():
            self._figures[name].append(float(figure))

    def save(self, name: str) -> None:
        folder = self._options.out / name
        folder.mkdir(parents=True, exist_ok=True)
        self._network.decoder.trained_adapter().save(folder, self._network.base)

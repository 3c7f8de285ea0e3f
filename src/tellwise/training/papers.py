"""What the training of the three published architectures shares."""

import hashlib
import json
import logging
import math
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import torch
from accelerate import Accelerator
from torch import Tensor

from tellwise.errors import DataError, ImageError, RequestError
from tellwise.models.devices import choose_device
from tellwise.models.engine.adapter import Role
from tellwise.models.papers import model_file
from tellwise.models.papers.features import Eyes
from tellwise.models.papers.network import Inputs, Network, Recipe, stacked
from tellwise.models.torch_devices import has_bf16, torch_device
from tellwise.progress import tracked
from tellwise.storage import cache_folder, replacing
from tellwise.training import loop
from tellwise.version import __version__

_Item = TypeVar("_Item")

_PHOTOS_FOR_STATISTICS = 2000
_BYTES_KEPT = 2**31
_BATCHES_SORTED_TOGETHER = 50

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    out: Path
    steps: int | None = None
    minutes: float | None = None
    seed: int = 0
    device: str = "auto"


class Run:
    """Encodes the photos, feeds a network with them, and trains it a stage at a time."""

    def __init__(
        self, architecture: str, recipe: Recipe, options: Options, photos: Sequence[Path]
    ) -> None:
        self.options, self._recipe = options, recipe
        _claim(options.out, architecture)
        device = choose_device(options.device)
        if device.startswith("cuda:"):
            torch.cuda.set_device(device)
        self.accelerator = Accelerator(cpu=torch_device(device).type == "cpu")
        self._eyes = Eyes(recipe.sight)
        self._bf16 = recipe.bf16 and has_bf16(self.accelerator.device)
        self._encode(list(dict.fromkeys(photos)))
        self.widths = {name: it.shape[-1] for name, it in self._eyes.cached(photos[0]).items()}
        torch.manual_seed(options.seed)

    def tracked(self, title: str, items: Sequence[_Item]) -> Iterable[_Item]:
        return tracked(title, items, visible=self.accelerator.is_main_process)

    def adopt(self, network: Network[Any], photos: Sequence[Path]) -> None:
        """Fit the network's reductions to these photos; `inputs` then serves it."""
        network.fit_reductions(map(self._eyes.cached, photos[:_PHOTOS_FOR_STATISTICS]))
        network.to(self.accelerator.device)

        def taken(photo: Path) -> Inputs:
            inputs = network.take(self._eyes.cached(photo))
            for name in network.reductions if self._bf16 else ():
                inputs[name] = inputs[name].bfloat16()
            return inputs

        size = sum(values.nbytes for values in taken(photos[0]).values())
        self._taken = lru_cache(_BYTES_KEPT // size)(taken)

    def inputs(self, photos: Iterable[Path]) -> Inputs:
        return stacked([self._taken(photo) for photo in photos])

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.accelerator.device.type, torch.bfloat16, self._bf16)

    def remembered(self, given: object, compute: Callable[[], Any]) -> Any:
        """Slow work on text, kept as JSON under the repr of all that it depends on."""
        path = cache_folder() / "texts" / f"{_digest([__version__, given])}.json"
        with self.accelerator.local_main_process_first():
            try:
                return json.loads(path.read_bytes())
            except (OSError, ValueError):  # not there yet, or damaged
                text = json.dumps(compute())
                with replacing(path) as draft:
                    draft.write_text(text)
                return json.loads(text)

    def train(
        self,
        module: torch.nn.Module,
        optimiser: torch.optim.Optimizer,
        batch: Callable[[int], tuple[Any, ...]],
        budget: loop.Budget,
        *,
        content: object,
        checkpoint: str = "checkpoint",
        **task: Any,
    ) -> int:
        """`batch` gives the module's arguments; the repr of `content` tells data apart."""

        def seeded(number: int) -> tuple[Any, ...]:
            # So that dropout, too, is the same after resuming.
            torch.manual_seed(random.Random(f"{self.options.seed} {number}").getrandbits(32))
            return batch(number)

        lengths = ("epochs", "steps", "region_steps", "fusion_steps")
        settings = {name: it for name, it in asdict(self._recipe).items() if name not in lengths}
        _log.info("Training on %s%s", self.accelerator.device, " in bf16" if self._bf16 else "")
        described = _digest([self.options.seed, settings, content])
        whole = loop.Task(
            _Loss(module, self.autocast), optimiser, seeded, fingerprint=described, **task
        )
        path = self.options.out / f"{checkpoint}.safetensors"
        return loop.run(whole, budget, path, self.accelerator)

    def _encode(self, photos: Sequence[Path]) -> None:
        """Every photo now, so that unreadable ones are named before the long work."""
        unreadable = []
        with self.accelerator.local_main_process_first():
            for photo in self.tracked("Encoding photos", photos):
                try:
                    self._eyes.cached(photo)
                except ImageError as error:
                    unreadable.append(str(error))
        if unreadable:
            raise DataError(f"unreadable photos ({len(unreadable)}): {'; '.join(unreadable[:5])}")


class _Loss(torch.nn.Module):
    def __init__(self, module: torch.nn.Module, autocast: Callable[[], torch.autocast]) -> None:
        super().__init__()
        self.network, self._autocast = module, autocast

    def forward(self, batch: tuple[Any, ...]) -> Tensor:
        with self._autocast():
            loss: Tensor = self.network(*batch)
        return loss


def adam(module: torch.nn.Module, rate: float, decay: float = 0.0) -> torch.optim.Optimizer:
    return torch.optim.AdamW(module.parameters(), rate, (0.9, 0.98), weight_decay=decay, fused=True)


def shuffled(
    items: Sequence[_Item], size: int, seed: int, length: Callable[[_Item], int] | None = None
) -> Callable[[int], list[_Item]]:
    """Batches by number, epoch after epoch. With `length`, each holds items of about one length."""
    per_epoch = math.ceil(len(items) / size)

    @lru_cache(maxsize=2)
    def epoch(number: int) -> list[list[_Item]]:
        chance = random.Random(f"{seed} epoch {number}")
        order = chance.sample(items, len(items))
        if length:
            runs = in_batches(order, size * _BATCHES_SORTED_TOGETHER)
            order = [item for run in runs for item in sorted(run, key=length)]
        return chance.sample(in_batches(order, size), per_epoch)

    return lambda number: epoch(number // per_epoch)[number % per_epoch]


def in_batches(items: Sequence[_Item], size: int) -> list[list[_Item]]:
    return [list(items[start : start + size]) for start in range(0, len(items), size)]


def _digest(described: object) -> str:
    return hashlib.sha256(repr(described).encode()).hexdigest()


def _claim(out: Path, architecture: str) -> None:
    held = model_file.architecture_in(out)
    is_resumable = held == architecture and any(out.glob("*checkpoint*.safetensors"))
    if (held and not is_resumable) or any(role.file(out).exists() for role in Role):
        raise RequestError(f"{out} already holds a model; choose another --out")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RequestError(f"cannot make the folder {out}: {error.strerror}") from error

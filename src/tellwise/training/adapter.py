"""Trains the default engine's adapters."""

import hashlib
import logging
import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator
from torch.nn import functional

from tellwise.arrays import Floats
from tellwise.errors import RequestError
from tellwise.models.devices import choose_device
from tellwise.models.engine.adapter import DEFAULT_LAYOUT, SHIPPED, Adapter, Role
from tellwise.models.engine.base import BaseModel, Features
from tellwise.models.engine.context import Context, Passage, pack, sentence_passage
from tellwise.models.engine.feature_cache import FeatureCache
from tellwise.models.engine.reader import Reader
from tellwise.models.engine.runtimes import open_encoder
from tellwise.models.engine.torch_backend.decoder import Decoder
from tellwise.models.engine.torch_backend.layers import Frozen, FrozenInt8
from tellwise.models.engine.torch_backend.runtime import TorchBackend
from tellwise.models.papers.model_file import architecture_in
from tellwise.models.torch_devices import torch_device
from tellwise.training import loop
from tellwise.training.courses import Course, Lesson
from tellwise.training.recipe import Recipe

_log = logging.getLogger(__name__)

_Batch = list[tuple[Features, list[Lesson]]]


class SentenceLoss(torch.nn.Module):
    def __init__(self, base: BaseModel, decoder: Decoder) -> None:
        super().__init__()
        self.decoder = decoder
        self.reader = Reader(base, TorchBackend(decoder))

    def forward(self, batch: _Batch) -> torch.Tensor:
        return torch.cat([loss for each in batch for loss in self.by_sentence(*each)]).mean()

    def by_sentence(self, features: Features, lessons: list[Lesson]) -> Sequence[torch.Tensor]:
        """For each sentence about one photo, the loss of each of its tokens."""
        reader = self.reader
        with torch.no_grad():
            image = reader.image(features.tokens)
            prompts = [each.prompt(reader, image, features) for each in lessons if each.prompt]
            memory, views = self._after(image, prompts)
        passages, targets, starts = [], [], []
        for (bias, start), lesson in zip(views, lessons, strict=True):
            for example in lesson.examples:
                passage, wanted = sentence_passage(
                    reader.base, Context(memory, bias), example.text, example.controls
                )
                passages.append(passage)
                targets.append(wanted)
                starts.append(start)
        tokens, paths = pack(passages, memory.shape[-2])
        for start, path in zip(starts, paths, strict=True):
            tokens.positions[0, path] = start + np.arange(len(path))
        states, _ = self.decoder(tokens, memory)
        logits = self.decoder.readout(states[0])[np.concatenate(paths)]
        expected = torch.as_tensor(np.concatenate(targets), device=logits.device)
        losses = functional.cross_entropy(logits, expected, reduction="none")
        return torch.split(losses, list(map(len, targets)))

    def _after(
        self, image: Context, prompts: Sequence[Passage]
    ) -> tuple[torch.Tensor, list[tuple[Floats, int]]]:
        """One memory of the image and all prompts; for each, its bias on that and its length."""
        if not prompts:
            return image.memory, [(image.bias, image.length)]
        tokens, paths = pack(prompts, image.length)
        _, new = self.decoder(tokens, image.memory)
        # A prompt's last token sees just what its answer should.
        ends = [path[-1] for path in paths]
        views = [(tokens.bias[0, at], int(tokens.positions[0, at]) + 1) for at in ends]
        return torch.cat([image.memory, new], -2), views


def train_adapter(
    base: BaseModel,
    course: Course,
    out: Path,
    recipe: Recipe,
    *,
    steps: int | None = None,
    minutes: float | None = None,
    seed: int = 0,
    device: str = "auto",
    validation: Course | None = None,
) -> int:
    """Write an adapter to `out`, resuming the run that is there; return the steps made."""
    checkpoint = _claim(out, course.role)
    device = choose_device(device)
    on_cpu = torch_device(device).type == "cpu"
    if device.startswith("cuda:"):
        torch.cuda.set_device(device)
    accelerator = Accelerator(cpu=on_cpu)
    encoder = cache(lambda: open_encoder(base, device))
    features = FeatureCache(
        base, device, lambda pixels: encoder()(pixels), patches=course.role is Role.REGION
    )
    with accelerator.local_main_process_first():
        paths = course.paths + (validation.paths if validation else [])
        features.fill(paths, visible=accelerator.is_main_process)
    encoder.cache_clear()

    start = _starting_point(base, course.role, recipe, seed)
    int8 = recipe.int8 and on_cpu and FrozenInt8.is_supported()
    _log.info("Training on %s%s", accelerator.device, " in int8" if int8 else "")
    decoder = Decoder(base, start, FrozenInt8 if int8 else Frozen).to(accelerator.device)
    described = [base.name, seed, replace(recipe, epochs=1), course.content]
    task = loop.Task(
        model=SentenceLoss(base, decoder),
        optimiser=adamw(decoder, recipe),
        batch=_batches(course, features, recipe, seed),
        export=lambda: decoder.trained_adapter().save(out, base, course.role),
        fingerprint=hashlib.sha256(repr(described).encode()).hexdigest(),
        validation=lambda: _once_over(validation, features, recipe) if validation else (),
    )
    photos_per_step = recipe.photos_per_step * accelerator.num_processes
    steps = steps or math.ceil(recipe.epochs * len(course.paths) / photos_per_step)
    return loop.run(task, loop.Budget(steps, minutes), checkpoint, accelerator)


def _starting_point(base: BaseModel, role: Role, recipe: Recipe, seed: int) -> Adapter:
    if not recipe.from_scratch:
        return Adapter.load(SHIPPED, base, role)
    if role is Role.CAPTION:
        return Adapter.untrained(base.decoder, DEFAULT_LAYOUT, seed)
    return Adapter.load(SHIPPED, base)  # it knows the controls already


def _claim(out: Path, role: Role) -> Path:
    """Make the folder, and name the run's checkpoint in it."""
    checkpoint = out / f"{role.removesuffix('adapter')}checkpoint.safetensors"
    if architecture := architecture_in(out):
        raise RequestError(f"{out} already holds {architecture}; choose another --out")
    if role.file(out).exists() and not checkpoint.exists():
        raise RequestError(f"{out} already holds an adapter; choose another --out")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RequestError(f"cannot make the folder {out}: {error.strerror}") from error
    return checkpoint


def adamw(decoder: Decoder, recipe: Recipe) -> torch.optim.Optimizer:
    weights = dict(decoder.adapter.items())
    controls = [weights.pop(name) for name in list(weights) if name.endswith("_controls")]
    groups = [
        {"params": list(weights.values()), "lr": recipe.learning_rate},
        {"params": controls, "lr": recipe.control_learning_rate},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.0)


def _once_over(course: Course, features: FeatureCache, recipe: Recipe) -> Iterator[_Batch]:
    chance = random.Random(0)
    for index, path in enumerate(course.paths):
        yield [(features[path], course.lessons(index, recipe.captions_per_photo, chance))]


def _batches(
    course: Course, features: FeatureCache, recipe: Recipe, seed: int
) -> Callable[[int], _Batch]:
    photos = range(len(course.paths))

    @cache
    def order(epoch: int) -> list[int]:
        return random.Random(f"{seed} epoch {epoch}").sample(photos, len(photos))

    def batch(number: int) -> _Batch:
        chance = random.Random(f"{seed} batch {number}")
        chosen = []
        for turn in range(number * recipe.photos_per_step, (number + 1) * recipe.photos_per_step):
            epoch, index = divmod(turn, len(photos))
            photo = order(epoch)[index]
            lessons = course.lessons(photo, recipe.captions_per_photo, chance)
            chosen.append((features[course.paths[photo]], lessons))
        return chosen

    return batch

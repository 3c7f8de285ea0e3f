"""Trains the default engine's adapter on photos and their captions."""

import hashlib
import logging
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import torch
from accelerate import Accelerator
from torch.nn import functional

from tellwise.arrays import Floats
from tellwise.datasets import Photo
from tellwise.engine.adapter import DEFAULT_LAYOUT, FILE_NAME, SHIPPED, Adapter
from tellwise.engine.backend import choose_device, open_encoder
from tellwise.engine.base import BaseModel
from tellwise.engine.feature_cache import FeatureCache
from tellwise.engine.prompt import prefix_tokens
from tellwise.engine.torch_backend.decoder import Decoder
from tellwise.engine.torch_backend.layers import Frozen, FrozenInt8
from tellwise.engine.torch_backend.runtime import torch_device
from tellwise.errors import DataError, RequestError
from tellwise.language.tagging import count_words
from tellwise.training import loop
from tellwise.training.examples import Example, make_example, pack
from tellwise.training.recipe import Recipe

_LONGEST_CAPTION = 100  # words

_log = logging.getLogger(__name__)

_Batch = list[tuple[Floats, list[Example]]]


class _CaptionLoss(torch.nn.Module):
    def __init__(self, base: BaseModel, decoder: Decoder) -> None:
        super().__init__()
        self.base = base
        self.decoder = decoder

    def forward(self, batch: _Batch) -> torch.Tensor:
        losses = []
        for image_tokens, examples in batch:
            with torch.no_grad():
                _, memory = self.decoder(prefix_tokens(self.base, image_tokens), None)
            tokens, targets = pack(self.base, examples, prefix_length=memory.shape[-2])
            states, _ = self.decoder(tokens, memory)
            logits = self.decoder.readout(states[0])
            wanted = torch.as_tensor(targets, device=logits.device)
            losses.append(functional.cross_entropy(logits, wanted, reduction="none"))
        return torch.cat(losses).mean()


def train_adapter(
    base: BaseModel,
    photos: Sequence[Photo],
    out: Path,
    recipe: Recipe,
    *,
    steps: int | None = None,
    minutes: float | None = None,
    seed: int = 0,
    device: str = "auto",
) -> int:
    """Write an adapter to `out`, resuming the run that is there; return the steps made."""
    photos = _usable(photos)
    _claim(out)
    device = choose_device(device)
    on_cpu = torch_device(device).type == "cpu"
    if device.startswith("cuda:"):
        torch.cuda.set_device(device)
    accelerator = Accelerator(cpu=on_cpu)
    encoder = cache(lambda: open_encoder(base, device))
    features = FeatureCache(base, device, lambda pixels: encoder()(pixels))
    with accelerator.local_main_process_first():
        features.fill([photo.path for photo in photos], visible=accelerator.is_main_process)
    encoder.cache_clear()

    start = (
        Adapter.untrained(base.decoder, DEFAULT_LAYOUT, seed)
        if recipe.from_scratch
        else Adapter.load(SHIPPED, base)
    )
    int8 = recipe.int8 and on_cpu and FrozenInt8.is_supported()
    _log.info("Training on %s%s", accelerator.device, " in int8" if int8 else "")
    decoder = Decoder(base, start, FrozenInt8 if int8 else Frozen).to(accelerator.device)
    described = [
        base.name,
        seed,
        replace(recipe, epochs=1),
        [(it.id, it.captions) for it in photos],
    ]
    job = loop.Job(
        model=_CaptionLoss(base, decoder),
        optimiser=_optimiser(decoder, recipe),
        batch=_batches(photos, features, recipe, seed),
        export=lambda: decoder.trained_adapter().save(out, base),
        fingerprint=hashlib.sha256(repr(described).encode()).hexdigest(),
    )
    photos_per_step = recipe.photos_per_step * accelerator.num_processes
    steps = steps or math.ceil(recipe.epochs * len(photos) / photos_per_step)
    return loop.run(job, loop.Budget(steps, minutes), out, accelerator)


def _usable(photos: Sequence[Photo]) -> list[Photo]:
    for photo in photos:
        if any(count_words(caption.text) > _LONGEST_CAPTION for caption in photo.captions):
            raise DataError(f"{photo.path}: has a caption of over {_LONGEST_CAPTION} words")
        if not all(any(map(str.isalpha, caption.text)) for caption in photo.captions):
            raise DataError(f"{photo.path}: has a caption with no word in it")
    return [photo for photo in photos if photo.captions]


def _claim(out: Path) -> None:
    if (out / FILE_NAME).exists() and not (out / loop.CHECKPOINT).exists():
        raise RequestError(f"{out} already holds an adapter; choose another --out")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RequestError(f"cannot make the folder {out}: {error.strerror}") from error


def _optimiser(decoder: Decoder, recipe: Recipe) -> torch.optim.Optimizer:
    weights = dict(decoder.adapter.items())
    controls = [weights.pop(name) for name in list(weights) if name.endswith("_controls")]
    groups = [
        {"params": list(weights.values()), "lr": recipe.learning_rate},
        {"params": controls, "lr": recipe.control_learning_rate},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.0)


def _batches(
    photos: Sequence[Photo], features: FeatureCache, recipe: Recipe, seed: int
) -> Callable[[int], _Batch]:
    @cache
    def order(epoch: int) -> list[Photo]:
        return random.Random(f"{seed} epoch {epoch}").sample(photos, len(photos))

    def batch(number: int) -> _Batch:
        chance = random.Random(f"{seed} batch {number}")
        chosen = []
        for turn in range(number * recipe.photos_per_step, (number + 1) * recipe.photos_per_step):
            epoch, index = divmod(turn, len(photos))
            photo = order(epoch)[index]
            count = min(len(photo.captions), recipe.captions_per_photo)
            examples = [make_example(each, chance) for each in chance.sample(photo.captions, count)]
            chosen.append((features[photo.path].tokens, examples))
        return chosen

    return batch

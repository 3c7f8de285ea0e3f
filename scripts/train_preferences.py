"""Go on training an adapter to prefer a reader's corrections to its own false drafts.

Usage: python -m scripts.train_preferences DATA_FOLDER ADAPTER_FOLDER OUT_FOLDER --round N
                                           [--epochs 1] [--beside TRAIN.jsonl]

The drafts and corrections are in data/corrections.jsonl.gz (model-labelled). The loss is CPO's
(Xu et al. 2024): the better sentence's likelihood, plus a logistic loss on its lead over its rival.
So that the adapter keeps what the drafts do not cover, it also learns people's captions of the same
photos, or else every other photo comes from TRAIN.jsonl.
"""

import logging
import random
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import torch
import typer
from accelerate import Accelerator
from torch.nn import functional

from benchmarks.marked import Marked
from scripts.tuning.captions import is_tidy, most_agreed
from scripts.tuning.labels import labels_in, rows_of
from tellwise.datasets import read_captions
from tellwise.language.lexicon import Lexicon
from tellwise.language.score import score_text
from tellwise.models.engine.adapter import Adapter
from tellwise.models.engine.base import Features, default_base
from tellwise.models.engine.controls import Controls
from tellwise.models.engine.feature_cache import FeatureCache
from tellwise.models.engine.runtimes import open_encoder
from tellwise.models.engine.torch_backend.decoder import Decoder
from tellwise.models.engine.torch_backend.layers import FrozenInt8
from tellwise.training import loop
from tellwise.training.adapter import SentenceLoss, adamw
from tellwise.training.courses import Lesson, caption_course
from tellwise.training.examples import Example
from tellwise.training.recipe import Recipe

_RECIPE = Recipe(learning_rate=3e-4, control_learning_rate=5e-4)
_SHARPNESS, _WEIGHT_OF_PREFERENCE = 0.5, 0.6
_PEOPLES_CAPTIONS = 3


@dataclass(frozen=True)
class Choice:
    better: Example
    worse: Example | None


_Batch = list[tuple[Features, list[Choice]]]


class PreferenceLoss(SentenceLoss):
    def forward(self, batch: _Batch) -> torch.Tensor:
        wanted, leads = [], []
        for features, choices in batch:
            rivals = [at for at, it in enumerate(choices) if it.worse]
            examples = [it.better for it in choices] + [choices[at].worse for at in rivals]
            losses = self.by_sentence(features, [Lesson(examples)])
            wanted += losses[: len(choices)]
            worse = zip(rivals, losses[len(choices) :], strict=True)
            leads += [bad.sum() - losses[at].sum() for at, bad in worse]
        preference = -functional.logsigmoid(_SHARPNESS * torch.stack(leads)).mean()
        return torch.cat(wanted).mean() + _WEIGHT_OF_PREFERENCE * preference


def choices_in(data: Path, round_: int) -> dict[Path, list[Choice]]:
    """Each photo's corrected drafts, and those that needed no correction."""
    found = defaultdict(list)
    for row in (it for it in rows_of("corrections") if it["round"] == round_):
        draft = Marked.parse(data / row["file_name"], row["marked"])
        text = row.get("corrected") or draft.text
        (low, high), score = row["words"], score_text(text, Lexicon())
        if text != draft.text or not (draft.false or draft.unknown):
            words = min(low, score.words), max(high, score.words)
            better = Example(text, Controls(words, score.level))
            worse = replace(better, text=draft.text) if text != draft.text else None
            found[draft.photo].append(Choice(better, worse))
    return {path: own for path, own in found.items() if any(it.worse for it in own)}


def plain_choices(people: list[str]) -> list[Choice]:
    """No draft was written without controls, so people's captions keep that up."""
    agreed = most_agreed(list(filter(is_tidy, people)))[:_PEOPLES_CAPTIONS]
    return [Choice(Example(it, Controls()), None) for it in agreed]


def main(
    data: Path,
    start: Path,
    out: Path,
    round_: Annotated[int, typer.Option("--round")],
    epochs: float = 1,
    beside: Path | None = None,
) -> None:
    logging.basicConfig(level=logging.INFO)
    base, accelerator = default_base(), Accelerator(cpu=True)
    choices, labels = choices_in(data, round_), labels_in(data)
    pairs = sum(bool(it.worse) for own in choices.values() for it in own)
    print(f"{len(choices)} photos, {pairs} pairs")
    course, paths = beside and caption_course(read_captions(beside, None)), list(choices)
    features = FeatureCache(base, "cpu", lambda pixels: open_encoder(base, "cpu")(pixels))
    decoder = Decoder(base, Adapter.load(start, base), FrozenInt8)
    corrected_a_step = 1 if course else 2

    def batch(number: int) -> _Batch:
        turns = range(number * corrected_a_step, (number + 1) * corrected_a_step)
        own = [paths[turn % len(paths)] for turn in turns]
        if not course:
            return [(features[it], choices[it] + plain_choices(labels[it].people)) for it in own]
        chance = random.Random(number)
        other = chance.randrange(len(course.paths))
        (lesson,) = course.lessons(other, _RECIPE.captions_per_photo, chance)
        usual = features[course.paths[other]], [Choice(it, None) for it in lesson.examples]
        return [*((features[it], choices[it]) for it in own), usual]

    out.mkdir(parents=True, exist_ok=True)
    task = loop.Task(
        PreferenceLoss(base, decoder),
        adamw(decoder, _RECIPE),
        batch,
        export=lambda: decoder.trained_adapter().save(out, base),
        fingerprint=str(len(paths)),
    )
    steps = int(epochs * len(paths) / corrected_a_step / accelerator.num_processes)
    loop.run(task, loop.Budget(steps), out / "checkpoint.safetensors", accelerator)


if __name__ == "__main__":
    typer.run(main)

"""Go on training an adapter to prefer a reader's corrections to its own false drafts.

Usage: python -m scripts.train_preferences DATA_FOLDER ADAPTER_FOLDER TRAIN.jsonl OUT_FOLDER

The drafts and corrections are round 1 of data/corrections.jsonl.gz (model-labelled). The loss is
CPO's (Xu et al. 2024): the better sentence's likelihood, plus a logistic loss on its lead over its
rival. Every other photo comes from TRAIN.jsonl, so that the adapter keeps what the drafts do not
cover.
"""

import random
import sys
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from accelerate import Accelerator
from torch.nn import functional

from benchmarks.marked import Marked
from scripts.tuning.labels import rows_of
from tellwise.datasets import read_captions
from tellwise.language.lexicon import Lexicon
from tellwise.language.score import score_text
from tellwise.models.engine.adapter import Adapter
from tellwise.models.engine.base import default_base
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
_SHARPNESS, _WEIGHT_OF_PREFERENCE = 0.5, 1.0


@dataclass(frozen=True)
class Choice:
    better: Example
    worse: Example | None


class PreferenceLoss(SentenceLoss):
    def forward(self, batch: tuple) -> torch.Tensor:
        (features, choices), usual = batch
        pairs = [it for it in choices if it.worse]
        examples = [it.better for it in choices] + [it.worse for it in pairs]
        losses = self.by_sentence(features, [Lesson(examples)])
        better, worse = losses[: len(choices)], losses[len(choices) :]
        loss = torch.cat([*better, *self.by_sentence(*usual)]).mean()
        rivals = zip(
            (own for own, it in zip(better, choices, strict=True) if it.worse), worse, strict=True
        )
        for good, bad in rivals:
            lead = _SHARPNESS * (bad.sum() - good.sum())
            loss = loss - _WEIGHT_OF_PREFERENCE * functional.logsigmoid(lead) / len(choices)
        return loss


def choices_in(data: Path) -> dict[Path, list[Choice]]:
    """Each photo's corrected drafts, and those that needed no correction."""
    found = defaultdict(list)
    for row in (it for it in rows_of("corrections") if it["round"] == 1):
        draft = Marked.parse(data / row["file_name"], row["marked"])
        text = row.get("corrected") or draft.text
        (low, high), score = row["words"], score_text(text, Lexicon())
        if text != draft.text or not (draft.false or draft.unknown):
            words = min(low, score.words), max(high, score.words)
            better = Example(text, Controls(words, score.level))
            worse = replace(better, text=draft.text) if text != draft.text else None
            found[draft.photo].append(Choice(better, worse))
    return {path: own for path, own in found.items() if any(it.worse for it in own)}


def main(data: Path, start: Path, usual: Path, out: Path) -> None:
    base, accelerator = default_base(), Accelerator(cpu=True)
    choices = choices_in(data)
    pairs = sum(bool(it.worse) for own in choices.values() for it in own)
    print(f"{len(choices)} photos, {pairs} pairs")
    course, paths = caption_course(read_captions(usual, None)), list(choices)
    features = FeatureCache(base, "cpu", lambda pixels: open_encoder(base, "cpu")(pixels))
    decoder = Decoder(base, Adapter.load(start, base), FrozenInt8)

    def batch(number: int) -> tuple:
        chance, path = random.Random(number), paths[number % len(paths)]
        other = chance.randrange(len(course.paths))
        lessons = course.lessons(other, _RECIPE.captions_per_photo, chance)
        return (features[path], choices[path]), (features[course.paths[other]], lessons)

    out.mkdir(parents=True, exist_ok=True)
    task = loop.Task(
        PreferenceLoss(base, decoder),
        adamw(decoder, _RECIPE),
        batch,
        export=lambda: decoder.trained_adapter().save(out, base),
        fingerprint=str(len(paths)),
    )
    budget = loop.Budget(len(paths) // accelerator.num_processes)
    loop.run(task, budget, out / "checkpoint.safetensors", accelerator)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

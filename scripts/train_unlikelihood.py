"""Go on training an adapter toward its own true drafts, and away from its false words.

Usage: python -m scripts.train_unlikelihood DATA_FOLDER ADAPTER_FOLDER OUT_FOLDER

The drafts are round 2 of data/corrections.jsonl.gz (model-labelled). Each false word's first token
gets the unlikelihood loss (Welleck et al. 2020). A reader's correction is learned only where it
mends the wording or is at level 1: others bring details that the model can only guess at.
"""

import logging
import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import torch
from accelerate import Accelerator

from benchmarks.marked import Marked
from scripts.tuning.labels import rows_of
from tellwise.language.lexicon import Lexicon
from tellwise.language.score import score_text
from tellwise.models.engine.adapter import Adapter
from tellwise.models.engine.base import BaseModel, Features, default_base
from tellwise.models.engine.controls import Controls
from tellwise.models.engine.feature_cache import FeatureCache
from tellwise.models.engine.runtimes import open_encoder
from tellwise.models.engine.torch_backend.decoder import Decoder
from tellwise.models.engine.torch_backend.layers import FrozenInt8
from tellwise.training import loop
from tellwise.training.adapter import SentenceLoss, adamw
from tellwise.training.courses import Lesson
from tellwise.training.examples import Example
from tellwise.training.recipe import Recipe

_RECIPE = Recipe(learning_rate=2e-4, control_learning_rate=5e-4, photos_per_step=2)
_WEIGHT_OF_FALSE, _MOST_CHANCE = 2.0, 0.99
_TOKENS_A_STEP = 100  # about; a true mean would weigh a token by its photo's other sentences


class Judged(NamedTuple):
    example: Example
    false: list[int]
    """The places of the tokens to unlearn. With none, the whole sentence is learned."""


class UnlikelihoodLoss(SentenceLoss):
    def forward(self, batch: list[tuple[Features, list[Judged]]]) -> torch.Tensor:
        terms = []
        for features, own in batch:
            losses = self.by_sentence(features, [Lesson([it.example for it in own])])
            for loss, (_, false) in zip(losses, own, strict=True):
                chances = (-loss[false]).exp().clamp_max(_MOST_CHANCE)
                terms.append(-_WEIGHT_OF_FALSE * (-chances).log1p() if false else loss)
        return torch.cat(terms).sum() / _TOKENS_A_STEP


def judged(row: dict, draft: Marked, base: BaseModel) -> Iterator[Judged]:
    (low, high), level = row["words"], row["level"]
    controls = Controls((low, high), level)
    if draft.false:
        encoded = base.tokenizer.encode(f" {draft.text}", add_special_tokens=False)
        ends = [end - 1 for _, end in encoded.offsets]  # less the space
        places = [sum(end <= start for end in ends) for start, _ in draft.false]
        yield Judged(Example(draft.text, controls), places)
    if "corrected" in row:
        is_wanted = level == 1 or (row["unnatural"] and not draft.false)
    else:
        is_wanted = not draft.unknown
    text = row.get("corrected", draft.text)
    score = score_text(text, Lexicon())
    if is_wanted and score.level == level and low <= score.words <= high:
        yield Judged(Example(text, controls), [])


def main(data: Path, start: Path, out: Path) -> None:
    logging.basicConfig(level=logging.INFO)
    base, by_photo = default_base(), defaultdict(list)
    for row in (it for it in rows_of("corrections") if it["round"] == 2):
        draft = Marked.parse(data / row["file_name"], row["marked"])
        for each in judged(row, draft, base):
            by_photo[draft.photo].append(each)
    paths, size = list(by_photo), _RECIPE.photos_per_step
    random.Random(0).shuffle(paths)
    features = FeatureCache(base, "cpu", open_encoder(base, "cpu"))
    decoder = Decoder(base, Adapter.load(start, base), FrozenInt8)
    out.mkdir(parents=True, exist_ok=True)
    task = loop.Task(
        UnlikelihoodLoss(base, decoder),
        adamw(decoder, _RECIPE),
        lambda step: [(features[it], by_photo[it]) for it in paths[step * size :][:size]],
        export=lambda: decoder.trained_adapter().save(out, base),
        fingerprint=str(len(paths)),
    )
    budget = loop.Budget(len(paths) // size)
    loop.run(task, budget, out / "checkpoint.safetensors", Accelerator(cpu=True))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]))

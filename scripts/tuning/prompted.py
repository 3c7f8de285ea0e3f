"""Teach an adapter to answer prompts, from the rows in a folder's train.jsonl.

A row has `image` (in DATA or in that folder), `prompt` and `text`, and may have `words`, `level`
and `weight`. The rows of val.jsonl get the trained adapter's likeliest answer, or the base model's
if they have `"base": true`.
"""

import json
import random
from collections import defaultdict
from multiprocessing import Pool
from pathlib import Path

import torch

from scripts.tuning import run
from scripts.tuning.network import DEVICE, Network, Row, by_row, image_tokens
from tellwise.language.lexicon import Lexicon
from tellwise.language.score import score_text
from tellwise.models.engine.controls import Controls
from tellwise.training.examples import range_around

_SNAPSHOTS = 3
_ANSWERS_AT_ONCE, _LONGEST_ANSWER, _LONGEST_OF_BASE = 256, 70, 130


def _with_score(row: dict) -> dict:
    score = score_text(row["text"], Lexicon())
    return row | {"measured": (score.words, score.level)}


def _controls(row: dict, chance: random.Random) -> Controls:
    words, level = row["measured"]
    words = row.get("words", range_around(words, chance) if chance.random() < 0.6 else None)
    level = row.get("level", level if chance.random() < 1 / 3 else None)
    return Controls(tuple(words) if words else None, level)


def _answer(network: Network, images: list[torch.Tensor], rows: list[dict]) -> list[str]:
    prefixes = network.prefixes(images, [row["prompt"] for row in rows])
    if rows[0].get("base"):
        (end,) = network.base.tokens("<end_of_utterance>")
        written = network.sample(prefixes, [[None]] * len(rows), 0, _LONGEST_OF_BASE, end)
    else:
        asked = [[Controls(tuple(it.get("words") or ()) or None, it.get("level"))] for it in rows]
        written = network.sample(prefixes, asked, 0, _LONGEST_ANSWER)
    return [network.text(row) for (row,) in written]


def main() -> None:
    parser = run.parser(__doc__)
    parser.add_argument("--rows", type=Path, required=True)
    parser.add_argument("--epochs", type=float, default=4)
    options = parser.parse_args()
    train, val = (
        list(map(json.loads, (options.rows / f"{name}.jsonl").read_bytes().splitlines()))
        for name in ("train", "val")
    )
    by_prompt = defaultdict(list)
    with Pool() as pool:
        for row in pool.map(_with_score, train, 64):
            by_prompt[row["image"], row["prompt"]].append(row)
    paths = {
        name: own if (own := options.rows / name).exists() else options.data / name
        for name in {row["image"] for row in train + val}
    }
    base, chance, keys = run.base_of(options), random.Random(0), []
    images = image_tokens(base, list(paths.values()), options.cache / "images.pt")
    network = Network(base, run.starting_adapter(options, base))
    options.steps = options.epochs * len(by_prompt) / options.batch
    trainer, saved = run.Trainer(network, options, 1.2e-3, 4e-3), 0
    for done in trainer:
        if done * _SNAPSHOTS >= saved + 1:
            saved += 1
            trainer.save(str(saved))
        if len(keys) < options.batch:
            keys = chance.sample(list(by_prompt), len(by_prompt))
        some, keys = keys[: options.batch], keys[options.batch :]
        prefixes = network.prefixes([images[paths[it]] for it, _ in some], [it for _, it in some])
        groups = [
            [Row(base.tokens(f" {it['text']}"), _controls(it, chance)) for it in by_prompt[key]]
            for key in some
        ]
        weights = [float(it.get("weight", 1)) for key in some for it in by_prompt[key]]
        logprobs = network.logprobs(prefixes, groups)
        weighed = by_row(logprobs, groups) * torch.tensor(weights, device=DEVICE)
        trainer.step(-weighed.sum() / len(logprobs))
    trainer.save(str(_SNAPSHOTS))
    with (options.out / "answers.jsonl").open("w", encoding="utf-8") as out:
        for is_base in (False, True):
            own = [row for row in val if bool(row.get("base")) == is_base]
            for at in range(0, len(own), _ANSWERS_AT_ONCE):
                rows = own[at : at + _ANSWERS_AT_ONCE]
                answers = _answer(network, [images[paths[it["image"]]] for it in rows], rows)
                for row, answer in zip(rows, answers, strict=True):
                    print(json.dumps(row | {"answer": answer}), file=out, flush=True)


if __name__ == "__main__":
    main()

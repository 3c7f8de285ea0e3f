"""Go on training a caption adapter on its own samples, toward those that the labels bear out.

REINFORCE with a leave-one-out baseline (Kool et al. 2019), held near the adapter that it starts
from. The reward is in `reward.py`; the base model's likelihood is added to it, for fluency.
"""

import random
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import torch

from scripts.tuning import run
from scripts.tuning.captions import Course
from scripts.tuning.network import DEVICE, Network, Prefixes, Row, by_row, image_tokens
from scripts.tuning.reward import Reward
from tellwise.claims.parsing import Span
from tellwise.models.engine.controls import Controls
from tellwise.models.engine.prompt import QUESTION

_TEMPERATURE, _MOST_TOKENS = 0.75, 30
_STEPS_A_ROUND = 4  # sampling costs the same for many photos as for few
_FLUENCY, _LEAST_LOGPROB = 0.2, -8.0
_WEIGHT_OF_TEACHING = 0.3
_SNAPSHOTS = 3

_reward: Reward  # the pool's processes inherit it


def _rewards(photo: Path, captions: list[tuple[Controls, str]]) -> list[tuple[dict, list]]:
    known = {it: (_reward(photo, *it), _reward.blame(photo, it[1])) for it in set(captions)}
    return [known[each] for each in captions]


def _by_token(network: Network, row: Row, blame: list[tuple[Span, float]]) -> np.ndarray:
    ends = np.cumsum([len(network.base.piece(it)) for it in row.tokens]) - 1  # less the space
    worth = np.zeros(len(ends), np.float32)
    for (start, end), gain in blame:
        worth[(ends > start) & (ends <= end)] += gain
    return worth


def _fluency(network: Network, read: Prefixes, rows: list[list[Row]]) -> torch.Tensor:
    plain = network.logprobs(read, [[Row(it.tokens, None) for it in own] for own in rows])
    mean = by_row(plain.clamp_min(_LEAST_LOGPROB), rows) / by_row(torch.ones_like(plain), rows)
    # The base model would pull level 1 back to specific nouns.
    shares = [_FLUENCY * (it.controls.level != 1) for own in rows for it in own]
    return torch.tensor(shares, device=DEVICE) * mean


def main() -> None:
    global _reward
    parser = run.parser(__doc__)
    parser.add_argument("--samples", type=int, default=8, help="for each request")
    parser.add_argument("--leash", type=float, default=0.05, help="the weight of the KL term")
    options = parser.parse_args()
    base, _reward = run.base_of(options), Reward(options.data)
    labels, samples = run.chosen(options, _reward.labels), options.samples
    # Where the labels are few, much that is true would be punished.
    photos = [it for it, own in labels.items() if own.ladder and "coco" in it.parts]
    photos += [it for it in photos if _reward.labels[it].facts]
    wild = Course({it: own for it, own in labels.items() if "wild" in it.parts})
    pool, chance = Pool(), random.Random(0)
    images = image_tokens(base, list(labels), options.cache / "images.pt")
    network = Network(base, run.starting_adapter(options, base))
    start = Network(base, run.starting_adapter(options, base)) if options.leash else None
    if start:
        start.decoder.requires_grad_(False)
    trainer, saved = run.Trainer(network, options, 3.5e-4, 7e-4), 0
    for done in trainer:
        if done * _SNAPSHOTS >= saved + 1:
            saved += 1
            trainer.save(f"reinforced-{saved}")
        paths = chance.choices(photos, k=options.batch * _STEPS_A_ROUND)
        prefixes = network.prefixes([images[it] for it in paths], [QUESTION] * len(paths))
        asked = [
            [it for it in _reward.requests(path, chance) for _ in range(samples)] for path in paths
        ]
        groups = network.sample(prefixes, asked, _TEMPERATURE, _MOST_TOKENS)
        texts = [[(it.controls, network.text(it)) for it in own] for own in groups]
        pending = [pool.apply_async(_rewards, each) for each in zip(paths, texts, strict=True)]
        for at in range(0, len(paths), options.batch):
            some = slice(at, at + options.batch)
            rows, read = groups[some], prefixes[some]
            by_token = network.logprobs(read, rows, _TEMPERATURE)
            logprobs = by_row(by_token, rows)
            parts, blame = zip(*(it for each in pending[some] for it in each.get()), strict=True)
            flat = zip((it for own in rows for it in own), blame, strict=True)
            worth = np.concatenate([_by_token(network, *each) for each in flat])
            rewards = torch.tensor([sum(it.values()) for it in parts], device=DEVICE)
            if start:
                drift = logprobs.detach() - by_row(start.logprobs(read, rows, _TEMPERATURE), rows)
                rewards += _fluency(start, read, rows) - options.leash * drift.detach()
                trainer.note(drift=drift.mean().item())
            rewards = rewards.view(-1, samples)
            advantages = (rewards - rewards.mean(1, keepdim=True)) * samples / (samples - 1)
            loss = -(advantages.flatten() * logprobs).mean()
            loss -= (torch.as_tensor(worth, device=DEVICE) * by_token).sum() / len(parts)
            if not at and any("wild" in it.parts for it in labels):
                loss = loss + _WEIGHT_OF_TEACHING * wild.loss(network, images, 4)
            trainer.step(loss)
            means = {name: sum(it[name] for it in parts) / len(parts) for name in parts[0]}
            trainer.note(**means)
    trainer.save(f"reinforced-{_SNAPSHOTS}")
    pool.terminate()


if __name__ == "__main__":
    main()

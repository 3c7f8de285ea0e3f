"""Go on training a caption adapter on its own samples, toward those that the labels bear out.

REINFORCE with a leave-one-out baseline (Kool et al. 2019), held near the adapter that it starts
from. The reward is in `reward.py`; the base model's likelihood is added to it, for fluency.
"""

import random
from multiprocessing import Pool
from pathlib import Path

import torch

from scripts.tuning import run
from scripts.tuning.captions import Course
from scripts.tuning.network import DEVICE, Network, Row, by_row, image_tokens
from scripts.tuning.reward import Reward
from tellwise.models.engine.adapter import Adapter
from tellwise.models.engine.controls import Controls
from tellwise.models.engine.prompt import QUESTION

_SAMPLES, _TEMPERATURE, _MOST_TOKENS = 8, 0.75, 30
_STEPS_A_ROUND = 4  # sampling costs the same for many photos as for few
_FLUENCY, _LEAST_LOGPROB = 0.2, -8.0
_WEIGHT_OF_TEACHING = 0.3
_SNAPSHOTS = 3

_reward: Reward  # the pool's processes inherit it


def _rewards(photo: Path, captions: list[tuple[Controls, str]]) -> list[dict[str, float]]:
    known = {each: _reward(photo, *each) for each in set(captions)}
    return [known[each] for each in captions]


def main() -> None:
    global _reward
    parser = run.parser(__doc__)
    parser.add_argument("--start", type=Path, required=True)
    parser.add_argument("--leash", type=float, default=0.05, help="the weight of the KL term")
    options = parser.parse_args()
    base, _reward = run.base_of(options), Reward(options.data)
    # Where the labels are few, much that is true would be punished.
    photos = [it for it, own in _reward.labels.items() if own.ladder and "coco" in it.parts]
    photos += [it for it in photos if _reward.labels[it].facts]
    wild = Course({it: own for it, own in _reward.labels.items() if "wild" in it.parts})
    pool, chance = Pool(), random.Random(0)
    images = image_tokens(base, list(_reward.labels), options.cache / "images.pt")
    network, start = (Network(base, Adapter.load(options.start, base)) for _ in range(2))
    trainer, saved = run.Trainer(network, options, 2.5e-4, 5e-4), 0
    for done in trainer:
        if done * _SNAPSHOTS >= saved + 1:
            saved += 1
            trainer.save(f"reinforced-{saved}")
        paths = chance.choices(photos, k=options.batch * _STEPS_A_ROUND)
        prefixes = network.prefixes([images[it] for it in paths], [QUESTION] * len(paths))
        asked = [
            [it for it in _reward.requests(path, chance) for _ in range(_SAMPLES)] for path in paths
        ]
        groups = network.sample(prefixes, asked, _TEMPERATURE, _MOST_TOKENS)
        texts = [[(it.controls, network.text(it)) for it in own] for own in groups]
        pending = [pool.apply_async(_rewards, each) for each in zip(paths, texts, strict=True)]
        for at in range(0, len(paths), options.batch):
            some = slice(at, at + options.batch)
            rows, read = groups[some], prefixes[some]
            with torch.no_grad():
                before = by_row(start.logprobs(read, rows, _TEMPERATURE), rows)
                plain = start.logprobs(read, [[Row(it.tokens, None) for it in own] for own in rows])
                fluency = by_row(plain.clamp_min(_LEAST_LOGPROB), rows)
                fluency /= by_row(torch.ones_like(plain), rows)
            logprobs = by_row(network.logprobs(read, rows, _TEMPERATURE), rows)
            parts = [it for each in pending[some] for it in each.get()]
            drift = logprobs.detach() - before
            # The base model would pull level 1 back to specific nouns.
            shares = [_FLUENCY * (it.controls.level != 1) for own in rows for it in own]
            rewards = torch.tensor([sum(it.values()) for it in parts], device=DEVICE)
            rewards += torch.tensor(shares, device=DEVICE) * fluency - options.leash * drift
            rewards = rewards.view(-1, _SAMPLES)
            advantages = (rewards - rewards.mean(1, keepdim=True)) * _SAMPLES / (_SAMPLES - 1)
            loss = -(advantages.flatten() * logprobs).mean()
            if not at:
                loss = loss + _WEIGHT_OF_TEACHING * wild.loss(network, images, 4)
            trainer.step(loss)
            means = {name: sum(it[name] for it in parts) / len(parts) for name in parts[0]}
            trainer.note(**means, drift=drift.mean(), fluency=fluency.mean())
    trainer.save(f"reinforced-{_SNAPSHOTS}")
    pool.terminate()


if __name__ == "__main__":
    main()

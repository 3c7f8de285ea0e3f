"""How fast a Taste learns three simulated users, in active and in random order.

Usage: python -m benchmarks.taste COCO_FOLDER POOLS_FOLDER [--unseen test] [--plot PICTURE]

The users pick on POOLS_FOLDER/ranker.jsonl. Each values a caption at its CIDEr-D, which no ranker
sees, plus a taste that is written in other terms than the ranker's traits.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from benchmarks import results
from tellwise.datasets import read_captions
from tellwise.evaluation.pools import read_pools
from tellwise.evaluation.rankers import Judge
from tellwise.language.word_classes import COLOURS, MATERIALS, NEUTRAL_FORMS
from tellwise.ranking.phrases import words_of
from tellwise.ranking.rankers import RANKERS, rank
from tellwise.ranking.taste import Taste
from tellwise.results import Caption

CANDIDATES, PHOTOS_OFFERED, PICKS = 20, 80, (0, 2, 5, 10, 20, 30)
LONG_HISTORY = 3000
SLIP = 0.1  # the scale of the Gumbel noise on a pick, in CIDEr-D points


def uses(text: str, words: set[str] | frozenset[str]) -> int:
    return len(words.intersection(words_of(text)))


USERS: dict[str, Callable[[str], float]] = {
    "brief": lambda text: -0.04 * len(text),
    "vivid": lambda text: uses(text, COLOURS | MATERIALS) + 0.02 * len(text),
    "particular": lambda text: (
        uses(text, {"person", "people"}) - uses(text, {*NEUTRAL_FORMS, "sitting", "standing"})
    ),
}


@dataclass(frozen=True)
class Shown:
    result: Caption
    values: dict[str, np.ndarray]
    """Each user's value of each candidate."""


def shown_photos(coco: Path, pools: Path, split: str, strength: float) -> list[Shown]:
    photos = read_captions(coco / f"captions_{split}.json", coco / split, need_files=False)
    references = {photo.id: [it.text for it in photo.captions] for photo in photos}
    found = read_pools(pools / f"{split}.jsonl")
    ranked = [rank(pool, RANKERS["learned"], CANDIDATES) for pool in found.values()]
    texts = [list(map(str, result.candidates)) for result in ranked]
    ciders = Judge(texts, [references[photo] for photo in found]).each["cider_d"]
    return [
        Shown(result, {u: cider + strength * np.array([*map(USERS[u], own)]) for u in USERS})
        for result, own, cider in zip(ranked, texts, ciders, strict=True)
    ]


def learning(user: str, photos: list[Shown], seed: int, *, active: bool) -> Iterator[Taste]:
    """The taste after each number of PICKS. A seed offers both orders the same photos."""
    random, taste = np.random.default_rng(seed), Taste()
    left = [photos[index] for index in random.permutation(len(photos))[:PHOTOS_OFFERED]]
    for picks in PICKS:
        while len(taste.events) < picks:
            photo = left.pop(taste.order(it.result for it in left)[0] if active else 0)
            values = photo.values[user]
            taste.pick(photo.result, (values + random.gumbel(0, SLIP, len(values))).argmax())
        yield taste


def favourite_first(taste: Taste, user: str, photos: list[Shown]) -> float:
    firsts = (np.argmax(taste.scores(photo.result.candidates)) for photo in photos)
    hits = [first == it.values[user].argmax() for first, it in zip(firsts, photos, strict=True)]
    return float(np.mean(hits))


def time_updates(photos: list[Shown]) -> None:
    taste, seconds = Taste(), []
    for photo in islice(cycle(photos), LONG_HISTORY):
        start = time.perf_counter()
        taste.pick(photo.result, photo.values["vivid"].argmax())
        seconds.append(time.perf_counter() - start)
    for name, part in (("first", seconds[:100]), ("last", seconds[-100:])):
        median, slowest = 1000 * np.median(part), 1000 * max(part)
        print(
            f"{name} 100 of {LONG_HISTORY} updates: median {median:.1f} ms, most {slowest:.1f} ms"
        )


def plot(curves: dict[tuple[str, str], np.ndarray], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.1), layout="constrained")
    panels = dict(zip(USERS, figure.subplots(1, len(USERS), sharey=True), strict=True))
    for (user, order), runs in curves.items():
        mean, error = 100 * runs.mean(axis=0), 100 * runs.std(axis=0, ddof=1) / len(runs) ** 0.5
        panels[user].plot(PICKS, mean, "o-" if order == "active" else "s--", label=f"{order} order")
        panels[user].fill_between(PICKS, mean - error, mean + error, alpha=0.2)
        panels[user].set(title=f"Simulated user: {user}", xlabel="Picks")
    first = figure.axes[0]
    first.set(ylabel="Favourite ranked first (%)", ylim=(0, None))
    first.legend(frameon=False, loc="lower right")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path)
    parser.add_argument("pools", type=Path)
    parser.add_argument("--unseen", default="test")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--strength", type=float, default=1, help="of the tastes, against CIDEr-D")
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()

    seen, unseen = (
        shown_photos(options.coco, options.pools, split, options.strength)
        for split in ("ranker", options.unseen)
    )
    curves, rows = {}, []
    for user in USERS:
        for order in ("active", "random"):
            runs = [
                [favourite_first(it, user, unseen) for it in tastes]
                for seed in range(options.seeds)
                for tastes in [learning(user, seen, seed, active=order == "active")]
            ]
            curves[user, order] = np.array(runs)
        active, random = (curves[user, order].mean(axis=0) for order in ("active", "random"))
        row = {f"Simulated user, {len(unseen)} photos": user.title(), "Before": f"{active[0]:.0%}"}
        for at in map(PICKS.index, (10, 30)):
            row[f"{PICKS[at]} picks, active / random order"] = (
                f"{active[at]:.0%} / {random[at]:.0%}"
            )
        rows.append(row)
    results.store("taste", rows)
    time_updates(seen)
    if options.plot:
        plot(curves, options.plot)


if __name__ == "__main__":
    main()

"""The rows that are worth a CPU's time: real prompts first, and no prompt learned by heart."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from scripts.alt_texts.rows import Row
from scripts.alt_texts.words import labels
from tellwise.models.brief import Brief
from tellwise.vision.kinds import GENRES

_DRAWS = 4  # at random, so a picture that recurs mostly comes with another prompt
_PICTURES = {
    "screenshot": 100,
    "diagram": 55,
    "titled chart": 18,
    "chart": 28,
    "page": 5,
    "book cover": 36,
    "poster": 28,
    "receipt": 12,
    "meme": 4,
    "logo": 22,
    "artwork": 75,
    "lettered photo": 26,
    "photo in context": 34,
    "photo": 50,
}


def selected(rows: Sequence[Row], contexts: Mapping[str, str]) -> Iterator[Row]:
    chance, known = random.Random(0), labels()
    by_image, by_group = defaultdict(lambda: defaultdict(list)), defaultdict(list)
    for row in rows:
        by_image[row["image"]][row["prompt"]].append(row)
    for image, own in by_image.items():
        by_group[_group(image, next(iter(own)), known.get(image, {}))].append(image)
    for draw, (group, count) in product(range(_DRAWS), _PICTURES.items()):
        for image in chance.sample(by_group[group], count):
            page = Brief.of("", (), contexts.get(image, "")).page
            for prompt, controlled in _prompts(group, list(by_image[image]), page, chance):
                own = by_image[image][prompt]
                rest = [it for it in own if it["words"] or it["level"]]
                plain = [it for it in own if it not in rest][:1]
                some = plain + chance.sample(rest, min(len(rest), controlled if plain else 1))
                yield from (it | {"draw": draw} for it in some)


def _group(image: str, prompt: str, label: dict) -> str:
    genre = re.findall(r"of this ([a-z ]+)\.$", prompt)[0]
    if genre == "photo" and label:
        return "lettered photo" if label["texts"] else "photo in context"
    if GENRES.get(genre, "chart") == "chart":
        return "titled chart" if "/chart-" in image else "chart"
    return genre


def _prompts(
    group: str, prompts: list[str], page: str, chance: random.Random
) -> Iterator[tuple[str, int]]:
    """Each with the number of its answers that are given a length or a level."""

    def some(offered: list[str], share: float, controlled: float) -> list[tuple[str, int]]:
        count = int(controlled) + (chance.random() < controlled % 1)
        return [(it, count) for it in offered[:1] if chance.random() < share]

    bare = [it for it in prompts if not it.startswith("Page")]
    real = [it for it in prompts if it.startswith(f"Page: {page}\n")]
    foreign = [it for it in prompts if it not in bare and it[6:26] != page[:20]]
    if group in ("screenshot", "diagram", "chart", "page"):
        yield from (
            some(real, 1, 0.25) + some(bare, 0.6 if real else 1, 0.35) + some(foreign, 0.1, 0)
        )
    elif group == "titled chart":
        yield from some(bare, 1, 1)
        for retitled in chance.sample(prompts[-8:], 3):
            yield from some([retitled], 1, 0.6)
    elif group == "artwork":
        yield from some(real, 0.7, 0) + some(bare or prompts, 1, 2)
    elif group == "lettered photo":
        yield from some(bare, 1, 0.5) + some(real, 1, 0)
    elif group == "photo in context":
        yield from some(real or prompts, 1, 1)
    elif group == "photo":
        yield from some(prompts[-1:], 1, 2)
    else:
        yield from some(prompts, 1, 0.4) + some(prompts[:0:-1], 0.7 * (group != "logo"), 0)

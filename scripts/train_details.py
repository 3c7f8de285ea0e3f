"""Train the detail adapter on a CPU, from the rows of `scripts.assemble_detail_set`.

Usage: python -m scripts.train_details DATA_FOLDER ROWS.jsonl OUT_FOLDER [--minutes N]

It goes once over the pictures in ROWS, from the caption adapter. On a GPU,
`scripts.tuning.prompted` takes the same rows.
"""

import json
import logging
import random
from collections import defaultdict
from pathlib import Path

import typer

from tellwise.details import prompts
from tellwise.models.engine.adapter import Role
from tellwise.models.engine.base import default_base
from tellwise.models.engine.controls import Controls
from tellwise.training.adapter import train_adapter
from tellwise.training.courses import Course, Lesson
from tellwise.training.examples import Example
from tellwise.training.recipe import Recipe

_RECIPE = Recipe(
    from_scratch=True, epochs=1, photos_per_step=1, learning_rate=8e-4, control_learning_rate=3e-3
)
# These are soon learned, so only some pictures are asked them.
_SHARES = {prompts.CONTENT: 0.3, prompts.ATTRIBUTES: 0.5, prompts.ACTIONS: 0.4, prompts.TOPICS: 0.5}
_MOST_OF_A_KIND = 2


def _lessons(answers: dict[str, list[str]], chance: random.Random) -> list[Lesson]:
    about = [it for it in answers if it.startswith(prompts.ABOUT.partition("{")[0])]
    left_out = chance.sample(about, max(len(about) - _MOST_OF_A_KIND, 0))
    return [
        Lesson.answering(asked, [Example(it, Controls()) for it in own[:_MOST_OF_A_KIND]])
        for asked, own in answers.items()
        if asked not in left_out and chance.random() < _SHARES.get(asked, 1)
    ]


def main(data: Path, rows: Path, out: Path, minutes: float | None = None) -> None:
    logging.basicConfig(level=logging.INFO)
    by_image = defaultdict(lambda: defaultdict(list))
    for row in map(json.loads, rows.read_bytes().splitlines()):
        by_image[row["image"]][row["prompt"]].append(row["text"])
    answers = list(by_image.values())
    course = Course(
        Role.DETAIL,
        [data / name for name in by_image],
        lambda index, _, chance: _lessons(answers[index], chance),
        list(by_image),
    )
    train_adapter(default_base(), course, out, _RECIPE, minutes=minutes, device="cpu")


if __name__ == "__main__":
    typer.run(main)

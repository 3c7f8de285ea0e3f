"""Trains the alt text adapter on a CPU: one pass over ROWS/selected.jsonl.

    python -m scripts.alt_texts.train DATA ROWS OUT

It starts from the caption adapter, which knows the controls. On a GPU, scripts.tuning.prompted
can learn from all of ROWS/train.jsonl instead.
"""

import sys
from collections import defaultdict
from pathlib import Path

from scripts.alt_texts.words import records
from tellwise.models.engine.adapter import Role
from tellwise.models.engine.base import default_base
from tellwise.models.engine.controls import Controls
from tellwise.training.adapter import train_adapter
from tellwise.training.courses import Course, Lesson
from tellwise.training.examples import Example
from tellwise.training.recipe import Recipe

_RECIPE = Recipe(from_scratch=True, epochs=1, learning_rate=1e-3, control_learning_rate=1.5e-3)


def _example(row: dict) -> Example:
    return Example(row["text"], Controls(row["words"] and tuple(row["words"]), row["level"]))


def main(data: Path, rows: Path, out: Path) -> None:
    grouped = defaultdict(lambda: defaultdict(list))
    for row in records(rows / "selected.jsonl"):
        grouped[row["draw"], row["image"]][row["prompt"]].append(_example(row))
    lessons = [
        [Lesson.answering(text, examples) for text, examples in own.items()]
        for own in grouped.values()
    ]
    paths = [(rows if name.startswith("extra/") else data) / name for _, name in grouped]
    course = Course(Role.ALT_TEXT, paths, lambda at, *_: lessons[at], list(grouped))
    train_adapter(default_base(), course, out, _RECIPE, device="cpu")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]))

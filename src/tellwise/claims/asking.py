"""Asks the base model about images, each question once."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from tellwise.claims.questions import Question
from tellwise.models.engine.side_by_side import side_by_side
from tellwise.scene import Scene

# Attention's cost grows with the square of a pass's length, and so does its memory.
_MOST_A_PASS = 12
_FEWEST_A_PASS = 3


def ask(asked: Iterable[tuple[Scene, Iterable[Question]]]) -> None:
    """Put the answers in each scene's `answers`. All the back end's streams are kept busy."""
    waiting: dict[Scene, dict[Question, None]] = {}
    for scene, questions in asked:
        if new := [question for question in questions if question not in scene.answers]:
            waiting.setdefault(scene, {}).update(dict.fromkeys(new))
    if not waiting:
        return
    reader = next(iter(waiting)).models.engine.reader
    streams = reader.backend.streams
    share = math.ceil(sum(map(len, waiting.values())) / streams)
    size = min(max(share, _FEWEST_A_PASS), _MOST_A_PASS)
    passes = []
    for scene, unanswered in waiting.items():
        ordered = sorted(unanswered)  # those that begin alike share their first tokens
        parts = np.array_split(range(len(ordered)), math.ceil(len(ordered) / size))
        passes += [(scene, scene.context, [ordered[at] for at in part]) for part in parts]
    answered = side_by_side(lambda each: reader.answers(*each[1:]), passes, streams)
    for (scene, _, some), answers in zip(passes, answered, strict=True):
        scene.answers.update(zip(some, answers, strict=True))


def chances(scene: Scene, question: Question) -> dict[str, float]:
    """Of each of its answers."""
    ask([(scene, [question])])
    return dict(zip(question.answers, np.exp(scene.answers[question]).tolist(), strict=True))


def log_odds_of_yes(scene: Scene, questions: Sequence[Question]) -> list[float]:
    ask([(scene, questions)])
    return [float(np.subtract(*scene.answers[question])) for question in questions]

"""Asks a model about images, each question once."""

from collections.abc import Iterable, Sequence

import numpy as np

from tellwise.claims.questions import Question
from tellwise.scene import Scene


def ask(asked: Iterable[tuple[Scene, Iterable[Question]]]) -> None:
    """Put the answers in each scene's `answers`."""
    waiting: dict[Scene, dict[Question, None]] = {}
    for scene, questions in asked:
        if new := [question for question in questions if question not in scene.answers]:
            waiting.setdefault(scene, {}).update(dict.fromkeys(new))
    if not waiting:
        return
    judge = next(iter(waiting)).models.judge
    # Questions that begin alike share their first tokens.
    ordered = {scene: sorted(questions) for scene, questions in waiting.items()}
    answered = judge.ask([(scene.encoded_by(judge), some) for scene, some in ordered.items()])
    for (scene, some), answers in zip(ordered.items(), answered, strict=True):
        scene.answers.update(zip(some, answers, strict=True))


def chances(scene: Scene, question: Question) -> dict[str, float]:
    """Of each of its answers."""
    ask([(scene, [question])])
    return dict(zip(question.answers, np.exp(scene.answers[question]).tolist(), strict=True))


def log_odds_of_yes(scene: Scene, questions: Sequence[Question]) -> list[float]:
    ask([(scene, questions)])
    return [float(np.subtract(*scene.answers[question])) for question in questions]

"""Whether a thing is in the image: from the model and, where it can tell, the detector."""

import math
from collections.abc import Sequence

from tellwise.explain.fitted import fitted
from tellwise.language.grammar import indefinite_article
from tellwise.language.noun_phrases import NounPhrase
from tellwise.language.word_classes import MASS_NOUNS
from tellwise.metrics import named_objects
from tellwise.scene import Scene

SUPPORTED = 0.5

_LEAST_SCORE, _MOST_SCORE = 0.03, 0.99


def class_of(phrase: NounPhrase) -> str | None:
    """The detector's class that a phrase names: none for "a pizza box" or "an orange shirt"."""
    named, without_head = (named_objects(text) for text in (phrase.name, _modifiers(phrase)))
    return named[-1] if named and named != without_head else None


def clues(scene: Scene, phrases: Sequence[NounPhrase]) -> list[tuple[float, ...]]:
    """For each, the log-odds of the model's yes and, for one of its classes, the detector's."""
    questions = list(dict.fromkeys(map(_asked_as, phrases)))
    if not questions:
        return []
    answers = scene.models.engine.reader.presence(scene.context, questions).tolist()
    found: list[tuple[float, ...]] = []
    for phrase in phrases:
        answer = answers[questions.index(_asked_as(phrase))]
        if label := class_of(phrase):
            score = max((it.score for it in scene.detections if it.label == label), default=0)
            score = min(max(score, _LEAST_SCORE), _MOST_SCORE)
            found.append((answer, math.log(score / (1 - score))))
        else:
            found.append((answer,))
    return found


def support(scene: Scene, phrases: Sequence[NounPhrase]) -> list[float]:
    return list(map(support_from, clues(scene, phrases)))


def support_from(given: tuple[float, ...]) -> float:
    weights = fitted().by_answer if len(given) == 1 else fitted().by_answer_and_detector
    log_odds = sum(weight * clue for weight, clue in zip(weights, (*given, 1), strict=True))
    return round((1 + math.tanh(log_odds / 2)) / 2, 4)


def _asked_as(phrase: NounPhrase) -> str:
    uncounted = phrase.is_plural or phrase.head.lower in MASS_NOUNS
    return f"{'any' if uncounted else indefinite_article(phrase.name)} {phrase.name}"


def _modifiers(phrase: NounPhrase) -> str:
    return phrase.name.rpartition(" ")[0]

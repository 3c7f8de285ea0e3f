"""The figures that a statement is judged by: what the base model and the detector make of it."""

import math
import re
from collections.abc import Mapping, Sequence

from tellwise.claims.asking import chances, log_odds_of_yes
from tellwise.claims.parsing import Form, Statement
from tellwise.claims.questions import COLOUR_ANSWERS, claimed_count, posture_in, questions_for
from tellwise.language.noun_phrases import NounPhrase
from tellwise.metrics import named_objects
from tellwise.scene import Scene

# What the model may answer of a thing that a person would give this colour.
_ALSO_CALLED = {
    name: tuple(answers.split())
    for names, answers in {
        "gray grey silver": "gray grey silver",
        "tan beige khaki ivory cream-colored": "tan beige brown",
        "brown bronze auburn": "brown tan",
        "gold golden amber blond blonde": "gold yellow blonde",
        "yellow": "yellow gold",
        "navy indigo": "blue",
        "aqua cyan teal turquoise": "blue green",
        "burgundy crimson maroon scarlet": "red",
        "lavender lilac magenta violet": "purple pink",
    }.items()
    for name in names.split()
}
_BY_BOXES = 4.0
_LEAST_CHANCE = 0.002
_LEAST_SCORE, _MOST_SCORE = 0.03, 0.99


def class_of(phrase: NounPhrase) -> str | None:
    """The detector's class that a phrase names: none for "a pizza box" or "an orange shirt"."""
    modifiers = phrase.name.rpartition(" ")[0]
    named, without_head = named_objects(phrase.name), named_objects(modifiers)
    return named[-1] if named and named != without_head else None


def model_clues(scene: Scene, statement: Statement, others: Sequence[Statement]) -> list[float]:
    """`others` are those of the same text, which may give the same thing more colours."""
    first, *more = questions_for(statement)
    if statement.form is Form.COLOUR:
        alike = [it for it in others if it.form is Form.COLOUR and questions_for(it) == [first]]
        return _colour_clues(chances(scene, first), statement, alike)
    if statement.form is Form.COUNT:
        return [_log(chances(scene, first)[claimed_count(statement)])]
    clues = log_odds_of_yes(scene, [first])
    if statement.form is Form.ACTION:
        posture = posture_in(statement)
        clues.append(_log(chances(scene, more[0])[posture]) if posture else 0.0)
    return clues


def detector_clue(scene: Scene, statement: Statement) -> float | None:
    """None for what the detector cannot tell."""
    label = class_of(statement.about) if statement.about else None
    if not label or statement.form is not Form.THING:
        return None
    scores = [it.score for it in scene.detections if it.label == label]
    score = min(max([*scores, _LEAST_SCORE]), _MOST_SCORE)
    return math.log(score / (1 - score))


def side_clue(scene: Scene, statement: Statement) -> float | None:
    """The log-odds of "on the left" or "on the right", which only boxes can tell."""
    side = re.search(r"\bthe (left|right)$", statement.value)
    label = class_of(statement.about) if side and statement.about else None
    centres = [it.box.centre[0] for it in scene.detections if it.label == label and it.score > 0.5]
    if not side or not centres:
        return None
    is_there = min(centres) < 0.5 if side[1] == "left" else max(centres) > 0.5
    return _BY_BOXES if is_there else -_BY_BOXES


def _colour_clues(
    answers: Mapping[str, float], statement: Statement, alike: Sequence[Statement]
) -> list[float]:
    """How likely the claimed colours are together, and how likely the least likely of them is."""
    if not (own := _colours_in(statement)):  # "colorful"
        return [0.0, 0.0]
    claimed = {answer for each in (statement, *alike) for it in _colours_in(each) for answer in it}
    weakest = min(sum(answers[answer] for answer in colour) for colour in own)
    return [_log(sum(answers[answer] for answer in claimed)), _log(weakest)]


def _colours_in(statement: Statement) -> list[tuple[str, ...]]:
    words = re.findall(r"\w+", statement.value)
    return [_ALSO_CALLED.get(it, (it,)) for it in words if it in {*_ALSO_CALLED, *COLOUR_ANSWERS}]


def _log(chance: float) -> float:
    return math.log(max(chance, _LEAST_CHANCE))

"""Checks what a text claims against its image."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tellwise.claims.asking import ask
from tellwise.claims.clues import detector_clue, model_clues, side_clue
from tellwise.claims.crops import closer_look
from tellwise.claims.parsing import Form, Statement, statements
from tellwise.claims.printed import sorted_out
from tellwise.claims.questions import questions_for
from tellwise.claims.weights import shipped_weights
from tellwise.language.lexicon import is_listed
from tellwise.language.noun_phrases import NounPhrase
from tellwise.results import Claim
from tellwise.scene import Scene

SUPPORTED = 0.5

# Within this of the cutoff, a second look may turn a verdict.
_UNSURE = 0.7
# Spreads the supports that occur over the range from 0 to 1.
_SHARPNESS = 2.0


@dataclass(frozen=True)
class Verdict:
    statement: Statement
    log_odds: float
    """That it is true, for a claim such as Tellwise makes."""

    @property
    def margin(self) -> float:
        """By which it passes; below 0 it is doubted."""
        return self.log_odds - shipped_weights().cutoffs[self.statement.form]

    @property
    def support(self) -> float:
        return round(_sigmoid(_SHARPNESS * self.margin), 4)

    @property
    def supported(self) -> bool:
        return self.support >= SUPPORTED

    @property
    def risk(self) -> float:
        """The chance that it is false."""
        return _sigmoid(-self.log_odds)

    def claim(self, text: str, shift: int = 0) -> Claim:
        """`shift` is where the checked sentence begins in `text`."""
        start, end = (place + shift for place in self.statement.span)
        kind = self.statement.form.kind
        return Claim(text[start:end], (start, end), kind, self.support, self.supported)


def prepare(texts: Iterable[tuple[Scene, str]], context: str = "") -> None:
    """Ask all that `verdicts` will need of these at once, which is faster than one by one."""
    _ask_about((scene, sorted_out(scene, _askable(it, 0), it, context)[1]) for scene, it in texts)


def verdicts(
    scene: Scene,
    text: str,
    *,
    start: int = 0,
    detector: bool = False,
    crops: bool = False,
    context: str = "",
) -> list[Verdict]:
    """One for each statement. Those before `start` are the user's own words, and are left out."""
    settled, said = sorted_out(scene, _askable(text, start), text, context)
    _ask_about([(scene, said)])
    cutoffs = shipped_weights().cutoffs
    found = [Verdict(it, cutoffs[it.form] + margin) for it, margin in settled.items()]
    for each in said:
        seen = detector_clue(scene, each) if detector else None
        log_odds = _weighed(scene, each, said, seen)
        is_unsure = abs(Verdict(each, log_odds).margin) < _UNSURE
        if crops and is_unsure and (crop := closer_look(scene, each, said)):
            log_odds = (log_odds + _weighed(crop, each, said, seen)) / 2
        side = side_clue(scene, each) if detector else None
        found.append(Verdict(each, log_odds if side is None else side))
    return sorted(found, key=lambda it: it.statement.span)


def thing_verdicts(scene: Scene, things: Sequence[NounPhrase]) -> list[Verdict]:
    """Whether each is there at all, by the base model and the detector."""
    said = [Statement(Form.THING, it.span, it.name, it) for it in things]
    return statement_verdicts(scene, said, detector=True)


def statement_verdicts(
    scene: Scene, said: Sequence[Statement], *, detector: bool = False
) -> list[Verdict]:
    """For statements that are part of no sentence."""
    _ask_about([(scene, said)])
    return [
        Verdict(it, _weighed(scene, it, (), detector_clue(scene, it) if detector else None))
        for it in said
    ]


def _ask_about(said: Iterable[tuple[Scene, Sequence[Statement]]]) -> None:
    ask(
        (witness, questions_for(each))
        for scene, own in said
        for each in own
        for witness in _witnesses(scene, each)
    )


def _witnesses(scene: Scene, statement: Statement) -> list[Scene]:
    """A painted patch may look like something, so a thing has to be in the real picture too."""
    return [scene, scene.unpainted] if scene.unpainted and statement.form is Form.THING else [scene]


def _weighed(
    scene: Scene, statement: Statement, others: Sequence[Statement], detector: float | None
) -> float:
    return min(
        shipped_weights().log_odds(statement.form, model_clues(it, statement, others), detector)
        for it in _witnesses(scene, statement)
    )


def _askable(text: str, start: int) -> list[Statement]:
    """The base model cannot be asked about a made-up word, such as a user's trigger word."""
    return [
        each
        for each in statements(text)
        if each.span[0] >= start
        and (each.form is not Form.QUALITY or is_listed(each.value.split("-")[-1].split()[-1]))
    ]


def _sigmoid(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2

"""Beam search for one sentence, a step at a time, so that many can share each model step."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from tellwise.language.grammar import indefinite_article, whole_part, with_articles_agreed
from tellwise.search.limits import Checked
from tellwise.search.mentions import Mentions, Wanted
from tellwise.search.rules import FULL_STOPS, Rules, follows_inner_dot

# How far down a beam's likeliest tokens to look for some that the rules allow.
_TOKENS_TRIED = 64
_SAMPLED_PER_TOKEN = 32


class Vocabulary(Protocol):
    def tokens(self, text: str) -> list[int]: ...

    def piece(self, token: int) -> str: ...


@dataclass(frozen=True)
class Beam:
    text: str = ""
    tokens: tuple[int, ...] = ()
    logprob: float = 0.0
    parent: int = 0
    """Its place among the previous step's beams."""
    bonus: float = 0.0
    """For what it names, less any penalty."""

    @property
    def merit(self) -> float:
        return self.logprob + self.bonus


@dataclass(frozen=True)
class Proposal:
    checked: Checked
    score: float
    """Mean merit a token."""
    sentence: str
    """As the model wrote it, without the user's prefix and suffix."""


@dataclass
class BeamSearch:
    vocabulary: Vocabulary
    rules: Rules
    width: int
    check: Callable[[str], Checked]
    substitutes: Mapping[int, int] = field(default_factory=dict)
    """Banned tokens, each with the token that inherits its probability."""
    mentions: Mentions | None = None
    enough: int = 1
    """It goes on until it has this many captions that meet the limits."""
    penalty: Callable[[str], float] | None = None
    """Taken from the merit of an unfinished text."""
    beams: Sequence[Beam] = (Beam(),)
    """Empty once the search is over."""
    finished: list[Proposal] = field(default_factory=list)

    def __post_init__(self) -> None:
        opening = self.rules.opening
        self._forced = self.vocabulary.tokens(f" {opening}") if opening else []
        self._full_stop = self.vocabulary.tokens(".")[0]
        self._openings: dict[Wanted, list[int]] = {}

    def advance(self, logprobs: NDArray[np.float32]) -> None:
        """Take the next token's log-probabilities, [beams, vocabulary]."""
        written = len(self.beams[0].tokens)
        if written < len(self._forced):
            self.beams = [self._force(written + 1)]
            return
        for banned, substitute in self.substitutes.items():
            logprobs[:, substitute] = np.logaddexp(logprobs[:, substitute], logprobs[:, banned])
        options = [
            option
            for parent, row in enumerate(logprobs)
            for option in self._extensions(parent, row)
        ]
        options.sort(key=lambda option: -option[0].merit)
        growing: list[Beam] = []
        has_trial = False
        for beam, has_ended in options:
            if len(growing) - has_trial == self.width:
                break
            if has_ended:
                score = beam.merit / (len(beam.tokens) - len(self._forced))
                own = with_articles_agreed(beam.text.removeprefix(self.rules.opening))
                text = self.rules.opening + own
                self.finished.append(Proposal(self.check(text), score, text))
            elif not self.rules.is_on_trial(beam.text):
                growing.append(beam)
            elif not has_trial:  # it will most likely fail, so it takes no other beam's place
                growing.append(beam)
                has_trial = True
        self.beams = [] if self._is_settled(growing) else growing

    def _force(self, count: int) -> Beam:
        tokens = tuple(self._forced[:count])
        if count == len(self._forced):
            return Beam(self.rules.opening, tokens)
        return Beam("".join(map(self.vocabulary.piece, tokens)).lstrip(), tokens)

    def _extensions(self, parent: int, row: NDArray[np.float32]) -> list[tuple[Beam, bool]]:
        beam = self.beams[parent]
        must_begin = self.rules.must_end and not beam.text
        tried = len(row) if must_begin else min(_TOKENS_TRIED, len(row))
        likeliest = {self._full_stop, *_likeliest(row, tried)}
        substitutes = set(self.substitutes.values())
        extensions: list[tuple[Beam, bool]] = []
        nudges = self._nudges(beam.text, row)
        for token in sorted(likeliest | nudges.keys(), key=lambda it: -row[it] - nudges.get(it, 0)):
            piece, logprob = self.vocabulary.piece(token), float(row[token])
            is_inner = piece == "." and self.rules.allows_inner_dot(beam.text, logprob)
            ends = piece in FULL_STOPS and not is_inner
            piece = FULL_STOPS.get(piece, piece)
            before = _with_article(beam.text, piece) if token in substitutes else beam.text
            allows = self.rules.allows_stop if ends else self.rules.allows
            if is_inner or allows(before, piece, logprob):
                extensions.append((self._longer(parent, before + piece, token, logprob), ends))
                if len(extensions) > self.width:
                    break
        if beam.text.endswith(".") and beam.text != self.rules.opening:
            extensions += self._ending_at_inner_dot(parent, row, likeliest)
        if not extensions and self.rules.must_end and beam.text:
            whole = whole_part(beam.text)
            text = whole if whole.startswith(self.rules.opening) else beam.text
            stop = self._full_stop
            return [(self._longer(parent, f"{text}.", stop, float(row[stop])), True)]
        return extensions

    def _longer(self, parent: int, text: str, token: int, logprob: float) -> Beam:
        beam, text = self.beams[parent], text.lstrip()
        bonus = self.mentions.worth(text) if self.mentions else 0.0
        bonus -= self.penalty(text) if self.penalty else 0.0
        return Beam(text, (*beam.tokens, token), beam.logprob + logprob, parent, bonus)

    def _ending_at_inner_dot(
        self, parent: int, row: NDArray[np.float32], likeliest: Iterable[int]
    ) -> list[tuple[Beam, bool]]:
        """The dot of "U.S." ends the sentence as far as the model has nothing to go on with."""
        beam = self.beams[parent]
        onward = [it for it in likeliest if follows_inner_dot(beam.text, self.vocabulary.piece(it))]
        logprob = math.log(max(1 - float(np.exp(row[onward]).sum()), 1e-9))
        if not self.rules.allows_stop(beam.text[:-1], ".", logprob):
            return []
        return [(replace(beam, logprob=beam.logprob + logprob, parent=parent), True)]

    def _nudges(self, text: str, row: NDArray[np.float32]) -> dict[int, float]:
        """The likeliest way into each thing that is still to be named, and what naming it earns."""
        nudges = {}
        for wanted in self.mentions.missing(text) if self.mentions else ():
            if wanted not in self._openings:
                spelled = (self.vocabulary.tokens(f" {name}") for name in sorted(wanted.names))
                self._openings[wanted] = [tokens[0] for tokens in spelled]
            openings = self._openings[wanted]
            nudges[openings[int(row[openings].argmax())]] = wanted.worth
        return nudges

    def _is_settled(self, growing: Sequence[Beam]) -> bool:
        """Whether a caption meets the limits and no beam is doing better than it so far."""
        scores = [each.score for each in self.finished if not each.checked.shortfall]
        if len(scores) < self.enough or not growing:
            return len(self.finished) >= 4 * max(self.width, self.enough)
        # One more token is still to pay for, and at best it is a free full stop.
        best = growing[0]
        return max(scores) >= best.merit / (len(best.tokens) - len(self._forced) + 1)


def _likeliest(row: NDArray[np.float32], count: int) -> list[int]:
    """Ranks only the tokens that reach a floor, which is found cheaply on a sample of them."""
    sample = row[:: max(len(row) // (_SAMPLED_PER_TOKEN * count), 1)]
    tokens = np.flatnonzero(row >= np.sort(sample)[-count])
    return [int(token) for token in tokens[np.argpartition(row[tokens], -count)[-count:]]]


def _with_article(text: str, word: str) -> str:
    """Make a closing "a" or "an" suit a word that the model did not choose it for."""
    return re.sub(r"\b([Aa])n?$", rf"\1{indefinite_article(word.strip())[1:]}", text)

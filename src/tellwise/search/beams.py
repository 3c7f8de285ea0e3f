"""Beam search for one sentence, a step at a time, so that many can share each model step."""

import heapq
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

from tellwise.arrays import Floats
from tellwise.language.grammar import indefinite_article, whole_part, with_articles_agreed
from tellwise.language.plain_text import as_plain_text
from tellwise.search.any_language import joined
from tellwise.search.limits import Checked
from tellwise.search.mentions import Mentions
from tellwise.search.rules import FULL_STOPS, Rules, follows_inner_dot
from tellwise.search.shortlist import Shortlist

# How far down a beam's likeliest tokens to look for some that the rules allow.
_TOKENS_TRIED = 64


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
    """A model's finished sentence, measured against the request."""

    checked: Checked
    score: float
    """Mean merit a token."""
    sentence: str
    """As the model wrote it, without the user's prefix and suffix."""


class _Option(NamedTuple):
    merit: float
    beam: Beam | None = None
    """None stands for one that the rules have yet to be asked about."""
    has_ended: bool = False


@dataclass
class BeamSearch:
    """One sentence's beams. The caller runs the model, and passes in each step's probabilities."""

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
        opening = as_plain_text(self.rules.opening)
        self._forced = self.vocabulary.tokens(self.rules.lead + opening) if opening else []
        self._full_stop = self.vocabulary.tokens(".")[0]
        self._openings = {
            wanted: [self.vocabulary.tokens(f" {name}")[0] for name in sorted(wanted.names)]
            for wanted in (self.mentions.wanted if self.mentions else ())
        }
        named = (token for tokens in self._openings.values() for token in tokens)
        self.watched = [self._full_stop, *self.substitutes, *self.substitutes.values(), *named]
        """The tokens whose probabilities it needs, however low they are."""

    @property
    def depth(self) -> int:
        """How many of each beam's likeliest tokens it needs for the next step."""
        must_begin = self.rules.must_end and not self.beams[0].text
        return sys.maxsize if must_begin else _TOKENS_TRIED

    def restart(self) -> None:
        self.beams, self.finished = (Beam(),), []

    def advance(self, logprobs: Floats) -> None:
        """Take the next token's log-probabilities, [beams, vocabulary]."""
        self.advance_among([Shortlist.of(row, self.depth, self.watched) for row in logprobs])

    def advance_among(self, rows: Sequence[Shortlist]) -> None:
        """The same, given for each beam only what `depth` and `watched` ask for."""
        written = len(self.beams[0].tokens)
        if written < len(self._forced):
            self.beams = [self._force(written + 1)]
            return
        for banned, substitute in self.substitutes.items():
            for each, row in zip(self.beams, rows, strict=False):
                if not each.text.count('"') % 2:  # a quotation keeps its words
                    row.pass_on(banned, substitute)
        by_beam = [self._options(parent, row) for parent, row in enumerate(rows)]
        growing: list[Beam] = []
        has_trial = False
        for _, beam, has_ended in heapq.merge(*by_beam, key=_best_first):
            if not beam:
                continue
            if has_ended:
                score = beam.merit / (len(beam.tokens) - len(self._forced))
                own = joined(beam.text.removeprefix(self.rules.opening))
                own = with_articles_agreed(own) if self.rules.is_english else own
                text = self.rules.opening + own
                self.finished.append(Proposal(self.check(text), score, text))
            elif not self.rules.is_on_trial(beam.text):
                growing.append(beam)
            elif not has_trial:  # it will most likely fail, so it takes no other beam's place
                growing.append(beam)
                has_trial = True
            if len(growing) - has_trial == self.width:
                break
        self.beams = [] if self._is_settled(growing) else growing

    def _force(self, count: int) -> Beam:
        tokens = tuple(self._forced[:count])
        if count == len(self._forced):
            return Beam(self.rules.opening, tokens)
        return Beam("".join(map(self.vocabulary.piece, tokens)).lstrip(), tokens)

    def _options(self, parent: int, row: Shortlist) -> Iterable[_Option]:
        """A beam's ways to go on, best first."""
        beam, extensions = self.beams[parent], self._extensions(parent, row)
        at_inner_dot = beam.text.endswith(".") and beam.text != self.rules.opening
        if not (self.mentions or self.penalty or at_inner_dot or self.rules.must_end):
            return extensions  # in order already, so the rules are asked only as far as needed
        options = [each for each in extensions if each.beam]
        if at_inner_dot:
            options += self._ending_at_inner_dot(parent, row)
        if not options and self.rules.must_end and beam.text:
            whole = whole_part(beam.text)
            text = whole if whole.startswith(self.rules.opening) else beam.text
            cut = self._longer(parent, f"{text}.", self._full_stop, row.logprobs[self._full_stop])
            return [_Option(cut.merit, cut, True)]
        return sorted(options, key=_best_first)

    def _extensions(self, parent: int, row: Shortlist) -> Iterator[_Option]:
        beam, found = self.beams[parent], 0
        nudged = self._nudged(beam.text, row)
        order = (row.logprobs | nudged) if nudged else row.logprobs
        tried = dict.fromkeys([*row.likeliest, self._full_stop, *nudged])
        for token in sorted(tried, key=order.__getitem__, reverse=True):
            logprob = row.logprobs[token]
            yield _Option(beam.logprob + logprob)
            piece = self.vocabulary.piece(token)
            is_inner = piece == "." and self.rules.allows_inner_dot(beam.text, logprob)
            ends = piece in FULL_STOPS and not is_inner
            piece = FULL_STOPS.get(piece, piece)
            is_substitute = self.rules.is_english and token in self.substitutes.values()
            before = _with_article(beam.text, piece) if is_substitute else beam.text
            allows = self.rules.allows_stop if ends else self.rules.allows
            if is_inner or allows(before, piece, logprob):
                longer = self._longer(parent, before + piece, token, logprob)
                yield _Option(longer.merit, longer, ends)
                if (found := found + 1) > self.width:
                    return

    def _longer(self, parent: int, text: str, token: int, logprob: float) -> Beam:
        beam, text = self.beams[parent], text.lstrip()
        bonus = self.mentions.worth(text) if self.mentions else 0.0
        bonus -= self.penalty(text) if self.penalty else 0.0
        return Beam(text, (*beam.tokens, token), beam.logprob + logprob, parent, bonus)

    def _ending_at_inner_dot(self, parent: int, row: Shortlist) -> list[_Option]:
        """The dot of "U.S." ends the sentence as far as the model has nothing to go on with."""
        beam, piece = self.beams[parent], self.vocabulary.piece
        onward = [it for it in row.likeliest if follows_inner_dot(beam.text, piece(it))]
        logprob = math.log(max(1 - sum(math.exp(row.logprobs[it]) for it in onward), 1e-9))
        if not self.rules.allows_stop(beam.text[:-1], ".", logprob):
            return []
        ended = replace(beam, logprob=beam.logprob + logprob, parent=parent)
        return [_Option(ended.merit, ended, True)]

    def _nudged(self, text: str, row: Shortlist) -> dict[int, float]:
        """The likeliest way into each thing that is still to be named, with what that earns."""
        nudged = {}
        for wanted in self.mentions.missing(text) if self.mentions else ():
            token = max(self._openings[wanted], key=row.logprobs.__getitem__)
            nudged[token] = row.logprobs[token] + wanted.worth
        return nudged

    def _is_settled(self, growing: Sequence[Beam]) -> bool:
        """Whether a caption meets the limits and no beam is doing better than it so far."""
        scores = [each.score for each in self.finished if not each.checked.shortfall]
        if len(scores) < self.enough or not growing:
            return len(self.finished) >= 4 * max(self.width, self.enough)
        # One more token is still to pay for, and at best it is a free full stop.
        best = growing[0]
        return max(scores) >= best.merit / (len(best.tokens) - len(self._forced) + 1)


def _best_first(option: _Option) -> float:
    return -option.merit


def _with_article(text: str, word: str) -> str:
    """Make a closing "a" or "an" suit a word that the model did not choose it for."""
    return re.sub(r"\b([Aa])n?$", rf"\1{indefinite_article(word.strip())[1:]}", text)

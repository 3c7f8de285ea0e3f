"""A ranker that learns what one user likes."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Self

from tellwise.errors import DataError, RequestError
from tellwise.language.scoring import imageability
from tellwise.ranking.belief import Belief, Change
from tellwise.ranking.evidence import DIGITS
from tellwise.ranking.feedback import Feedback, Kind, Option
from tellwise.ranking.rankers import RANKERS, best_of, figure
from tellwise.ranking.traits import LEARNED_UNIT, TRAITS, contest_of, rivals_of
from tellwise.results import Candidate, Caption
from tellwise.storage import replacing
from tellwise.tables import numbered_lines, read_text

Choice = int | Caption | str
"""A candidate, its text, or its index in `result.candidates`."""

_NOTICEABLE = 0.25
_WORDS_SHOWN = 10


@dataclass(frozen=True)
class Leanings:
    """What a taste has learned. Beyond 1 either way, a leaning is strong."""

    length: float
    """Above 0 for longer captions, below for shorter."""
    vividness: float
    liked: tuple[str, ...]
    """Words, the strongest first."""
    disliked: tuple[str, ...]


class Taste:
    """Starts as the `learned` ranker, and moves with each pick, edit, rejection and region.

    Pass it as `rank=`. It is a function of its events alone: `Taste(taste.events)` is its equal.
    """

    needs = RANKERS["learned"].needs

    def __init__(self, events: Iterable[Feedback] = ()) -> None:
        self._belief = Belief()
        self._history: list[tuple[Feedback, Change]] = []
        for event in events:
            self.learn(event)

    @property
    def events(self) -> tuple[Feedback, ...]:
        return tuple(event for event, _ in self._history)

    def pick(self, result: Caption, choice: Choice) -> Feedback:
        """The user likes this candidate best."""
        return self.learn(Feedback("pick", _options(result.candidates), _index(result, choice)))

    def reject(self, result: Caption, choice: Choice) -> Feedback:
        """The user does not want this candidate."""
        return self.learn(Feedback("reject", _options(result.candidates), _index(result, choice)))

    def edit(self, result: Caption, text: str) -> Feedback:
        """The user rewrote the caption. `result` may be the candidate that they started from."""
        return self.learn(_replacement("edit", result.caption, text))

    def focus(self, result: Caption, focused: Caption) -> Feedback:
        """The user chose a region, and `focused` is the caption that `focus=` gave for it."""
        return self.learn(_replacement("region", result.caption, focused.caption))

    def learn(self, event: Feedback) -> Feedback:
        if not isinstance(event, Feedback):
            raise RequestError(f"a taste learns from Feedback events, not from {event!r}")
        undo = self._belief.apply(self._belief.after(*contest_of(event)))
        self._history.append((event, undo))
        return event

    def undo(self) -> Feedback | None:
        """Forget the last event and return it, if there is one."""
        if not self._history:
            return None
        event, undo = self._history.pop()
        self._belief.apply(undo)
        return event

    def scores(self, candidates: Sequence[Candidate]) -> list[float]:
        utilities = self._belief.utilities(rivals_of(_options(candidates)))
        return [round(float(utility) * LEARNED_UNIT, DIGITS) for utility in utilities]

    def rerank(self, result: Caption) -> Caption:
        """The result with its candidates in this taste's order. No model is run."""
        candidates = result.candidates
        return best_of(candidates, self, len(candidates)) if candidates else result

    def lesson(self, result: Caption) -> float:
        """How much a pick among these candidates is expected to teach, in nats."""
        if len(result.candidates) < 2:
            return 0.0
        return self._belief.information(rivals_of(sorted(_options(result.candidates))))

    def order(self, results: Iterable[Caption]) -> list[int]:
        """The results' indices, with the one whose pick would teach most first."""
        lessons = list(map(self.lesson, results))
        return sorted(range(len(lessons)), key=lambda index: -lessons[index])

    def leanings(self) -> Leanings:
        traits = dict(zip(TRAITS, self._belief.mean.round(2).tolist(), strict=True))
        words = sorted((liking.mean, word) for word, liking in self._belief.words.items())
        return Leanings(
            traits["length"],
            traits["vividness"],
            liked=tuple(word for mean, word in words[::-1][:_WORDS_SHOWN] if mean > _NOTICEABLE),
            disliked=tuple(word for mean, word in words[:_WORDS_SHOWN] if mean < -_NOTICEABLE),
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the events as JSON Lines."""
        try:
            with replacing(Path(path)) as draft:
                draft.write_text("".join(f"{event.to_json()}\n" for event in self.events), "utf-8")
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or "it names no file"
            raise DataError(f"cannot write {path}: {cause}") from None

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        events = []
        for number, line in numbered_lines(read_text(Path(path))):
            try:
                events.append(Feedback.from_json(line))
            except DataError as error:
                raise DataError(f"{path}, line {number}: {error}") from None
        return cls(events)


def _options(candidates: Sequence[Candidate]) -> tuple[Option, ...]:
    return tuple(
        Option(
            candidate.caption,
            round(candidate.imageability, DIGITS),
            *(figure(candidate, name) for name in ("learned", "match", "coverage")),
        )
        for candidate in candidates
    )


def _index(result: Caption, choice: Choice) -> int:
    texts = [_plain(candidate.caption) for candidate in result.candidates]
    if not texts:
        raise RequestError("this caption has no candidates; ask for some with candidates=")
    if isinstance(choice, Integral) and not isinstance(choice, bool):
        if not -len(texts) <= int(choice) < len(texts):
            raise RequestError(f"there is no candidate {choice}; give 0 to {len(texts) - 1}")
        return int(choice) % len(texts)
    if (text := _plain(str(choice))) not in texts:
        raise RequestError(f"{str(choice)!r} is not a candidate; for a text of your own, use edit")
    return texts.index(text)


def _plain(text: str) -> str:
    return " ".join(text.split())


def _replacement(kind: Kind, before: str, after: str) -> Feedback:
    if not isinstance(after, str) or not after.strip():
        raise RequestError(f"the new caption must be some text, not {after!r}")
    # Both are measured here, because the result's figure may come from a user's own lexicon.
    options = (Option(_plain(text), round(imageability(text), DIGITS)) for text in (before, after))
    return Feedback(kind, tuple(options), 1)

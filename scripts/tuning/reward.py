"""What a sampled caption is worth: true, within its limits, well worded, and about its photo."""

import random
from collections import Counter
from pathlib import Path

from scripts.tuning.cider import Cider
from scripts.tuning.judge import Evidence, fitted_risks, risk_of, stem
from scripts.tuning.labels import labels_in, marked_in
from tellwise.claims.parsing import Span, statements
from tellwise.language.grammar import dangles, has_doubled_word, has_preamble
from tellwise.language.lexicon import Lexicon
from tellwise.language.score import score_text
from tellwise.language.tagging import Part, tag
from tellwise.language.word_classes import COLOURS
from tellwise.metrics import named_objects
from tellwise.models.engine.controls import Controls
from tellwise.request import LEVELS

_FALSE_CLAIM, _UNVOUCHED_WORD = 1.5, 0.1
_USUAL_RISK = 0.08
_NAMED_OBJECT = 0.15  # so that room is filled with things that are there
_MISSED_LIMIT, _BROKEN, _REPEATED_WORD = 0.6, 1.0, 0.25
# With no controls, agreeing with people is the aim. At a level it only keeps the caption telling.
_CIDER_ALONE, _CIDER_AT_A_LEVEL, _MOST_CIDER = 1.6, 0.3, 2.5
_OTHER_LENGTHS = ((5, 7), (7, 9), (8, 8), (12, 12), (15, 19), (15, 19), (18, 18), (20, 24))


class Reward:
    def __init__(self, data: Path) -> None:
        self.labels = labels_in(data)
        self.evidence = {path: Evidence.of(own) for path, own in self.labels.items()}
        self.risks = fitted_risks(marked_in(data, "corrections"), self.evidence)
        self._cider = Cider([own.people for own in self.labels.values() if own.people])

    def requests(self, photo: Path, chance: random.Random) -> list[Controls]:
        """Two things to ask of a photo."""
        level, draw = chance.choice(LEVELS), chance.random()
        if draw < 0.55 and self.labels[photo].people:
            other = Controls()
        elif draw < 0.7:
            other = Controls(level=chance.choice((*LEVELS, 4)))
        else:
            other = Controls(chance.choice(_OTHER_LENGTHS), chance.choice((None, None, *LEVELS)))
        return [Controls((10, 14), level), other]

    def __call__(self, photo: Path, asked: Controls, text: str) -> dict[str, float]:
        """Its parts, which are to be added up."""
        if not text.endswith(".") or not text[:1].isalpha():
            return {"truth": -2.0, "naming": 0.0, "limits": 0.0, "wording": -2.0, "cider": 0.0}
        evidence, claims, score = (
            self.evidence[photo],
            statements(text),
            score_text(text, Lexicon()),
        )
        content = [it for it in tag(text) if it.part is not Part.FUNCTION]
        unvouched = sum(
            not evidence.words[stem(word.lower)]
            and not any(it.span[0] <= word.start < it.span[1] for it in claims)
            for word in content
        )
        risk = sum(risk_of(it, evidence, self.risks) for it in claims)
        low, high = asked.words or (0, 30)
        missed = (not low <= score.words <= high) + (asked.level not in (None, score.level))
        stems = Counter(stem(it.lower) for it in content)
        repeats = sum((n - 1) * (0.4 if it in COLOURS else 1) for it, n in stems.items())
        named = evidence.objects.keys() & named_objects(text)
        is_broken = any(fault(text) for fault in (dangles, has_doubled_word, has_preamble))
        return {
            "truth": -_FALSE_CLAIM / 2 * risk - _UNVOUCHED_WORD * unvouched,
            "naming": _NAMED_OBJECT * len(named) * (not asked.words or low >= 15),
            "limits": -_MISSED_LIMIT * missed,
            "wording": -_BROKEN * is_broken - _REPEATED_WORD * repeats,
            "cider": self._agreement(photo, asked, text),
        }

    def blame(self, photo: Path, text: str) -> list[tuple[Span, float]]:
        """What each claim's own words gain or lose, which teaches sooner than a sentence's sum."""
        risks = [
            (it.span, risk_of(it, self.evidence[photo], self.risks)) for it in statements(text)
        ]
        return [(span, _FALSE_CLAIM * (_USUAL_RISK - risk)) for span, risk in risks]

    def _agreement(self, photo: Path, asked: Controls, text: str) -> float:
        labels = self.labels[photo]
        if not asked.level and labels.people:
            return (_CIDER_ALONE, 0.6)[bool(asked.words)] * self._cider(text, labels.people)
        references = [it.text for it in labels.ladder if it.level == asked.level]
        references += labels.people if asked.level != 1 else []
        return _CIDER_AT_A_LEVEL * min(self._cider(text, references), _MOST_CIDER)

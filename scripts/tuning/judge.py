"""How likely a claim is to be false, going by a picture's labels and not by any model's sight.

Each claim falls in a class, such as "a colour that the labels give this thing" or "a verb that
none of them uses". A class's risk is its share of false claims in drafts that a reader marked.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from benchmarks.marked import Marked
from scripts.tuning.labels import Labels
from tellwise.claims.clues import class_of
from tellwise.claims.parsing import Form, Statement, statements
from tellwise.claims.questions import posture_in
from tellwise.language import wordnet
from tellwise.language.noun_phrases import NounPhrase, is_alive
from tellwise.language.score import is_general
from tellwise.language.word_classes import COLOURS, LINKS, NUMBERS

Risks = Mapping[str, float]

_SAME = {
    word: words.split()[0]
    for words in (
        "man men guy gentleman male, woman women lady ladies female, person people someone, "
        "child children kid toddler, lying lie lies lay lays laying, sit sat seated, gray grey, "
        "gray silver, tan beige cream, gold golden, blond blonde, wood wooden, couch sofa, "
        "tv television, bike bicycle, plane airplane jet airliner aircraft, racket racquet, "
        "phone cellphone smartphone, street road, shirt t-shirt jersey, jacket coat, hat cap, "
        "ocean sea, donut doughnut, fridge refrigerator, grass grassy, snow snowy, sand sandy, "
        "rock rocky, cloud cloudy, sun sunny, small little tiny, large big huge, cup mug, "
        "cow cattle, near next beside by alongside, outdoors outside outdoor, on atop, "
        "indoors inside indoor, in into, pants trousers jeans, counter countertop"
    ).split(", ")
    for word in words.split()
}
# General nouns that WordNet does not put above what they are used for.
_KINDS = {
    "area": "outdoors",
    "pet": "cat dog",
    "sport": "baseball frisbee skateboard ski snowboard soccer surfboard tennis",
    "game": "baseball frisbee soccer tennis wii",
    "water": "lake ocean pond river wave",
    "plant": "bush flower grass tree",
    "meal": "food",
    "room": "bathroom bedroom indoors kitchen",
    "fixture": "sink toilet tub",
    "device": "computer laptop phone remote tv",
    "vehicle": "airplane bicycle boat bus car motorcycle train truck",
}
_REACH = 6  # words from a verb or preposition to what it is said of
_PRIOR_CASES = 4


@cache
def stem(word: str) -> str:
    word = _SAME.get(word, _SAME.get(word.removesuffix("s"), word))
    short = re.sub(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e)$", "", word)
    return re.sub(r"(\w)\1$", r"\1", short).replace("y", "i")


@dataclass
class Evidence:
    """A picture's labels, indexed."""

    objects: Counter[str]
    is_listed: bool
    """Whether a labeller set out to list everything."""
    words: Counter[str] = field(default_factory=Counter)
    pairs: set[tuple[str, str]] = field(default_factory=set)
    colours: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    counts: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))

    @classmethod
    def of(cls, labels: Labels) -> "Evidence":
        made = cls(labels.objects, bool(labels.facts))
        sentences = [*labels.people, *(it.text for it in labels.ladder), *labels.others]
        for text in (*sentences, *labels.facts, *labels.facts, *labels.objects):
            made._read(re.findall(r"[\w-]+", text.lower()))
        for general, kinds in _KINDS.items():
            made.words[stem(general)] += sum(made.words[stem(it)] for it in kinds.split())
        return made

    def _read(self, words: list[str]) -> None:
        stems = list(map(stem, words))
        above = (wordnet.hypernyms(it) or wordnet.hypernyms(it.removesuffix("s")) for it in words)
        self.words.update({*stems, *(stem(name) for names in above for name in names)})
        for at, word in enumerate(words):
            self.pairs.update((stems[at], it) for it in stems[at + 1 : at + 1 + _REACH])
            if word in COLOURS or word in NUMBERS or word == "1":
                for noun in _described(words[at + 1 :]):
                    if word in COLOURS:
                        self.colours[stem(noun)][word] += 1
                    else:
                        self.counts[stem(noun)].add(NUMBERS.get(word, 1))

    def colours_of(self, thing: NounPhrase) -> Counter[str]:
        return self.colours.get(stem(thing.head.lower), Counter())

    def counts_of(self, thing: NounPhrase) -> set[int]:
        return self.counts.get(stem(thing.head.lower), set())

    def class_of(self, claim: Statement) -> str:
        return f"{claim.form}: {self._standing(claim)}"

    def _standing(self, claim: Statement) -> str:
        thing, words = claim.about, re.findall(r"[\w-]+", claim.value)
        if not thing or not words:
            return "other"
        if claim.form is Form.THING:
            return self._of_thing(thing)
        if claim.form is Form.COLOUR:
            known = set(map(stem, self.colours_of(thing)))
            claimed = {stem(it) for it in words if it in COLOURS}
            return "said" if claimed <= known else "gainsaid" if known else "unsaid"
        if claim.form is Form.COUNT:
            number = NUMBERS.get(words[-1])
            is_boxed = self.objects[class_of(thing) or ""] == number
            return ("said" if number in self.counts_of(thing) else "unsaid") + ", boxed" * is_boxed
        key = stem(words[0] if claim.form is Form.ACTION else _place_word(words))
        target = stem(claim.target.head.lower) if claim.target else None
        if claim.form is Form.RELATION:
            is_said = (key, target) in self.pairs
            return "said" if is_said else "nearness" if key == stem("near") else "unsaid"
        if (
            claim.form is Form.ACTION
            and words[0] in ("sitting", "standing")
            and not is_alive(thing)
        ):
            return "at rest"
        if not self.words[key]:
            return "unsaid" + ", posture" * bool(posture_in(claim))
        if target:
            return "said" if (key, target) in self.pairs else "verb said"
        return "said"

    def _of_thing(self, thing: NounPhrase) -> str:
        head, label = thing.head, class_of(thing)
        mentions = min(self.words[stem(head.lower)], 2)
        if mentions:
            return ("said once", "said")[mentions - 1]
        if label:
            return "boxed" if self.objects[label] else "not boxed"
        return "general" if is_general(head.lower, head.lemma) else "unsaid"


def _described(following: list[str]) -> list[str]:
    """The words up to the end of the noun phrase that these begin in."""
    own = []
    for word in following:
        if word in COLOURS - {"orange"} or word == "and":
            if own:
                break
        elif word in LINKS or (own and word.endswith("ing")) or len(own) == 3:
            break
        else:
            own.append(word)
    return own


def _place_word(words: list[str]) -> str:
    return "front" if "front" in words else words[0]


def fitted_risks(drafts: Iterable[Marked], evidence: Mapping[Path, Evidence]) -> dict[str, float]:
    false, seen = Counter(), Counter()
    for draft in drafts:
        if draft.photo in evidence:
            for claim, is_true in draft.judged(statements(draft.text)):
                name = evidence[draft.photo].class_of(claim)
                seen[name] += 1
                false[name] += not is_true
    risks = {
        name: (false[name] + 0.15 * _PRIOR_CASES) / (seen[name] + _PRIOR_CASES) for name in seen
    }
    for name in sorted(risks):
        print(f"{name}: {false[name]} false of {seen[name]}")
    return risks


def risk_of(claim: Statement, evidence: Evidence, risks: Risks) -> float:
    return risks.get(evidence.class_of(claim), 0.15)

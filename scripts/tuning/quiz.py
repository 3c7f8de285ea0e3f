"""The checker's exercises: the product's own questions, with the answers that labels give."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.marked import Marked
from scripts.tuning.judge import Evidence, Risks, stem
from tellwise.claims.parsing import Form, Statement, statements
from tellwise.claims.questions import (
    COLOUR_ANSWERS,
    POSTURES,
    YES_OR_NO,
    Question,
    claimed_count,
    count_of,
    posture_in,
    presence,
    questions_for,
)
from tellwise.language.grammar import plural
from tellwise.language.word_classes import NUMBERS

_WEIGHT_OF_MARKED = 3.0


class Exercise(NamedTuple):
    question: Question
    shares: tuple[float, ...]
    """Of its answers. If they add up to nothing, those that are negative are the wrong ones."""
    weight: float = 1.0


def by_labels(text: str, evidence: Evidence, risks: Risks, *, is_own: bool) -> Iterator[Exercise]:
    """A claim that no label backs is far more often false in another photo's caption."""
    claims = statements(text)
    unsure = {
        it.about
        for it in claims
        if it.form is Form.THING and not evidence.class_of(it).startswith("thing: said")
    }
    for claim in claims:
        if not claim.about or (claim.form is not Form.THING and claim.about in unsure):
            continue
        first, *more = questions_for(claim)
        if claim.form is Form.COLOUR:
            yield from _spread(first, evidence.colours_of(claim.about))
        elif claim.form is Form.COUNT:
            yield from _spread(first, Counter(map(str, evidence.counts_of(claim.about))))
        else:
            risk = risks.get(evidence.class_of(claim), 0.15)
            is_unbacked = risk > 0.15 or claim.target in unsure
            if is_unbacked:
                risk = max(risk, 0.45 if evidence.is_listed else 0.3) if is_own else max(risk, 0.8)
            if claim.target not in unsure or claim.form is Form.THING:
                yield Exercise(first, (1 - risk, risk))
        if more:
            said = Counter({it: evidence.words[stem(it)] for it in POSTURES})
            if evidence.objects["person"] <= 1:
                yield from _spread(more[0], said)


def by_boxes(evidence: Evidence, absent: list[str]) -> Iterator[Exercise]:
    """`absent` are classes that photos like this one have."""
    for name, count in evidence.objects.items():
        if evidence.words[stem(name.split()[-1])] > 1:
            yield Exercise(presence(name), (0.99, 0.01))
            if count < 5 and evidence.counts.get(stem(name.split()[-1]), {count}) == {count}:
                yield from _spread(count_of(plural(name)), Counter([str(count)]))
    for name in absent:
        if not evidence.words[stem(name.split()[-1])]:
            yield Exercise(presence(name), (0.04, 0.96))


def by_marks(caption: Marked) -> Iterator[Exercise]:
    for claim, is_true in caption.judged(statements(caption.text)):
        first, *more = questions_for(claim)
        if first.answers == YES_OR_NO:
            yield Exercise(first, (0.98, 0.02) if is_true else (0.05, 0.95), _WEIGHT_OF_MARKED)
        for question in [first, *more][first.answers == YES_OR_NO :]:
            claimed = _claimed_answers(claim)
            shares = tuple((1.0 if is_true else -1.0) * (it in claimed) for it in question.answers)
            if any(shares):
                yield Exercise(question, shares, _WEIGHT_OF_MARKED)


def _claimed_answers(claim: Statement) -> list[str | None]:
    if claim.form is Form.COUNT:
        return [claimed_count(claim)]
    return [posture_in(claim)] if claim.form is Form.ACTION else re.findall(r"\w+", claim.value)


def _spread(question: Question, votes: Counter[str]) -> Iterator[Exercise]:
    if any(shares := tuple(float(votes[it]) for it in question.answers)):
        yield Exercise(question, shares)


def people_s_labels(data: Path, split: str) -> Iterator[Marked]:
    """Those of coco/labels, as captions with their false words marked."""

    def rows(name: str) -> Iterator[tuple[Path, dict]]:
        for line in (data / "coco" / "labels" / f"{name}.jsonl").read_bytes().splitlines():
            if (row := json.loads(line))["folder"] == f"coco/{split}":
                yield data / row["folder"] / f"{row['image_id']:012}.webp", row

    pairs = [it for it in rows("sugarcrepe") if not it[1]["type"].startswith("swap")]
    pairs += [it for it in rows("valse_foil") if it[1]["type"] == "relations"]
    for path, row in pairs:
        yield from _differences(path, row["true"].strip(), row["false"].strip())
    for path, row in rows("vqa"):
        given = " ".join(row["answers"]).split()
        counted = re.fullmatch(
            r"How many (\w+s|people) (are there|are in .*|can .*)\?", row["question"]
        )
        coloured = re.fullmatch(r"What color is the (\w+)\?", row["question"])
        if counted and row["answer"] in ("1", *NUMBERS):
            near = [it for it in NUMBERS if it.isdigit() and it not in given]
            wrong = min(near, key=lambda it: abs(int(it) - int(row["answer"]) + 0.1))
            yield Marked.parse(path, f"[{wrong}] {{{counted[1]}}}.")
            if row["answer"] != "1":
                yield Marked.parse(path, f"{row['answer']} {{{counted[1]}}}.")
        elif coloured and row["answer"] in COLOUR_ANSWERS:
            yield Marked.parse(path, f"The {row['answer']} {{{coloured[1]}}}.")


def _differences(path: Path, true: str, false: str) -> Iterator[Marked]:
    """A true caption's claims hold. Where its foil adds just one, that one is false."""
    yield Marked(path, true, (), ())
    shared = {it.value for it in statements(true)}
    if len(own := [it for it in statements(false) if it.value not in shared]) == 1:
        rest = tuple(it.span for it in statements(false) if it not in own)
        yield Marked(path, false, (own[0].span,), rest)

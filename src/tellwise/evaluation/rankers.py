"""Table 2 of Biswas et al.: each ranker, and each metric's oracle, among the first candidates."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from tellwise.errors import DataError
from tellwise.metrics import Measure, object_scores, overlap_scores, paired_difference
from tellwise.metrics.measure import Array
from tellwise.metrics.overlap import require_scorers
from tellwise.metrics.pairing import check_paired
from tellwise.metrics.tokens import ptb_tokens, simple_tokens
from tellwise.ranking.consensus import agreement
from tellwise.ranking.evidence import candidates_of, likelihood
from tellwise.ranking.phrases import ORDERS, phrases_of
from tellwise.ranking.pool import Pool
from tellwise.ranking.rankers import RANKERS, best_of

Texts = Sequence[Sequence[str]]
"""Some for each photo."""

SIZES = (3, 5, 10, 20)
_BLEUS = tuple(f"bleu_{order}" for order in ORDERS)
_METRICS = (*_BLEUS, "cider_d")


@dataclass(frozen=True)
class Row:
    candidates: int
    chosen_by: str
    """A ranker's name, "default", or "oracle" and the metric that it knows."""
    figures: dict[str, float]


@dataclass(frozen=True)
class TableTwo:
    photos: int
    rows: tuple[Row, ...]
    gain: dict[str, Measure]
    """`learned` less the default caption at the most candidates, if the pools allow `learned`."""


def table_two(
    pools: Sequence[Pool], references: Texts, labels: Sequence[frozenset[str]] | None = None
) -> TableTwo:
    """The arguments list the same photos in the same order.

    "The first" candidates are the default caption and then the likeliest. Pools of over 20 get
    rows for all of theirs too. Rankers that need what a pool lacks are left out.
    """
    check_paired(pools, references=references)
    pools = list(map(_by_likelihood, pools))
    texts = [[entry.caption.caption for entry in pool.entries] for pool in pools]
    judge, most = Judge(texts, references), max(map(len, texts))
    sizes = [*(size for size in SIZES if size < most), most]
    choices = {(1, "default"): [0] * len(pools)}
    for size in sizes:
        choices |= {(size, name): chosen for name, chosen in _ranked(pools, size).items()}
        for metric in _METRICS:
            best = [int(scores[:size].argmax()) for scores in judge.each[metric]]
            choices[size, f"oracle {metric}"] = best

    def captions(key: tuple[int, str]) -> list[str]:
        return [own[index] for own, index in zip(texts, choices[key], strict=True)]

    def chair(key: tuple[int, str]) -> dict[str, Measure]:
        if labels is None:
            return {}
        return {"chair_i": object_scores(captions(key), references, labels)["chair_i"]}

    rows = tuple(
        Row(*key, judge.corpus(chosen) | {name: it.value for name, it in chair(key).items()})
        for key, chosen in choices.items()
    )
    if (most, "learned") not in choices:
        return TableTwo(len(pools), rows, {})
    learned, default = (
        overlap_scores(captions(key), references, meteor=False) | chair(key)
        for key in ((most, "learned"), (1, "default"))
    )
    gain = {name: paired_difference(learned[name], default[name]) for name in rows[0].figures}
    return TableTwo(len(pools), rows, gain)


def format_table_two(table: TableTwo) -> str:
    names = "".join(f"{name:>9}" for name in table.rows[0].figures)
    lines = [f"rankers ({table.photos} photos)", f"  candidates  {'chosen by':16}{names}"]
    for row in table.rows:
        figures = "".join(f"{figure:9.3f}" for figure in row.figures.values())
        lines.append(f"  {row.candidates:10}  {row.chosen_by:16}{figures}")
    if table.gain:
        most = table.rows[-1].candidates
        lines.append(f"learned less default ({most} candidates, paired 95% bootstrap intervals)")
    for name, gain in table.gain.items():
        lines.append(f"  {name:20}{gain.value:+7.3f}  [{gain.low:+.3f}, {gain.high:+.3f}]")
    return "\n".join(lines)


class Judge:
    """Scores every candidate once, so that any choice among them is cheap to score."""

    def __init__(self, candidates: Texts, references: Texts) -> None:
        require_scorers()
        from pycocoevalcap.bleu.bleu_scorer import cook_refs, cook_test

        groups = [*candidates, *references]
        texts = [text for group in groups for text in group]
        tokenized = iter(ptb_tokens(texts) or simple_tokens(texts))
        groups = [list(islice(tokenized, len(group))) for group in groups]
        proposed, expected = groups[: len(candidates)], groups[len(candidates) :]
        if bare := [photo for photo, own in enumerate(expected, 1) if not any(own)]:
            raise DataError(f"photo {bare[0]} has no reference caption with a word in it")
        self._counts = [
            [cook_test(text, cooked) for text in own]
            for own, cooked in zip(proposed, map(cook_refs, expected), strict=True)
        ]
        bleus = [np.array(_bleu(counts)[1]) for counts in self._counts]
        self.each = {name: [own[at] for own in bleus] for at, name in enumerate(_BLEUS)}
        """By metric, then by photo: each candidate's score."""
        self.each["cider_d"] = _cider(proposed, expected)

    def corpus(self, chosen: Sequence[int]) -> dict[str, float]:
        """The figures of one candidate a photo."""
        bleus = _bleu([own[index] for own, index in zip(self._counts, chosen, strict=True)])[0]
        ciders = [own[index] for own, index in zip(self.each["cider_d"], chosen, strict=True)]
        return dict(zip(_METRICS, [*bleus, float(np.mean(ciders))], strict=True))


def _bleu(counts: list[Any]) -> Any:
    """By order: the corpus's scores, and each sentence's."""
    from pycocoevalcap.bleu.bleu_scorer import BleuScorer

    scorer = BleuScorer()
    scorer.ctest = counts
    return scorer.compute_score("closest")


def _cider(proposed: Texts, expected: Texts) -> list[Array]:
    # pycocoevalcap takes one caption a photo, and would count the references again for each.
    references = [[text.split() for text in own] for own in expected]
    photos = Counter(p for own in references for p in set[str]().union(*map(phrases_of, own)))

    def weight(phrase: str) -> float:
        return math.log(len(references) / max(photos[phrase], 1))

    return [
        10 * agreement([text.split() for text in own], sentences, weight).mean(axis=1)
        for own, sentences in zip(proposed, references, strict=True)
    ]


def _by_likelihood(pool: Pool) -> Pool:
    default, *others = pool.entries
    others.sort(key=lambda entry: -likelihood(entry))
    return replace(pool, entries=(default, *others))


def _ranked(pools: Sequence[Pool], size: int) -> dict[str, list[int]]:
    """Each ranker's choices. Consensus sees only the first `size`, as if no more had been made."""
    fields = [candidates_of(replace(pool, entries=pool.entries[:size])) for pool in pools]
    return {
        name: [[*map(str, field)].index(best_of(field, ranker, 1).caption) for field in fields]
        for name, ranker in RANKERS.items()
        if all(name in candidate.evidence for field in fields for candidate in field)
    }

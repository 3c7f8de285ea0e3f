"""The paired-comparison study of Kastner et al. (Table 5): which caption is easier to imagine?"""

import csv
import math
import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import NormalDist, correlation, fmean

from tellwise.datasets.problems import MalformedRowError, Problems
from tellwise.errors import DataError, RequestError
from tellwise.metrics import Measure, mean_measure
from tellwise.storage import replacing
from tellwise.tables import Table, parse_table, read_text

LEVELS = {"low": 1, "mid": 3, "high": 5}

_VERSION = "1"
_LEVEL_PAIRS = tuple(combinations(LEVELS.values(), 2))
_CHOICES = {"a": 0, "1": 0, "first": 0, "b": 1, "2": 1, "second": 1}

Wins = Counter[tuple[int, int]]
"""How often the caption of one level was chosen over that of another."""


@dataclass(frozen=True)
class Pair:
    photo: str
    levels: tuple[int, int]
    """Of caption A and caption B."""
    is_same: bool


@dataclass(frozen=True)
class Findings:
    votes: int
    scores: dict[str, dict[int, float]]
    """By photo and level. Photos that lack votes on some pair are left out."""
    correlations: dict[str, float]
    incomplete: int

    @property
    def figures(self) -> dict[str, Measure]:
        rhos, scores = list(self.correlations.values()), self.scores.values()
        return {
            "rho": mean_measure(rhos),
            **{
                f"rho_{rho:+.1f}": mean_measure([it == rho for it in rhos])
                for rho in (-1, -0.5, 0.5, 1)
            },
            **{
                f"thurstone_{name}": mean_measure([own[level] for own in scores])
                for name, level in LEVELS.items()
            },
        }


def files_in(folder: Path) -> tuple[Path, Path]:
    """The pairs, for raters, and the key, which is kept from them."""
    return folder / "pairs.csv", folder / "key.csv"


def require_unused(folder: Path) -> None:
    if any(file.exists() for file in files_in(folder)):
        raise RequestError(f"{folder} already holds a study; choose another folder")


def write_study(folder: Path, ladders: Mapping[str, Mapping[int, str]]) -> int:
    """From each photo's captions by level, in random order and on random sides.

    Returns how many pairs there are to rate: two equal captions are a tie, and are not shown.
    """
    chance = random.Random(0)
    drawn = [(photo, chance.sample(pair, 2)) for photo in ladders for pair in _LEVEL_PAIRS]
    chance.shuffle(drawn)
    pairs: list[Sequence[object]] = [("pair", "caption_a", "caption_b", "choice")]
    key: list[Sequence[object]] = [("pair", "photo", "level_a", "level_b", "same", "version")]
    for number, (photo, levels) in enumerate(drawn, 1):
        a, b = (ladders[photo][level] for level in levels)
        key.append((number, _inert(photo), *levels, int(a == b), _VERSION))
        if a != b:
            pairs.append((number, _inert(a), _inert(b), ""))
    for path, rows in zip(files_in(folder), (pairs, key), strict=True):
        with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows(rows)
    return len(pairs) - 1


def read_study(folder: Path, votes: Sequence[Path]) -> Findings:
    pairs = _read_key(files_in(folder)[1])
    wins: defaultdict[str, Wins] = defaultdict(Counter)
    for file in votes:
        for pair, side in _read_votes(file, pairs):
            wins[pair.photo][pair.levels[side], pair.levels[1 - side]] += 1
    count = sum(own.total() for own in wins.values())
    for pair in pairs.values():
        if pair.is_same:
            wins[pair.photo].update([pair.levels, (pair.levels[1], pair.levels[0])])
    scores = {
        photo: thurstone(own)
        for photo, own in wins.items()
        if all(own[a, b] + own[b, a] for a, b in _LEVEL_PAIRS)
    }
    if not (scores and count):
        raise DataError("no photo has votes on all three of its pairs")
    correlations = {photo: rank_correlation(own) for photo, own in scores.items()}
    photos = {pair.photo for pair in pairs.values()}
    return Findings(count, scores, correlations, len(photos) - len(scores))


def thurstone(wins: Wins) -> dict[int, float]:
    """Case V: an item's score is the mean normal deviate of its shares of the votes.

    A unanimous pair gives up half a vote, or its deviate would be infinite.
    """

    def deviate(a: int, b: int) -> float:
        if a == b:
            return 0.0
        total = wins[a, b] + wins[b, a]
        least = min(0.5 / total, 0.25)
        return NormalDist().inv_cdf(min(max(wins[a, b] / total, least), 1 - least))

    return {a: fmean(deviate(a, b) for b in LEVELS.values()) for a in LEVELS.values()}


def rank_correlation(scores: Mapping[int, float]) -> float:
    """Spearman's, between the levels and their scores; 0 if the scores are all equal."""

    def rank(score: float) -> float:
        tied = [math.isclose(score, other, abs_tol=1e-9) for other in scores.values()]
        below = sum(
            other < score and not tie for other, tie in zip(scores.values(), tied, strict=True)
        )
        return below + sum(tied) / 2

    ranks = [rank(scores[level]) for level in sorted(scores)]
    return round(correlation(range(len(ranks)), ranks), 6) if len(set(ranks)) > 1 else 0.0


def _inert(text: str) -> str:
    """A spreadsheet would run it as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def _table(path: Path, *columns: str) -> Table:
    table = parse_table(read_text(path), path, lambda names: set(columns) <= set(names))
    if table is None:
        raise DataError(f"{path} needs the columns {', '.join(columns)}")
    return table


def _read_key(path: Path) -> dict[str, Pair]:
    columns = ("pair", "photo", "level_a", "level_b", "same", "version")
    table, pairs = _table(path, *columns), {}
    for row in table.rows:
        number, photo, a, b, same, version = (row.cell(table.columns.index(it)) for it in columns)
        if version != _VERSION:
            raise DataError(f"{path}, line {row.line}: written by another version of Tellwise")
        if a == b or not {a, b} <= set(map(str, LEVELS.values())) or same not in ("0", "1"):
            raise DataError(f"{path}, line {row.line}: damaged")
        pairs[number] = Pair(photo, (int(a), int(b)), same == "1")
    return pairs


def _read_votes(path: Path, pairs: Mapping[str, Pair]) -> list[tuple[Pair, int]]:
    """A row is a vote, with the side that was chosen. One with no choice was not answered."""
    table, problems, votes = _table(path, "pair", "choice"), Problems(path), []
    for row in table.rows:
        number, choice = (row.cell(table.columns.index(it)) for it in ("pair", "choice"))
        with problems.at(f"line {row.line}"):
            if not choice:
                continue
            if (pair := pairs.get(number.removesuffix(".0").lstrip("0"))) is None:
                raise MalformedRowError(f"the study has no pair {number!r}")
            if (side := _CHOICES.get(choice.lower().removesuffix(".0"))) is None:
                raise MalformedRowError(f"the choice is {choice!r}, not A or B")
            votes.append((pair, side))
    problems.raise_any()
    return votes

"""The figures for one caption a photo, and for a ladder of five."""

from collections import Counter
from collections.abc import Mapping, Sequence

from tellwise.datasets import Photo
from tellwise.errors import DataError
from tellwise.language.grammar import dangles, has_doubled_word
from tellwise.language.lexicon import Lexicon
from tellwise.language.noun_phrases import noun_phrases
from tellwise.language.paper_score import paper_score
from tellwise.language.score import GENERAL_NOUN, names_colour_or_material, score_text
from tellwise.metrics import Measure, mean_measure, object_scores, overlap_scores, rmse_measure
from tellwise.request import LEVELS, Request

Figures = dict[str, Measure]

_FURTHER = frozenset({"another", "other", "second", "third", "more"})


def labels_for(
    photos: Sequence[Photo], instances: Mapping[str, frozenset[str]]
) -> list[frozenset[str]]:
    if missing := [photo.id for photo in photos if photo.id not in instances]:
        raise DataError(f"the instances file lacks {len(missing)} photos, such as {missing[0]}")
    return [instances[photo.id] for photo in photos]


def quality(
    captions: Sequence[str],
    photos: Sequence[Photo],
    labels: Sequence[frozenset[str]] | None,
    *,
    meteor: bool = True,
    spice: bool = False,
) -> Figures:
    """Agreement with the references and, given object labels, with what is in the photos."""
    references = [[reference.text for reference in photo.captions] for photo in photos]
    figures = overlap_scores(captions, references, meteor=meteor, spice=spice)
    return figures | (object_scores(captions, references, labels) if labels else {})


def control(captions: Sequence[str], requests: Sequence[Request], lexicon: Lexicon) -> Figures:
    """What the captions are like, and how often they keep the limits that were asked for."""
    scores = [score_text(caption, lexicon) for caption in captions]
    pairs = list(zip(scores, requests, strict=True))
    values: dict[str, Sequence[float | None]] = {
        "words": [score.words for score in scores],
        "imageability": [score.imageability for score in scores],
        "imageability_paper": [paper_score(text, lexicon).imageability for text in captions],
        "general_noun": [any(part.role == GENERAL_NOUN for part in each.parts) for each in scores],
        "colour_or_material": [names_colour_or_material(text) for text in captions],
        "malformed": [dangles(text) or has_doubled_word(text) for text in captions],
        "length_hit": [
            asked.words[0] <= score.words <= asked.words[1] if asked.words else None
            for score, asked in pairs
        ],
        "characters_hit": [
            len(score.text) <= asked.max_chars if asked.max_chars else None
            for score, asked in pairs
        ],
        "level_hit": [
            score.level == asked.level if asked.level else None for score, asked in pairs
        ],
    }
    return {
        name: mean_measure(column)
        for name, column in values.items()
        if any(value is not None for value in column)
    }


def repetition(captions: Sequence[str]) -> Figures:
    """The share of captions that name no thing twice, short of "another" or "other"."""

    def is_free(text: str) -> bool:
        fresh = (it for it in noun_phrases(text) if _FURTHER.isdisjoint(it.text.lower().split()))
        return max(Counter(it.name for it in fresh).values(), default=0) < 2

    return {"no_repeat": mean_measure(list(map(is_free, captions)))}


def dial(by_level: Sequence[Sequence[str]], lexicon: Lexicon) -> Figures:
    """The paper's Table 4 from each level's captions, under our score and under its Eq. 1."""
    ladders = list(zip(*by_level, strict=True))
    figures = {"variety": mean_measure([len(set(ladder)) for ladder in ladders])}
    for suffix, method in (("", score_text), ("_paper", paper_score)):
        scores = [[method(text, lexicon) for text in ladder] for ladder in ladders]
        values = [[score.imageability for score in ladder] for ladder in scores]
        hits = [
            [score.level == asked for score, asked in zip(row, LEVELS, strict=True)]
            for row in scores
        ]
        figures |= {
            f"level_hit{suffix}": mean_measure([sum(row) / len(row) for row in hits]),
            f"ordered{suffix}": mean_measure([row[0] < row[2] < row[4] for row in values]),
            f"range{suffix}": mean_measure([max(row) - min(row) for row in values]),
        }
        for name, level in (("low", 1), ("mid", 3), ("high", 5)):
            errors = [ladder[level - 1].level - level for ladder in scores]
            figures[f"rmse_{name}{suffix}"] = rmse_measure(errors)
    return figures

"""Trains `maskpredict`."""

import math
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tellwise.datasets import Photo
from tellwise.errors import DataError
from tellwise.models.papers.bert import BERTS, Pretrained
from tellwise.models.papers.maskpredict.network import Canvas, MaskPredict, band_of
from tellwise.models.papers.maskpredict.recipe import Recipe
from tellwise.models.papers.maskpredict.text import levelled
from tellwise.models.papers.network import log_frequencies
from tellwise.models.papers.vocabulary import END, MASK, Vocabulary, words_in
from tellwise.request import BANDS
from tellwise.training import loop
from tellwise.training.courses import usable
from tellwise.training.papers import Options, Run, adam, in_batches, shuffled

_LEAST_MASKED = 0.1
_WEIGHT_DECAY = 0.01

_Levelled = list[tuple[list[str], int]]
_Example = tuple[Path, list[Canvas]]


def train_maskpredict(
    photos: Sequence[Photo], validation: Sequence[Photo], recipe: Recipe, options: Options
) -> int:
    """Write the model to `options.out`, resuming the run that is there; return the steps made."""
    photos, validation = usable(photos), usable(validation)
    run = Run(MaskPredict.architecture, recipe, options, [it.path for it in (*photos, *validation)])
    texts = _texts(run, photos, recipe)
    if not any(texts):
        raise DataError(f"maskpredict needs captions of at most {BANDS[-1][1]} words")
    vocabulary = Vocabulary.of((words for own in texts for words, _ in own), recipe.least_count)
    network = MaskPredict(recipe, run.widths, [vocabulary])

    def canvas(words: list[str], level: int) -> Canvas:
        band = band_of(len(words))
        padding = [END] * (network.top_of(band) - len(words))
        return Canvas(vocabulary.numbers(words) + padding, band, level)

    def examples_of(some: Sequence[Photo], their_texts: list[_Levelled]) -> list[_Example]:
        pairs = zip(some, their_texts, strict=True)
        return [(photo.path, [canvas(*it) for it in own]) for photo, own in pairs if own]

    def batch(examples: Sequence[_Example], chance: random.Random) -> tuple[Any, ...]:
        room = recipe.captions_per_photo * network.top_of(1) if recipe.captions_per_photo > 1 else 0
        rows = [_drawn(canvases, room, chance) for _, canvases in examples]
        return (
            run.inputs(path for path, _ in examples),
            [[masked(each, chance) for each in row] for row in rows],
            [[token for each in row for token in each.tokens] for row in rows],
        )

    def warm_then_cosine(step: int, spent: float) -> float:
        return min((step + 1) / recipe.warm_up_steps, (1 + math.cos(math.pi * spent)) / 2)

    examples = examples_of(photos, texts)
    held_out = examples_of(validation, _texts(run, validation, recipe))
    network.start_from(Pretrained(BERTS[recipe.bert]))
    tokens = (each.tokens for _, canvases in examples for each in canvases)
    network.word_bias.data = log_frequencies(tokens, len(vocabulary))
    run.adopt(network, [photo.path for photo in photos])
    drawn = shuffled(examples, recipe.photos_per_step, options.seed)
    return run.train(
        network,
        adam(network, recipe.learning_rate, _WEIGHT_DECAY),
        lambda number: batch(drawn(number), random.Random(f"{options.seed} batch {number}")),
        loop.Budget(options.steps or recipe.steps, options.minutes),
        content=[(photo.id, photo.captions) for photo in photos],
        export=lambda: network.save(options.out),
        rate=warm_then_cosine if recipe.published_schedule else loop.usual_rate,
        validation=lambda: (
            batch(some, random.Random(number))
            for number, some in enumerate(in_batches(held_out, recipe.photos_per_step))
        ),
    )


def masked(canvas: Canvas, chance: random.Random) -> Canvas:
    """With from 10% to all of its positions masked."""
    size = len(canvas.tokens)
    count = chance.randint(math.ceil(_LEAST_MASKED * size), size)
    hidden = set(chance.sample(range(size), count))
    tokens = [MASK if at in hidden else token for at, token in enumerate(canvas.tokens)]
    return canvas._replace(tokens=tokens)


def _drawn(canvases: Sequence[Canvas], room: int, chance: random.Random) -> list[Canvas]:
    """One, and as many more as fit in this many tokens, so that little of a batch is padding."""
    drawn: list[Canvas] = []
    for each in chance.sample(canvases, len(canvases)):
        if not drawn or len(each.tokens) <= room:
            drawn.append(each)
            room -= len(each.tokens)
    return drawn


def _texts(run: Run, photos: Sequence[Photo], recipe: Recipe) -> list[_Levelled]:
    """Each photo's captions and augmentations, without those that no band holds."""
    captions, total = (
        [[it.text for it in photo.captions] for photo in photos],
        recipe.augmented_captions,
    )
    found = run.remembered(
        ("levelled", captions, total),
        lambda: [levelled(own, total) for own in run.tracked("Augmenting captions", captions)],
    )
    split = ([(words_in(text), level) for text, level in own] for own in found)
    return [[each for each in own if len(each[0]) <= BANDS[-1][1]] for own in split]

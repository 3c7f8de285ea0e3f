"""Trains `attend`."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tellwise.datasets import Photo
from tellwise.models.papers import bert
from tellwise.models.papers.attend.network import Attend
from tellwise.models.papers.attend.recipe import Recipe
from tellwise.models.papers.vocabulary import Vocabulary, words_in
from tellwise.training import loop
from tellwise.training.courses import usable
from tellwise.training.papers import Options, Run, adam, in_batches, shuffled

_DECAY, _EPOCHS_A_DECAY = 0.8, 3

_Example = tuple[Path, list[int]]


def train_attend(
    photos: Sequence[Photo], validation: Sequence[Photo], recipe: Recipe, options: Options
) -> int:
    """Write the model to `options.out`, resuming the run that is there; return the steps made."""
    photos, validation = usable(photos), usable(validation)
    run = Run(Attend.architecture, recipe, options, [it.path for it in (*photos, *validation)])
    texts = (words_in(it.text, commas=True) for photo in photos for it in photo.captions)
    vocabulary = Vocabulary.of(texts, recipe.least_count)

    def examples_of(some: Sequence[Photo]) -> list[_Example]:
        return [
            (photo.path, vocabulary.numbers(words_in(caption.text, commas=True)))
            for photo in some
            for caption in photo.captions
        ]

    def batch(examples: Sequence[_Example]) -> tuple[Any, ...]:
        paths, captions = zip(*examples, strict=True)
        return run.inputs(paths), captions

    examples, size = examples_of(photos), recipe.captions_per_step
    network = Attend(recipe, run.widths, [vocabulary])
    vectors = bert.word_vectors(vocabulary.words) if recipe.pretrained_words else None
    network.words.start_from(vectors, (caption for _, caption in examples))
    run.adopt(network, [photo.path for photo in photos])
    drawn = shuffled(examples, size, options.seed, lambda example: len(example[1]))
    held_out = in_batches(sorted(examples_of(validation), key=lambda it: len(it[1])), size)
    per_epoch = math.ceil(len(examples) / (size * run.accelerator.num_processes))

    def annealed(step: int, spent: float) -> float:
        return float(_DECAY ** (step // (_EPOCHS_A_DECAY * per_epoch)))

    return run.train(
        network,
        adam(network, recipe.learning_rate),
        lambda number: batch(drawn(number)),
        loop.Budget(options.steps or math.ceil(recipe.epochs * per_epoch), options.minutes),
        content=[(photo.id, photo.captions) for photo in photos],
        export=lambda: network.save(options.out),
        rate=annealed if recipe.published_schedule else loop.usual_rate,
        validation=lambda: map(batch, held_out),
    )

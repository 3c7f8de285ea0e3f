"""Trains `densecaptionnet`: first its regions, then the fusion of what they say of photos."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from tellwise.boxes import Box, in_shares
from tellwise.datasets import Photo, RegionPhoto
from tellwise.datasets.genome import frame_of
from tellwise.models.papers import bert
from tellwise.models.papers.densecaptionnet import geometry, text
from tellwise.models.papers.densecaptionnet.fusion import FusionNetwork
from tellwise.models.papers.densecaptionnet.network import DenseCaptionNet
from tellwise.models.papers.densecaptionnet.recipe import Recipe
from tellwise.models.papers.densecaptionnet.regions import Truth
from tellwise.models.papers.features import Eyes
from tellwise.models.papers.vocabulary import Vocabulary, words_in
from tellwise.models.protocol import Said
from tellwise.request import Request
from tellwise.training import loop
from tellwise.training.caption_regions import caption_regions
from tellwise.training.courses import usable
from tellwise.training.papers import Options, Run, adam, in_batches, shuffled

_REGIONS_SHARE = 0.5  # of --steps or --minutes
_OBJECTS = 10  # as the other two models, whose cache it then shares
_PHOTOS_DESCRIBED_AT_ONCE = 32
_PUBLISHED_CLIP = 5.0

_Boxed = tuple[Path, dict[Box, tuple[list[list[str]], list[list[str]]]]]
"""A photo, and the words of each box's phrases and attributes."""
_Pair = tuple[list[int], list[int]]


@dataclass(frozen=True)
class Data:
    photos: Sequence[Photo] = ()
    regions: Sequence[RegionPhoto] = ()
    attributes: Sequence[RegionPhoto] = ()
    """Without any, they are drawn from the regions' phrases."""
    descriptions: Sequence[str] = ()
    """IAPR TC-12's, which teach the fusion without their photos."""


def train_densecaptionnet(data: Data, validation: Data, recipe: Recipe, options: Options) -> int:
    """Write the model to `options.out`, resuming the run that is there; return the steps made."""
    photos, checked = usable(data.photos), usable(validation.photos)
    paths = [it.path for it in (*data.regions, *data.attributes, *validation.regions)]
    paths += [it.path for it in (*photos, *checked)]
    run = Run(DenseCaptionNet.architecture, recipe, options, paths)
    boxed = _boxed(data) + (_captioned(run, recipe, photos) if recipe.regions_from_captions else [])
    said = [words for _, boxes in boxed for own in boxes.values() for kind in own for words in kind]
    written = [*(it.text for photo in photos for it in photo.captions), *data.descriptions]
    targets = [words_in(each, commas=True) for each in written]
    vocabularies = [Vocabulary.of(it, recipe.least_count) for it in (said, said + targets)]
    network = DenseCaptionNet(recipe, run.widths, vocabularies)
    vectors = dict(zip(words := vocabularies[1].words, bert.word_vectors(words), strict=True))
    for part, vocabulary, texts in (
        (network.regions.phrases, vocabularies[0], said),
        (network.regions.attributes, vocabularies[0], said),
        (network.fusion, vocabularies[1], targets),
    ):
        known = torch.stack([vectors.get(word, vectors["<unknown>"]) for word in vocabulary.words])
        part.words.start_from(
            known if recipe.pretrained_words else None, map(vocabulary.numbers, texts)
        )
    run.adopt(network, [path for path, _ in boxed])

    first, second = _budgets(recipe, options)
    content = [[(it.id, it.regions) for it in (*data.regions, *data.attributes)], written]
    region_steps = _train_regions(run, network, boxed, _boxed(validation), first, content)

    # The fusion learns from what the regions say, so more training of those starts it afresh.
    checkpoint = f"fusion-checkpoint-{region_steps}"
    for stale in options.out.glob("fusion-checkpoint-*.safetensors"):
        if stale.stem != checkpoint:
            stale.unlink(missing_ok=True)
    by_word = {word: vector.numpy() for word, vector in vectors.items()}
    pairs, held_out = (_pairs(run, network, some, by_word) for some in (photos, checked))
    for description in data.descriptions:
        clauses = text.clauses_of(description)
        source = text.source_of(clauses, text.attribute_texts(description))
        target = text.tagged(", ".join(clauses))
        pairs.append((vocabularies[1].numbers(source), vocabularies[1].numbers(target)))
    drawn = shuffled(pairs, recipe.sentences_per_step, options.seed, lambda pair: len(pair[1]))
    published = {"rate": _constant, "clip": _PUBLISHED_CLIP} if recipe.published_schedule else {}
    return region_steps + run.train(
        network.fusion,
        _fusion_optimiser(network.fusion, recipe),
        lambda number: _unzipped(drawn(number)),
        second,
        content=content,
        checkpoint=checkpoint,
        export=lambda: network.save(options.out),
        validation=lambda: map(_unzipped, in_batches(held_out, recipe.sentences_per_step)),
        **published,
    )


def _budgets(recipe: Recipe, options: Options) -> tuple[loop.Budget, loop.Budget]:
    if options.minutes:
        first = options.minutes * _REGIONS_SHARE
        return loop.Budget(0, first), loop.Budget(0, options.minutes - first)
    if options.steps:
        steps = max(round(options.steps * _REGIONS_SHARE), 1)
        return loop.Budget(steps), loop.Budget(max(options.steps - steps, 1))
    return loop.Budget(recipe.region_steps), loop.Budget(recipe.fusion_steps)


def _boxed(data: Data) -> list[_Boxed]:
    phrases = [(photo.path, photo.regions) for photo in data.regions]
    attributes = [(photo.path, photo.regions) for photo in data.attributes] or [
        (path, text.attribute_regions(regions)) for path, regions in phrases
    ]
    photos: dict[Path, Any] = {}
    for kind, labelled in enumerate((phrases, attributes)):
        for path, regions in labelled:
            _, _, width, height = frame_of(path)
            for region in regions:
                box = in_shares(region.box, (int(width), int(height)))
                texts = photos.setdefault(path, {}).setdefault(box, ([], []))[kind]
                texts += filter(None, map(words_in, region.phrases))
    return list(photos.items())


def _captioned(run: Run, recipe: Recipe, photos: Sequence[Photo]) -> list[_Boxed]:
    eyes, boxed = Eyes(replace(recipe.sight, objects=_OBJECTS)), []
    with run.accelerator.local_main_process_first():
        for photo in run.tracked("Finding what captions name", photos):
            captions = (caption.text for caption in photo.captions)
            regions = caption_regions(captions, eyes.detections(photo.path))
            boxes = {
                box: (list(map(words_in, phrases)), list(map(words_in, attributes)))
                for box, (phrases, attributes) in regions.items()
            }
            boxed += [(photo.path, boxes)] if boxes else []
    return boxed


def _train_regions(
    run: Run,
    network: DenseCaptionNet,
    boxed: list[_Boxed],
    held_out: list[_Boxed],
    budget: loop.Budget,
    content: object,
) -> int:
    recipe, numbers, seed = network.recipe, network.vocabularies[0].numbers, run.options.seed

    def batch(photos: Sequence[_Boxed], number: int) -> tuple[Any, ...]:
        truths = [
            Truth(
                geometry.centred(list(boxes)).to(network.device),
                [[list(map(numbers, own[kind])) for own in boxes.values()] for kind in (0, 1)],
            )
            for _, boxes in photos
        ]
        return (
            run.inputs(path for path, _ in photos),
            truths,
            random.Random(f"{seed} {number}"),
        )

    drawn = shuffled(boxed, recipe.photos_per_step, seed)
    return run.train(
        network.regions,
        adam(network.regions, recipe.region_learning_rate),
        lambda number: batch(drawn(number), number),
        budget,
        content=content,
        checkpoint="regions-checkpoint",
        export=lambda: None,  # there is no model until the fusion has begun
        rate=_constant if recipe.published_schedule else loop.usual_rate,
        validation=lambda: (batch(it, 0) for it in in_batches(held_out, recipe.photos_per_step)),
    )


def _pairs(
    run: Run, network: DenseCaptionNet, photos: Sequence[Photo], vectors: Any
) -> list[_Pair]:
    """The paper's Figure 7: from what the regions say of a photo to its most alike caption."""
    recipe, numbers, pairs = network.recipe, network.vocabularies[1].numbers, []
    network.eval()
    for some in run.tracked("Describing regions", in_batches(photos, _PHOTOS_DESCRIBED_AT_ONCE)):
        for photo, said in zip(some, _said(run, network, some), strict=True):
            phrases, attributes = zip(*said, strict=True)
            captions = [caption.text for caption in photo.captions]
            for target in text.most_alike(captions, phrases, vectors, recipe.targets_per_photo):
                own = (
                    text.attribute_texts(target) if recipe.attributes_from_captions else attributes
                )
                pairs.append((numbers(text.source_of(phrases, own)), numbers(text.tagged(target))))
    network.train()
    return pairs


def _said(run: Run, network: DenseCaptionNet, photos: Sequence[Photo]) -> list[list[Said]]:
    inputs = run.inputs(photo.path for photo in photos)
    with torch.no_grad(), run.autocast():
        codes = [own for _, _, own in network.regions.find(inputs, network.recipe.regions_fused)]
        said = iter(network.say(torch.cat(codes), Request()))
    return [[next(said) for _ in own] for own in codes]


def _fusion_optimiser(fusion: FusionNetwork, recipe: Recipe) -> torch.optim.Optimizer:
    if recipe.published_schedule:
        return torch.optim.SGD(fusion.parameters(), recipe.fusion_learning_rate)
    return adam(fusion, recipe.fusion_learning_rate)


def _unzipped(pairs: Sequence[_Pair]) -> tuple[Any, ...]:
    return tuple(zip(*pairs, strict=True))


def _constant(step: int, spent: float) -> float:
    return 1.0

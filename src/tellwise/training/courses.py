"""What each kind of adapter is shown of a photo in one step."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from tellwise.boxes import in_shares
from tellwise.datasets import Photo, RegionPhoto
from tellwise.dense.facts import Fact, counted, fusion_prompt
from tellwise.errors import DataError
from tellwise.images import load_image
from tellwise.language.grammar import as_sentence
from tellwise.language.lexicon import Lexicon
from tellwise.language.noun_phrases import noun_phrases
from tellwise.language.score import score_text
from tellwise.language.tagging import count_words
from tellwise.metrics import named_objects
from tellwise.models.engine.adapter import Role
from tellwise.models.engine.base import Features
from tellwise.models.engine.context import Context, Passage
from tellwise.models.engine.controls import Controls
from tellwise.models.engine.prompt import asking
from tellwise.models.engine.reader import Reader
from tellwise.models.engine.regions import region_prompt
from tellwise.training.examples import Example, make_dense_example, make_example

_LONGEST_CAPTION = 100  # words


@dataclass(frozen=True)
class Lesson:
    """Sentences that follow one prompt; with none, they follow the request for a caption."""

    examples: list[Example]
    prompt: Callable[[Reader, Context, Features], Passage] | None = None

    @classmethod
    def answering(cls, text: str, examples: list[Example]) -> "Lesson":
        """For a prompt that is only words."""
        return cls(
            examples, lambda reader, image, _: reader.after_image(image, reader.embed(asking(text)))
        )


@dataclass(frozen=True)
class Course:
    role: Role
    paths: list[Path]
    lessons: Callable[[int, int, random.Random], list[Lesson]]
    """Given a photo's index and the most sentences to take from it."""
    content: object
    """Its repr tells this data from other data."""


def caption_course(photos: Sequence[Photo]) -> Course:
    photos = usable(photos)

    def lessons(index: int, most: int, chance: random.Random) -> list[Lesson]:
        captions = photos[index].captions
        drawn = chance.sample(captions, min(len(captions), most))
        return [Lesson([make_example(each, chance) for each in drawn])]

    content = [(photo.id, photo.captions) for photo in photos]
    return Course(Role.CAPTION, [photo.path for photo in photos], lessons, content)


def fusion_course(photos: Sequence[Photo]) -> Course:
    """The list of regions is drawn from a photo's most vivid caption, so no boxes are needed."""
    photos = usable(photos)

    def lessons(index: int, most: int, chance: random.Random) -> list[Lesson]:
        captions = photos[index].captions
        vivid = max(captions, key=lambda it: score_text(it.text, Lexicon()).imageability)
        facts = simulated_facts(vivid.text, chance)
        drawn = chance.sample(captions, min(len(captions), most))
        examples = [make_dense_example(each, chance) for each in drawn]
        return [Lesson(examples, lambda reader, image, _: fusion_prompt(reader, image, facts))]

    content = [(photo.id, photo.captions) for photo in photos]
    return Course(Role.FUSION, [photo.path for photo in photos], lessons, content)


def region_course(photos: Sequence[RegionPhoto]) -> Course:
    photos = [photo for photo in photos if photo.regions]
    if not photos:
        raise DataError("no photo has a region with a phrase")

    def lessons(index: int, most: int, chance: random.Random) -> list[Lesson]:
        photo = photos[index]
        size = load_image(photo.path).size
        drawn: list[Lesson] = []
        for region in chance.sample(photo.regions, len(photo.regions)):
            if not (box := in_shares(region.box, size)).area:
                continue  # Visual Genome has a few boxes outside their photos
            phrases = region.phrases[: most - sum(len(each.examples) for each in drawn)]
            if examples := [Example(as_sentence(text), Controls()) for text in phrases]:
                drawn.append(Lesson(examples, partial(region_prompt, box=box)))
        if not drawn:
            raise DataError(f"{photo.path}: all its boxes lie outside it")
        return drawn

    content = [(photo.id, photo.regions) for photo in photos]
    return Course(Role.REGION, [photo.path for photo in photos], lessons, content)


def simulated_facts(text: str, chance: random.Random) -> list[Fact]:
    """A sentence's things, thinned and shuffled to look like what `describe` finds in a photo."""
    ranked: dict[str, tuple[float, Fact]] = {}
    for place, phrase in enumerate(noun_phrases(text)):
        label = next(iter(named_objects(phrase.name)), None)
        if not label and chance.random() < 0.55:
            continue
        fact = Fact(phrase.name, phrase.attributes, counted(phrase.words[0].lower))
        if chance.random() < 0.45:
            fact = replace(fact, attributes=())
        if label and not phrase.is_plural and chance.random() < 0.4:
            fact = replace(fact, name=label)
        # Objects come first, roughly by prominence, and then the background.
        order = place + chance.gauss(0, 1.5) + (0 if label else 100)
        ranked.setdefault(label or phrase.name, (order, fact))
    return [fact for _, fact in sorted(ranked.values(), key=lambda each: each[0])]


def usable(photos: Sequence[Photo]) -> list[Photo]:
    for photo in photos:
        if any(count_words(caption.text) > _LONGEST_CAPTION for caption in photo.captions):
            raise DataError(f"{photo.path}: has a caption of over {_LONGEST_CAPTION} words")
        if not all(any(map(str.isalpha, caption.text)) for caption in photo.captions):
            raise DataError(f"{photo.path}: has a caption with no word in it")
    return [photo for photo in photos if photo.captions]

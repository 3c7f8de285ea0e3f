"""COCO photos with labelled boxes and people's captions."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tellwise.boxes import Box
from tellwise.claims.clues import class_of
from tellwise.datasets import read_boxes, read_captions
from tellwise.evaluation.run import scenes
from tellwise.language.grammar import as_sentence
from tellwise.language.noun_phrases import NounPhrase, noun_phrases
from tellwise.scene import Models, Scene


@dataclass(frozen=True)
class Case:
    path: Path
    captions: list[str]
    boxes: tuple[tuple[str, Box], ...]

    @property
    def labels(self) -> set[str]:
        return {label for label, _ in self.boxes}

    def labelled_phrases(self, text: str) -> list[tuple[NounPhrase, list[Box]]]:
        """The noun phrases that name a labelled class, each with that class's boxes."""
        return [
            (phrase, [box for label, box in self.boxes if label == class_of(phrase)])
            for phrase in noun_phrases(text)
            if class_of(phrase) in self.labels
        ]


@dataclass(frozen=True)
class Cases:
    models: Models
    photos: list[Case]

    def with_scenes(self) -> Iterator[tuple[Case, Scene]]:
        paths = [case.path for case in self.photos]
        return zip(self.photos, scenes(self.models, paths, "Grounding"), strict=True)


def read_cases(coco: Path, split: str, limit: int | None) -> Cases:
    boxes = read_boxes(coco / f"instances_{split}.json")
    photos = read_captions(coco / f"captions_{split}.json", coco / split)
    cases = [
        Case(photo.path, [as_sentence(it.text) for it in photo.captions], boxes[photo.id])
        for photo in sorted(photos, key=lambda photo: photo.path)
    ]
    return Cases(Models(None, "cpu"), cases[:limit])

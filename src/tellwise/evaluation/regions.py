"""The figures for phrases on boxes: on the labelled boxes, and on those that the detector finds."""

from collections.abc import Sequence
from dataclasses import replace

from tellwise.boxes import in_pixels, in_shares
from tellwise.datasets import RegionPhoto
from tellwise.dense.phrases import Asked, phrases_for
from tellwise.dense.regions import given_regions, objects_in
from tellwise.errors import DataError
from tellwise.evaluation.report import Figures
from tellwise.evaluation.run import scenes
from tellwise.language.lexicon import Lexicon
from tellwise.metrics import overlap_scores
from tellwise.metrics.dense import Prediction, dense_map
from tellwise.models.papers.densecaptionnet.text import attribute_regions
from tellwise.models.protocol import Ability
from tellwise.request import Request
from tellwise.scene import Models, Scene

_MOST_PREDICTIONS = 6


def region_figures(
    models: Models,
    photos: Sequence[RegionPhoto],
    lexicon: Lexicon,
    *,
    meteor: bool,
    attributed: Sequence[RegionPhoto] = (),
) -> dict[str, Figures]:
    """By section. mAP needs METEOR.

    A model that writes attributes is scored on `attributed` too, or on the phrases' adjectives.
    """
    models.require(Ability.DESCRIBE)
    phrases, references, predictions, attributes = [], [], [], []
    waiting = scenes(models, [photo.path for photo in photos], "Describing boxes", patches=True)
    for photo, scene in zip(photos, waiting, strict=True):
        scaled = (replace(it, box=in_shares(it.box, scene.size)) for it in photo.regions)
        inside = [it for it in scaled if it.box.area]
        boxes = [it.box for it in inside]
        references += [it.phrases for it in inside]
        if models.can(Ability.REGIONS):
            given = models.writer.regions(scene.encoded, boxes, Request()) if boxes else []
            phrases += [said.phrase for _, _, said in given]
            found = models.writer.regions(scene.encoded, (), Request(), _MOST_PREDICTIONS)
            placed = [(in_pixels(box, scene.size), score, said) for box, score, said in found]
            predictions.append([(box, score, said.phrase) for box, score, said in placed])
            attributes.append([(box, score, said.attribute) for box, score, said in placed])
        else:
            phrases += [it.phrase for it in given_regions(scene, boxes, Request(), lexicon)]
            predictions.append(_predictions(scene, lexicon) if meteor else [])
    if not phrases:
        raise DataError("no photo has a region with a phrase")
    sections = {"given_boxes": overlap_scores(phrases, references, meteor=meteor)}
    if meteor and (precision := dense_map(predictions, [photo.regions for photo in photos])):
        sections["found_boxes"] = {"map": precision}
        if attributes:
            by_id = {photo.id: photo.regions for photo in attributed}
            truths = [
                by_id.get(it.id, ()) if by_id else attribute_regions(it.regions) for it in photos
            ]
            if any(truths) and (precision := dense_map(attributes, truths)):
                sections["found_attributes"] = {"map": precision}
    return sections


def _predictions(scene: Scene, lexicon: Lexicon) -> list[Prediction]:
    """Each object alone, since the labelled boxes do not group a kind as `describe` does."""
    found = objects_in(scene)[:_MOST_PREDICTIONS]
    phrases = phrases_for(scene, [Asked(it.box, it.label) for it in found], Request(), lexicon)
    return [
        (in_pixels(it.box, scene.size), it.score * it.box.area**0.25, phrase)
        for it, phrase in zip(found, phrases, strict=True)
    ]

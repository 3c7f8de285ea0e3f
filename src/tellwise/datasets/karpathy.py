"""Karpathy's dataset_coco.json, dataset_flickr8k.json and dataset_flickr30k.json."""

from tellwise.datasets.fields import (
    as_caption,
    as_record,
    id_field,
    optional_text_field,
    text_field,
    wrong_field,
)
from tellwise.datasets.problems import Problems
from tellwise.datasets.records import Entry, Reference


def is_karpathy(images: list[object]) -> bool:
    return any(isinstance(image, dict) and "sentences" in image for image in images)


def karpathy_entries(images: list[object], problems: Problems) -> list[Entry]:
    entries = []
    for number, item in enumerate(images, 1):
        with problems.at(f"image {number}"):
            record = as_record(item)
            folder, name = optional_text_field(record, "filepath"), text_field(record, "filename")
            if not isinstance(sentences := record.get("sentences"), list):
                raise wrong_field("sentences", sentences, "a list")
            entries.append(
                Entry(
                    f"{folder}/{name}" if folder else name,
                    tuple(map(_reference, sentences)),
                    None if record.get("cocoid") is None else id_field(record, "cocoid"),
                    optional_text_field(record, "split"),
                )
            )
    return entries


def _reference(item: object) -> Reference:
    sentence = as_record(item)
    if "raw" not in sentence and isinstance(tokens := sentence.get("tokens"), list):
        return Reference(as_caption(" ".join(map(str, tokens))))
    return Reference(as_caption(sentence.get("raw")))

"""Gets the captions to be scored: from a model, or from a results file."""

from collections.abc import Sequence
from pathlib import Path

from tellwise.datasets import Photo, read_results
from tellwise.engine.feature_cache import FeatureCache
from tellwise.engine.model import PHOTOS_AT_ONCE, Engine
from tellwise.errors import DataError
from tellwise.language.lexicon import Lexicon
from tellwise.progress import progress_bar
from tellwise.request import Request


def caption_photos(
    engine: Engine, photos: Sequence[Path], requests: Sequence[Sequence[Request]], lexicon: Lexicon
) -> list[list[str]]:
    """Captions laid out as `requests` is: a list for each condition, with an entry a photo."""
    features = FeatureCache(engine.base, engine.device, lambda pixels: engine.encoder(pixels))
    features.fill(photos)
    captions: list[list[str]] = [[] for _ in requests]
    with progress_bar("Captioning", len(photos)) as report:
        for start in range(0, len(photos), PHOTOS_AT_ONCE):
            batch = slice(start, start + PHOTOS_AT_ONCE)
            encoded = [engine.read(features[photo].tokens) for photo in photos[batch]]
            for asked, written in zip(requests, captions, strict=True):
                jobs = list(zip(encoded, asked[batch], strict=True))
                written += map(str, engine.best(jobs, lexicon))
            report(start + len(encoded), f"{start + len(encoded)} of {len(photos)}")
    return captions


def captions_from_files(
    files: Sequence[Path], photos: Sequence[Photo], limit: int | None
) -> tuple[list[Photo], list[list[str]]]:
    """The photos that the results files cover, and each file's captions of them."""
    results = [read_results(file) for file in files]
    known = {photo.id for photo in photos}
    for file, captions in zip(files, results, strict=True):
        if strangers := [photo_id for photo_id in captions if photo_id not in known]:
            raise DataError(
                f"{file}: {len(strangers)} of its photos have no references, such as {strangers[0]}"
            )
        if captions.keys() != results[0].keys():
            raise DataError(f"{file} and {files[0]} cover different photos")
    covered = [photo for photo in photos if photo.id in results[0]][:limit]
    return covered, [[captions[photo.id] for photo in covered] for captions in results]

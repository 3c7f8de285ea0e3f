"""Gets the captions to be scored: from a model, or from a results file."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from tellwise.choosing import Chooser, Wish
from tellwise.datasets import Photo, read_results
from tellwise.dense.describe import write
from tellwise.errors import DataError
from tellwise.evaluation.pools import read_pools, write_pool
from tellwise.language.lexicon import Lexicon
from tellwise.models.protocol import PHOTOS_AT_ONCE, Ability
from tellwise.progress import tracked
from tellwise.ranking.gather import gather
from tellwise.ranking.pool import Pool
from tellwise.ranking.rankers import RANKERS
from tellwise.request import Effort, Request
from tellwise.scene import Models, Scene
from tellwise.search.any_language import require_english


def scenes(
    models: Models, photos: Sequence[Path], title: str, *, patches: bool = False
) -> Iterator[Scene]:
    """Each photo with its cached features, under a progress bar."""
    encode = models.writer.cached_encoder(photos, regions=patches)
    for photo in tracked(title, photos):
        scene = Scene(models, photo)
        scene.encodings[models.writer] = encode(photo, scene.picture)
        yield scene


def caption_photos(
    models: Models, photos: Sequence[Path], requests: Sequence[Sequence[Request]], lexicon: Lexicon
) -> list[list[str]]:
    """Captions laid out as `requests` is: a list for each condition, with an entry a photo."""
    captions: list[list[str]] = [[] for _ in requests]
    for request in set(chain(*requests)):
        models.check(request)
    waiting = scenes(models, photos, "Captioning")
    while some := list(islice(waiting, PHOTOS_AT_ONCE)):
        for asked, written in zip(requests, captions, strict=True):
            wishes = list(map(Wish, some, asked[len(written) :]))
            written += map(str, Chooser(lexicon, wishes[0].request.effort)(wishes))
    return captions


def describe_photos(
    models: Models, photos: Sequence[Path], request: Request, lexicon: Lexicon
) -> list[str]:
    models.require(Ability.DESCRIBE)
    require_english(request, "describe")
    models.check(request)
    waiting = scenes(models, photos, "Describing", patches=True)
    return [write(scene, (), request, lexicon)[0].caption for scene in waiting]


def gather_pools(
    models: Models,
    photos: Sequence[Photo],
    request: Request,
    size: int,
    lexicon: Lexicon,
    kept_in: Path | None,
) -> list[Pool]:
    """Each photo's candidates. Those in the file `kept_in` are reused, and new ones added to it."""
    models.check(request)
    request = replace(request, effort=Effort.QUICK)  # rankers are compared on the model's own pool
    pools = read_pools(kept_in) if kept_in and kept_in.exists() else {}
    missing = [photo for photo in photos if photo.id not in pools]
    paths = [photo.path for photo in missing]
    waiting = zip(missing, scenes(models, paths, "Proposing"), strict=True) if missing else iter(())
    with open(kept_in or os.devnull, "a", encoding="utf-8") as file:
        while batch := list(islice(waiting, PHOTOS_AT_ONCE)):
            jobs = [(scene, scene.job(request)) for _, scene in batch]
            made = gather(jobs, size, RANKERS["learned"].needs, lexicon)
            for (photo, _), pool in zip(batch, made, strict=True):
                pools[photo.id] = pool
                write_pool(file, photo.id, pool)
    return [replace(pools[it.id], entries=pools[it.id].entries[:size]) for it in photos]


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

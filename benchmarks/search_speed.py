"""How fast the search index is built and answers, and the memory that it takes.

Usage: python -m benchmarks.search_speed rate PHOTOS [--photos 96]
       python -m benchmarks.search_speed scale PHOTOS [--photos 100000 1000000]

`scale` makes collections with no files behind them, and keeps them in the cache for the next run.
Their vectors are those of a few real photos with noise added, and their captions are made up.
"""

import argparse
import random
import shutil
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from benchmarks import results
from benchmarks.search_cache import FOLDER
from tellwise import PhotoIndex
from tellwise.collection.index.vectors import quantised
from tellwise.collection.store import embeddings, words
from tellwise.collection.store.collection import Collection
from tellwise.images import IMAGE_SUFFIXES, load_image
from tellwise.storage import replacing
from tellwise.vision.match import SIGLIP, default_matcher

_OURS, _ROUNDS = "`tellwise search`", 2
_SUBJECTS = ("A man", "A woman", "A dog", "Two children", "A red bus")
_PLACES = ("on a beach", "in a kitchen", "in the snow", "near a tall building")
_SENTENCES = [" ".join(each) for each in product(_SUBJECTS, _PLACES)]


def seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def rate(paths: list[Path]) -> None:
    """From files to stored vectors. The models are loaded first, and then take turns."""
    from benchmarks.search_peer import BATCH, PlainSiglip

    peers = {f"Transformers, {it}": PlainSiglip(it) for it in ("float32", "bfloat16")}
    size, spent = len(paths) // _ROUNDS, dict.fromkeys((*peers, _OURS), 0.0)
    with TemporaryDirectory() as scratch:
        (folder := Path(scratch) / "photos").mkdir()
        with PhotoIndex(folder, Path(scratch) / "index.sqlite", device="cpu", ocr=False) as index:
            shutil.copy(paths[-1], folder)
            index.update()
            for peer in peers.values():
                peer.images(paths[-1:])
            for some in (paths[turn * size : (turn + 1) * size] for turn in range(_ROUNDS)):
                for path in some:
                    shutil.copy(path, folder)
                spent[_OURS] += seconds(index.update)
                for (name, peer), at in product(peers.items(), range(0, size, BATCH)):
                    spent[name] += seconds(peer.images, some[at : at + BATCH])
    plain = spent["Transformers, float32"]
    rows = [
        {"": name, "Photos a second": f"{_ROUNDS * size / it:.1f}", "Speed": f"{plain / it:.2f}"}
        for name, it in spent.items()
    ]
    results.store("search-rate", rows, timed=True)


def scale(paths: list[Path], counts: list[int]) -> None:
    rows = []
    for count in counts:
        if not (file := FOLDER / f"{count}.sqlite").exists():
            _make(file, paths, count)
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            rows.append(fresh.submit(_measured, file, paths[0]).result())
    results.store("search-scale", rows, timed=True)


def _make(file: Path, paths: list[Path], count: int) -> None:
    matcher, noise = default_matcher(), np.random.default_rng(0)
    real = [matcher.embed_image(load_image(path)) for path in paths]
    pick = random.Random(0).choice
    (folder := file.with_suffix("")).mkdir(parents=True, exist_ok=True)

    def vector() -> bytes:
        return quantised(pick(real) + 0.02 * noise.standard_normal(len(real[0]), np.float32))

    with TemporaryDirectory() as scratch, Collection(folder, Path(scratch) / "draft") as collection:
        db, ids = collection.db, range(1, count + 1)
        embeddings.use_model(collection, SIGLIP.name)
        db.rows("INSERT INTO writers VALUES (1, '{}')")
        db.each(
            "INSERT INTO photos (id, path, size, modified, caption, writer, searchable)"
            " VALUES (?, ?, 1, 1, ?, 1, '')",
            ((n, f"{n // 500}/IMG_{n}.jpg".encode(), pick(_SENTENCES)) for n in ids),
        )
        db.each(
            "INSERT INTO embeddings (id, picture, sketch, vector) VALUES (?, ?, zeroblob(256), ?)",
            ((n, n.to_bytes(48), vector()) for n in ids),
        )
        db.rows("INSERT INTO indexed SELECT id, 1, 1, NULL, 1, id, NULL FROM photos")
        words.catch_up(collection)
        with replacing(file) as draft:
            db.copy_to(draft)


def _measured(file: Path, example: Path) -> dict[str, object]:
    with PhotoIndex(file.with_suffix(""), file, device="cpu") as index:
        searcher = index._searcher  # The models' memory is no part of the index's.
        searcher.matcher().embed_texts(["warming up"])
        searcher.embed(load_image(example))
        before = psutil.Process().memory_info().rss
        first = seconds(index.search, "a cat", update=False)
        # Each is new to the text encoder, and its words are in a quarter of the captions.
        warm = [seconds(index.search, query, update=False) for query in _SENTENCES]
        like = seconds(index.search, like=example, update=False)
        return {
            "Photos": f"{len(index):,}",
            "First query": f"{first:.1f} s",
            "Warm query, median": f"{statistics.median(warm):.2f} s",
            "Slowest": f"{max(warm):.2f} s",
            "`--like`": f"{like:.2f} s",
            "Memory": f"{(psutil.Process().memory_info().rss - before) / 1e6:,.0f} MB",
            "Collection's file": f"{file.stat().st_size / 1e6:,.0f} MB",
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("rate", "scale"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--photos", type=int, nargs="+")
    given = parser.parse_args()
    photos = sorted(it for it in given.folder.iterdir() if it.suffix.lower() in IMAGE_SUFFIXES)
    if given.part == "rate":
        rate(photos[: 1 + (given.photos or [96])[0]])
    else:
        scale(photos[:16], given.photos or [100_000, 1_000_000])

"""`tellwise batch`: its rate beside `caption`, its memory, on Ray, and with nothing to do.

Usage: python -m benchmarks.collection rate PHOTO_FOLDER [--photos 96] [--rounds 3]
       python -m benchmarks.collection memory PHOTO_FOLDER [--photos 300 3000] [--fake]
       python -m benchmarks.collection ray PHOTO_FOLDER [--photos 16 208]
       python -m benchmarks.collection rerun [--photos 100000]

Whole commands are timed, from start to exit, in a temporary folder. Needs Linux or macOS.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks import results
from benchmarks.collection_fake import command, draw
from tellwise.collection.batch.job import BatchJob
from tellwise.collection.export.outputs import Outputs
from tellwise.collection.export.run import export
from tellwise.collection.scan.refresh import refresh
from tellwise.collection.store import edits, inventory
from tellwise.collection.store.collection import Collection
from tellwise.results import Caption


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak of the largest process."""
    output: str


def measure(arguments: list[str], **environment: str) -> Cost:
    started = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(
            arguments, stdout=output, stderr=output, env=os.environ | environment
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, status
        output.seek(0)
        printed = output.read()
    if status:
        raise SystemExit(printed)
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, peak, printed)


def fresh_batch(source: Path, count: int, fake: bool, *, on_ray: bool = False) -> Cost:
    """Over that many of the source's photos, repeated if need be."""
    with tempfile.TemporaryDirectory() as place:
        (folder := Path(place, "photos")).mkdir()
        for number, photo in zip(range(count), cycle(sorted(source.resolve().iterdir()))):
            (folder / f"{number:06}{photo.suffix}").symlink_to(photo)
        alone = ("--db", Path(place, "collection.sqlite"), "--write", "txt")
        options = ("--ray", "local", "--out", Path(place, "out")) if on_ray else alone
        return measure(command("batch", folder, *options, fake=fake))


def rate(source: Path, photos: int, rounds: int) -> None:
    paths = sorted(source.iterdir())[:photos]
    measure(command("caption", paths[0], fake=False))  # Prepares the model, and warms caches.
    ratios = []
    for _ in range(rounds):
        caption = len(paths) / measure(command("caption", *paths, fake=False)).seconds
        batch = len(paths) / fresh_batch(source, len(paths), fake=False).seconds
        ratios.append(batch / caption)
        print(f"photos a second: caption {caption:.3f}, batch {batch:.3f}", flush=True)
    row = {"Photos": len(paths), "Runs": rounds, "Against `caption`": f"{median(ratios):.2f}"}
    results.store("batch-rate", [row], timed=True)


def memory(source: Path, photos: list[int], fake: bool) -> None:
    few, many = costs = [fresh_batch(source, count, fake) for count in photos]
    row = {"Peak memory": "With a stand-in for the model" if fake else "With the default model"}
    row |= {f"{n:,} photos": f"{it.megabytes:.0f} MB" for n, it in zip(photos, costs, strict=True)}
    results.store("batch-memory", [row | {"Growth": f"{many.megabytes / few.megabytes - 1:+.1%}"}])


def ray(source: Path, photos: list[int]) -> None:
    """The difference of two runs leaves out the start, which a long job does not feel."""
    fresh_batch(source, 1, fake=False)  # Prepares the model, and warms caches.
    rates = []
    for on_ray in (False, True):
        few, many = (fresh_batch(source, count, False, on_ray=on_ray).seconds for count in photos)
        rates.append((photos[1] - photos[0]) / (many - few))
    row = {
        "Photos a second, `batch`": f"{rates[0]:.2f}",
        "On Ray": f"{rates[1]:.2f}",
        "Against `batch`": f"{rates[1] / rates[0]:.2f}",
        "Core-hours for 100 million": f"{round(1e8 / rates[1] / 3600 * os.cpu_count(), -3):,.0f}",
    }
    results.store("ray", [row], timed=True)


def rerun(photos: int) -> None:
    with tempfile.TemporaryDirectory() as place:
        folder, db = Path(place, "photos"), Path(place, "collection.sqlite")
        _finished_collection(folder, db, photos)
        batch = command("batch", folder, "--db", db, "--write", "txt,jsonl", fake=False)
        cost = measure(batch, PYTHONPROFILEIMPORTTIME="1")
        peer = measure(["find", str(folder), "-size", "+1G"])
    imported = {line.rpartition("|")[2].strip() for line in cost.output.splitlines()}
    libraries = sorted(imported & {"tellwise.models.engine", "openvino", "torch", "tokenizers"})
    print(next(line for line in cost.output.splitlines() if " skipped" in line))
    row = {
        "Finished files": f"{photos:,}",
        "A rerun": f"{cost.seconds:.1f} s",
        "Times a `find` of their sizes": f"{cost.seconds / peer.seconds:.0f}",
        "Model libraries imported": ", ".join(libraries) or "None",
    }
    results.store("rerun", [row], timed=True)


def _finished_collection(folder: Path, db: Path, photos: int) -> None:
    """As a batch leaves it, but without the day of captioning."""
    original = draw(folder.with_name("original.png"), 0)
    for number in range(photos):
        path = folder / f"{number // 1000:03}" / f"{number:06}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, path)
    settings = BatchJob().settings
    with Collection(folder, db) as collection:
        refresh(collection)
        with collection.db.transaction():
            for photo in collection.photos():
                text = f"A dog with the number {photo.id} is sitting on a wooden table."
                edits.save_result(collection, photo, Caption(text, 12, 0.5, 3, True), settings)
                inventory.note_look(collection, photo.id, os.urandom(32), os.urandom(32))
        export(collection, Outputs(("txt", "jsonl")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    parsers = {each: commands.add_parser(each.__name__) for each in (rate, memory, ray, rerun)}
    for benchmark, its_parser in parsers.items():
        its_parser.set_defaults(benchmark=benchmark)
    for benchmark in (rate, memory, ray):
        parsers[benchmark].add_argument("source", type=Path)
    parsers[memory].add_argument("--fake", action="store_true", help="no real model")
    parsers[memory].add_argument("--photos", type=int, nargs=2, default=[300, 3000])
    parsers[ray].add_argument("--photos", type=int, nargs=2, default=[16, 208])
    parsers[rate].add_argument("--photos", type=int, default=96)
    parsers[rate].add_argument("--rounds", type=int, default=3)
    parsers[rerun].add_argument("--photos", type=int, default=100_000)
    options = vars(parser.parse_args())
    options.pop("benchmark")(**options)


if __name__ == "__main__":
    main()

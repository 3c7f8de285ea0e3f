"""Kill `tellwise batch` at random moments, run it to the end, and look for lost or doubled text.

Usage: python -m benchmarks.collection_kills [--kills 20] [--photos 600] [--fake] [--seed 0]

Each kill is a SIGKILL, some way into the work that is left. A tenth of the photos have a person's
sidecar. With --fake, every caption is also held to the one right text. Needs Linux or macOS.
"""

import argparse
import json
import random
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from PIL import Image

from benchmarks.collection_fake import caption_of, command, draw

_PERSONS = "Écrit à la main.\r\n".encode("utf-16")


def trial(place: Path, *, kills: int, photos: int, fake: bool, seed: int) -> list[str]:
    """Everything that is wrong afterwards."""
    folder, db, chance = place / "photos", place / "collection.sqlite", random.Random(seed)
    paths = [draw(folder / f"{n % 3}" / f"{n}.png", n) for n in range(photos)]
    persons = paths[::10]
    for path in persons:
        path.with_suffix(".txt").write_bytes(_PERSONS)
    batch = command("batch", folder, "--db", db, "--write", "txt,caption,jsonl", fake=fake)
    problems: list[str] = []
    landed: dict[Path, bytes] = {}

    def look() -> None:
        now = {file: file.read_bytes() for file in folder.glob("*/[!.]*.txt")}
        problems.extend(
            f"{file} was lost or changed" for file in landed if now.get(file) != landed[file]
        )
        landed.update(now)

    for kill in range(kills):
        look()
        share = (photos - len(landed)) / (kills - kill + 1)
        if not _killed(batch, folder, len(landed) + int(chance.uniform(0, share)), chance):
            problems.append(f"the run ended before kill {kill + 1}; use more photos")
    look()
    subprocess.run(batch, check=True, capture_output=True)
    look()
    problems += _audit(folder, db, sorted(set(paths) - set(persons)), fake)
    changed = (path for path in persons if landed[path.with_suffix(".txt")] != _PERSONS)
    return problems + [f"the person's text for {path} was changed" for path in changed]


def _killed(batch: list[str], folder: Path, sidecars: int, chance: random.Random) -> bool:
    """Wait for that many sidecars and a moment more; one time in five, kill it as it starts."""
    with subprocess.Popen(batch, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        if chance.random() < 0.2:
            time.sleep(chance.uniform(0.1, 0.6))
        else:
            while process.poll() is None and len(list(folder.glob("*/[!.]*.txt"))) <= sidecars:
                time.sleep(0.005)
            time.sleep(chance.uniform(0, 0.01))
        process.kill()
        return process.wait() < 0


def _audit(folder: Path, db: Path, paths: list[Path], fake: bool) -> list[str]:
    with closing(sqlite3.connect(db)) as connection:
        (health,) = connection.execute("PRAGMA integrity_check").fetchone()
        rows = connection.execute(
            "SELECT CAST(path AS TEXT), caption, revision FROM photos WHERE writer IS NOT NULL"
        ).fetchall()
    lines = map(json.loads, (folder / "metadata.jsonl").read_text().splitlines())
    texts = {}
    for path in paths:
        written = [path.with_suffix(suffix).read_text() for suffix in (".txt", ".caption")]
        right = f"{caption_of(Image.open(path))}\n" if fake else written[0]
        texts[path.relative_to(folder).as_posix()] = (
            right.strip() if set(written) == {right} else None
        )
    checks = {
        "the database is damaged": health == "ok",
        "a sidecar is wrong": all(texts.values()),
        # A revision of 1 means that the photo was captioned once, and never mistaken for edited.
        "a caption is lost, wrong or made twice": sorted(rows)
        == sorted((*t, 1) for t in texts.items()),
        "metadata.jsonl has a line lost, wrong or doubled": (
            sorted((line["file_name"], line["text"]) for line in lines) == sorted(texts.items())
        ),
        "a draft was left behind": not any(folder.rglob(".*")),
    }
    return [problem for problem, holds in checks.items() if not holds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--photos", type=int, default=600)
    parser.add_argument("--fake", action="store_true", help="a stand-in for the model")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as place:
        problems = trial(Path(place), **vars(options))
    print(f"{options.kills} kills over {options.photos} photos: {len(problems)} problems")
    raise SystemExit("\n".join(problems) or 0)


if __name__ == "__main__":
    main()

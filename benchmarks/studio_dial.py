"""What a move of a dial costs, beside one caption from the same model under plain transformers.

Usage: python -m benchmarks.studio_dial PHOTO_FOLDER [--photos 8] [--peer-photos 4]

A move is a request to a studio on loopback for a length and level that it has not written for
that photo yet. Each photo is opened first, as the page does. The peer is that of benchmarks.speed.
"""

import argparse
import json
import shutil
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from benchmarks import results, speed
from tellwise import Captioner
from tellwise.collection.store.collection import Collection
from tellwise.images import IMAGE_SUFFIXES
from tellwise.request import BANDS, LEVELS
from tellwise.studio.server import address_of, listen, server_of
from tellwise.studio.workspace import Workspace


@contextmanager
def serving(folder: Path, captioner: Captioner) -> Iterator[str]:
    """Yield a studio's address. Its collection is kept beside the folder."""
    with (
        listen("127.0.0.1", 0) as listener,
        Collection(folder, folder.with_suffix(".sqlite")) as collection,
        closing(Workspace(collection, captioner)) as workspace,
    ):
        server = server_of(workspace, None)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        workspace.folder.scanned.wait()
        try:
            yield address_of(listener, None)
        finally:
            server.should_exit = True
            thread.join()


def seconds_for(address: str, **asked: Any) -> float:
    started = time.perf_counter()
    with closing(HTTPConnection(urlsplit(address).netloc)) as connection:
        headers = {"Content-Type": "application/json"}
        connection.request("POST", "/api/v1/caption", json.dumps(asked), headers)
        if "caption" not in (answer := json.load(connection.getresponse())):
            raise SystemExit(answer["error"])
    return time.perf_counter() - started


def dial_moves(paths: Sequence[Path]) -> tuple[dict[str, list[float]], int, int]:
    """Seconds by band, and how often the encoder ran to open the photos, and for the moves."""
    captioner, runs = Captioner(device="cpu"), []
    captioner.caption(paths[0], words=10, imageability=1)
    engine = captioner._models.engine
    pixels = engine.base.pixels  # which every run of the encoder begins with
    engine.base.pixels = lambda picture: runs.append(None) or pixels(picture)
    seconds: dict[str, list[float]] = {f"{low}-{high}": [] for low, high in BANDS}
    levels, to_open = cycle(LEVELS), 0
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "photos")).mkdir()
        for path in paths:
            shutil.copyfile(path, folder / path.name)
        with serving(folder, captioner) as address:
            for photo in range(1, len(paths) + 1):
                before = len(runs)
                seconds_for(address, photo=photo)
                to_open += len(runs) - before
                for band, times in seconds.items():
                    asked = {"photo": photo, "words": band, "imageability": next(levels)}
                    times.append(seconds_for(address, **asked))
    return seconds, to_open, len(runs) - to_open


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--photos", type=int, default=8)
    parser.add_argument("--peer-photos", type=int, default=4)
    options = parser.parse_args()
    paths = sorted(each for each in options.folder.iterdir() if each.suffix in IMAGE_SUFFIXES)

    seconds, to_open, for_moves = dial_moves(paths[: options.photos])
    moves = [each for times in seconds.values() for each in times]
    print(f"encoder runs: {to_open} to open the photos, {for_moves} for {len(moves)} moves")
    peer = speed.measure(partial(speed.transformers, 1), paths[: options.peer_photos + 1]).seconds
    row = {f"{name} words": f"{statistics.fmean(times):.1f} s" for name, times in seconds.items()}
    row["Against the peer's time for one caption"] = f"{statistics.fmean(moves) / peer:.2f}"
    results.store("dial-moves", [row], timed=True)
    if for_moves or not to_open:
        raise SystemExit("the encoder must run to open a photo, and never for a move")


if __name__ == "__main__":
    main()

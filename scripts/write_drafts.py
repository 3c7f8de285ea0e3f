"""Have an adapter caption photos that it has not seen, for a reader to mark and correct.

Usage: python -m scripts.write_drafts DATA_FOLDER ADAPTER_FOLDER OUT.jsonl [--photos 360]

They are COCO photos of the ladders that `assemble_training_set` does not take, and that have no
corrections yet.
"""

import argparse
import json
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from scripts.assemble_training_set import LADDERS, PHOTOS
from scripts.tuning.labels import rows_of
from tellwise.datasets import read_captions
from tellwise.evaluation.run import scenes
from tellwise.language.lexicon import Lexicon
from tellwise.models.protocol import Job
from tellwise.request import LEVELS, Request
from tellwise.scene import Models
from tellwise.search.attempts import Attempt, plan
from tellwise.search.frame import Frame

_BANDS = ((10, 14), (10, 14), (10, 14), (15, 19), (10, 14), (10, 14), (20, 24))
_AT_ONCE = 12


def narrow(request: Request, frame: Frame) -> list[Attempt]:
    """A quarter of the usual cost, and much the same mistakes."""
    return [replace(plan(request, frame)[0], width=2, guidance=0.0)]


def unseen(data: Path) -> list[Path]:
    corrected = {data / row["file_name"] for row in rows_of("corrections")}
    paths = (it.path for it in read_captions(LADDERS, data)[PHOTOS:])
    return [it for it in paths if data / "coco" in it.parents and it not in corrected]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "adapter", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--photos", type=int, default=360)
    options = parser.parse_args()
    paths = unseen(options.data)[: options.photos]
    models, bands = Models(options.adapter, "cpu"), cycle(_BANDS)
    waiting = zip(paths, scenes(models, paths, "Writing"), strict=True)
    with options.out.open("w", encoding="utf-8") as out:
        while batch := list(islice(waiting, _AT_ONCE)):
            asked = [
                (path, Job(scene.context, Request(next(bands), level=level), planner=narrow))
                for path, scene in batch
                for level in LEVELS
            ]
            found = models.engine.search_once([job for _, job in asked], Lexicon())
            for (path, job), proposals in zip(asked, found, strict=True):
                for best in proposals[:1]:
                    row = {"file_name": path.relative_to(options.data).as_posix()}
                    row |= {"words": job.request.words, "level": job.request.level}
                    print(json.dumps(row | {"text": best.sentence}), file=out, flush=True)


if __name__ == "__main__":
    main()

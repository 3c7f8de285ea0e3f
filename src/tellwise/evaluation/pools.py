"""Pools of candidates as JSON Lines, so that rankers are trained and compared without a model."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, TextIO

from tellwise.boxes import Box
from tellwise.errors import DataError
from tellwise.ranking.pool import Entry, Pool
from tellwise.results import Caption
from tellwise.tables import numbered_lines, read_text
from tellwise.vision.detection import Detection

_VERSION = 2


def write_pool(file: TextIO, photo_id: str, pool: Pool) -> None:
    """Append one line to an open text file."""
    record = {"version": _VERSION, "photo": photo_id, **asdict(pool)}
    file.write(json.dumps(record, default=float) + "\n")  # numpy's floats are not Python's
    file.flush()


def read_pools(path: Path) -> dict[str, Pool]:
    """Each photo's pool, in file order. A photo that is written again keeps its last pool."""
    pools = {}
    for number, line in numbered_lines(read_text(path)):
        try:
            record = json.loads(line)
            if record["version"] not in (1, _VERSION):
                raise DataError(f"{path}, line {number}: written by another version of Tellwise")
            pools[str(record["photo"])] = _pool(record)
        except (ValueError, KeyError, TypeError, RecursionError):
            raise DataError(f"{path}, line {number}: not a pool of candidates") from None
    return pools


def _pool(record: Any) -> Pool:
    if not record["entries"]:
        raise ValueError
    found = record["detections"]
    return Pool(
        tuple(map(_entry, record["entries"])),
        None if found is None else tuple(map(_detection, found)),
    )


def _entry(record: Any) -> Entry:
    text, match = record["caption"], record["match"]
    caption = Caption(
        str(text["caption"]),
        int(text["words"]),
        float(text["imageability"]),
        int(text["level"]),
        bool(text["met"]),
        tuple(text["unmet"]),
    )
    name = "log_chance" if "log_chance" in record else "logprob"  # the former is version 1's
    logprob, tokens = float(record[name]), int(record["tokens"])
    return Entry(caption, logprob, tokens, None if match is None else float(match))


def _detection(record: Any) -> Detection:
    return Detection(str(record["label"]), float(record["score"]), Box(*map(float, record["box"])))

"""One photo's row, and the two formats that rows are kept in."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa  # type: ignore[import-untyped, unused-ignore]
import pyarrow.parquet as pq  # type: ignore[import-untyped, unused-ignore]

from tellwise.collection.batch.job import BatchJob
from tellwise.collection.cluster.shards import key_of
from tellwise.results import Caption, as_record

Row = dict[str, Any]

_TEXT, _WHOLE, _REAL = pa.string(), pa.int32(), pa.float64()
_ALWAYS = {
    "image": _TEXT,
    "shard": _TEXT,
    "key": _TEXT,
    "caption": _TEXT,
    "words": _WHOLE,
    "imageability": _REAL,
    "level": _WHOLE,
    "met": pa.bool_(),
    "unmet": _TEXT,
}
_CANDIDATES = {"candidates": {"caption": _TEXT, "score": _REAL}}
_DENSE = {
    "regions": {"box": pa.list_(_REAL), "label": _TEXT, "score": _REAL, "phrase": _TEXT},
    "relations": {"subject": _WHOLE, "predicate": _TEXT, "object": _WHOLE},
}


def row_of(job: BatchJob, shard: str, image: str, result: Caption) -> Row:
    """Nothing is null, so that a reader which guesses types finds the same ones in every part."""
    names = {"image": image, "shard": shard, "key": key_of(image) if shard else ""}
    record: dict[str, Any] = as_record(result) | names | {"unmet": "; ".join(result.unmet)}
    return {column: record[column] for column in _ALWAYS} | {
        column: [{name: item[name] for name in fields} for item in record.get(column, ())]
        for column, fields in _lists_of(job).items()
    }


def _lists_of(job: BatchJob) -> dict[str, dict[str, Any]]:
    return _DENSE if job.dense else _CANDIDATES if job.choices.get("candidates") else {}


class Format(Protocol):
    def read(self, file: Path) -> list[Row]: ...

    def images(self, file: Path) -> list[str]: ...

    def write(self, file: Path, job: BatchJob, rows: Sequence[Row]) -> None: ...


class Parquet:
    # Open files, since pyarrow would take some paths for addresses.

    def read(self, file: Path, columns: list[str] | None = None) -> list[Row]:
        with file.open("rb") as opened:
            return list(pq.ParquetFile(opened).read(columns).to_pylist())

    def images(self, file: Path) -> list[str]:
        return [row["image"] for row in self.read(file, ["image"])]

    def write(self, file: Path, job: BatchJob, rows: Sequence[Row]) -> None:
        lists = {name: pa.list_(pa.struct(fields)) for name, fields in _lists_of(job).items()}
        with file.open("wb") as opened:
            pq.write_table(pa.Table.from_pylist(rows, pa.schema(_ALWAYS | lists)), opened)


class JsonLines:
    def read(self, file: Path) -> list[Row]:
        with file.open(encoding="utf-8-sig") as lines:
            return [json.loads(line) for line in lines if line.strip()]

    def images(self, file: Path) -> list[str]:
        return [row["image"] for row in self.read(file)]

    def write(self, file: Path, job: BatchJob, rows: Sequence[Row]) -> None:
        file.write_bytes("".join(f"{json.dumps(row)}\n" for row in rows).encode())


FORMATS: dict[str, Format] = {"parquet": Parquet(), "jsonl": JsonLines()}

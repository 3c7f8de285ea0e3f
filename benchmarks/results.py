"""Stores each benchmark's table, and prints it into the docs, so that no figure is typed by hand.

Usage: python -m benchmarks.results

A doc asks for a table with the lines `<!-- table: NAME -->` and `<!-- end -->`.
"""

import json
import platform
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from tellwise.metrics import Measure

ROOT = Path(__file__).parents[1]
STORED = ROOT / "benchmarks" / "results"

_PLACE = re.compile(r"(<!-- table: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def store(name: str, rows: Sequence[Mapping[str, object]], *, timed: bool = False) -> None:
    """Keep a table, whose rows map each heading to a cell, and bring the docs up to date."""
    record = {"rows": [dict(row) for row in rows], **({"cpu": _cpu()} if timed else {})}
    STORED.mkdir(exist_ok=True)
    text = json.dumps(record, indent=1, ensure_ascii=False)
    (STORED / f"{name}.json").write_text(text + "\n", "utf-8")
    print(table(name))
    update_docs()


def ranged(it: Measure, form: str) -> str:
    """A cell: the figure and its interval."""
    return f"{it.value:{form}} [{it.low:{form}}, {it.high:{form}}]"


def table(name: str) -> str:
    if not (path := STORED / f"{name}.json").exists():
        return "No result is stored yet.\n"
    record = json.loads(path.read_bytes())
    headings = list(dict.fromkeys(heading for row in record["rows"] for heading in row))
    cells = [[str(row.get(heading, "")) for heading in headings] for row in record["rows"]]
    lines = [f"| {' | '.join(each)} |\n" for each in (headings, ["---"] * len(headings), *cells)]
    return "".join(lines) + (f"\nTimed on {record['cpu']}.\n" if "cpu" in record else "")


def filled(doc: str) -> str:
    return _PLACE.sub(lambda place: place[1] + table(place[2]) + place[3], doc)


def docs() -> list[Path]:
    return [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def update_docs() -> None:
    for path in docs():
        if (new := filled(old := path.read_text("utf-8"))) != old:
            path.write_text(new, "utf-8")


def _cpu() -> str:
    """Its name, and the instructions that make some CPUs several times faster."""
    about = Path("/proc/cpuinfo")
    text = about.read_text() if about.exists() else ""
    names = re.findall(r"model name\s*: (.+)", text)
    if not names:
        return platform.processor() or platform.machine()
    flags = [each for each in ("avx2", "avx512_vnni", "avx512_bf16", "amx_bf16") if each in text]
    return f"{len(names)} cores of {names[0]} ({', '.join(flags)})"


if __name__ == "__main__":
    update_docs()

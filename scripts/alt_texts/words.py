"""The model-written words in data/: labels, and the lists of lettering.toml."""

import gzip
import json
import re
import tomllib
from pathlib import Path

DATA = Path(__file__).parents[2] / "data"
LISTS = {
    name: [entry.strip() for entry in re.split("[;\n]", text.strip())]
    for name, text in tomllib.loads((DATA / "lettering.toml").read_text("utf-8")).items()
}


def records(path: Path) -> list[dict]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def labels() -> dict[str, dict]:
    return {it["file_name"]: it for it in records(DATA / "alt-texts.jsonl.gz")}

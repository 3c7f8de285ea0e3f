"""The attention heads behind a grounding. `scripts/fit_grounding.py` chooses them."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

FILE = Path(__file__).parent / "data" / "grounding.json"
VERSION = 1


@dataclass(frozen=True)
class Fitted:
    base: str
    heads: list[tuple[int, int, int]]
    """Those that look at what a noun names: which token (0 before it, 1 its last), layer, head."""


@cache
def fitted() -> Fitted:
    stored = json.loads(FILE.read_bytes())
    del stored["version"]
    return Fitted(**stored)

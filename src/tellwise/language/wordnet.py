"""WordNet's noun hierarchy, with each noun in the sense that it most likely has in a photo."""

import lzma
from dataclasses import dataclass
from functools import cache
from pathlib import Path

# One synset a line: name, parent's line (-1 at the root), number of hyponyms, nouns that mean it.
TABLE = Path(__file__).parent / "data" / "wordnet.tsv.xz"


@dataclass(frozen=True)
class _Hierarchy:
    rows: list[list[str]]
    row_of: dict[str, int]


@cache
def _hierarchy() -> _Hierarchy:
    rows = [line.split("\t") for line in lzma.decompress(TABLE.read_bytes()).decode().splitlines()]
    return _Hierarchy(rows, {noun: index for index, row in enumerate(rows) for noun in row[3:]})


def is_noun(lemma: str) -> bool:
    return lemma in _hierarchy().row_of


def compounds() -> list[str]:
    """The nouns of several words."""
    return [noun for noun in _hierarchy().row_of if " " in noun]


def hyponym_count(lemma: str) -> int:
    """How many kinds of this thing WordNet lists, at any depth; 0 for an unknown noun."""
    hierarchy = _hierarchy()
    return int(hierarchy.rows[hierarchy.row_of[lemma]][2]) if is_noun(lemma) else 0


def hypernyms(lemma: str) -> list[str]:
    """The ever more general names of a noun, nearest first, up to the root."""
    hierarchy = _hierarchy()
    names: list[str] = []
    index = hierarchy.row_of.get(lemma)
    while index is not None and (index := int(hierarchy.rows[index][1])) >= 0:
        names.append(hierarchy.rows[index][0])
    return names

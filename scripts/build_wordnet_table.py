"""Derive the compact noun hierarchy from WordNet 3.0's database files.

Usage: python -m scripts.build_wordnet_table WORDNET_FOLDER

Debian's wordnet-base and wordnet-sense-index put those files in /usr/share/wordnet.
"""

import lzma
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tellwise.language.wordnet import TABLE

# Lexicographer files of things that a camera can see: top nouns, animal, artifact, body, food,
# location, natural object, person, plant, substance.
_VISIBLE = {3, 5, 6, 8, 13, 15, 17, 18, 20, 27}
_VISIBLE_BOOST = 8

# Where corpus counts still mislead, the hypernym that the photographed sense has.
_PHOTO_SENSES = {
    "apple": "edible fruit", "ball": "game equipment", "banana": "edible fruit", "bat": "club",
    "batter": "ballplayer", "board": "sheet", "broccoli": "vegetable", "bunny": "rabbit",
    "cake": "baked goods", "calf": "young mammal", "cardinal": "bird", "carrot": "vegetable",
    "comforter": "bedclothes", "controller": "mechanism", "court": "area", "cub": "young mammal",
    "cutter": "implement", "diner": "restaurant", "fan": "device", "glass": "container",
    "gopher": "rodent", "hanger": "support", "hood": "protective covering", "hot dog": "sandwich",
    "hotdog": "sandwich", "hydrant": "discharge pipe", "kid": "juvenile", "kite": "plaything",
    "macaroni": "pasta", "mannequin": "dummy", "model": "representation", "monitor": "display",
    "mug": "drinking vessel", "orange": "edible fruit", "ostrich": "bird", "ottoman": "seat",
    "pillar": "upright", "plant": "organism", "planter": "container", "plate": "tableware",
    "poster": "sign", "printer": "machine", "racket": "sports implement", "shaker": "container",
    "shrimp": "seafood", "sign": "structure", "speaker": "device", "stroller": "wheeled vehicle",
    "television": "receiver", "tie": "neckwear", "tier": "layer", "tiger": "big cat",
    "toaster": "kitchen appliance", "toilet": "fixture", "trailer": "wheeled vehicle",
    "trick": "performance", "tv": "receiver", "wave": "movement",
}  # fmt: skip
# WordNet has these first as names for sorts of people.
_ANIMALS = """adder badger canary chameleon cuckoo dalmatian ewe gull hog loon mole piranha primate
    samoyed scorpion shrew siamese skunk thrush warbler wasp weasel whale wolverine"""
_FOODS = "brownie cobbler fruitcake quiche smoothie taco tart"
_PHOTO_SENSES |= dict.fromkeys(_ANIMALS.split(), "animal") | dict.fromkeys(_FOODS.split(), "food")


@dataclass(frozen=True)
class Synset:
    name: str
    category: int
    parent: str | None
    is_instance: bool


def read_synsets(folder: Path) -> dict[str, Synset]:
    synsets = {}
    for line in (folder / "data.noun").read_text("utf-8").splitlines():
        if not line.startswith(" "):
            fields = line.partition(" | ")[0].split()
            parents = [fields[at + 1] for at, field in enumerate(fields) if field in ("@", "@i")]
            parent = next(iter(parents), None)
            name = fields[4].replace("_", " ")
            synsets[fields[0]] = Synset(name, int(fields[1]), parent, "@i" in fields)
    return synsets


def ancestors(synsets: dict[str, Synset], offset: str) -> Iterator[str]:
    while parent := synsets[offset].parent:
        yield (offset := parent)


def photo_senses(folder: Path, synsets: dict[str, Synset]) -> dict[str, str]:
    ranked = defaultdict(list)
    for line in (folder / "index.sense").read_text("utf-8").splitlines():
        key, offset, rank, count = line.split()
        lemma, _, position = key.replace("_", " ").partition("%")
        if position[0] != "1" or synsets[offset].is_instance:
            continue
        wanted = lemma in _PHOTO_SENSES and any(
            synsets[above].name == _PHOTO_SENSES[lemma] for above in ancestors(synsets, offset)
        )
        boost = _VISIBLE_BOOST if synsets[offset].category in _VISIBLE else 1
        ranked[lemma].append((wanted, (int(count) + 0.5) * boost, -int(rank), offset))
    return {lemma: max(senses)[-1] for lemma, senses in ranked.items()}


def main(folder: Path) -> None:
    synsets = read_synsets(folder)
    kinds = [offset for offset, synset in synsets.items() if not synset.is_instance]
    hyponyms = Counter(above for offset in kinds for above in ancestors(synsets, offset))
    nouns = defaultdict(list)
    for lemma, offset in photo_senses(folder, synsets).items():
        nouns[offset].append(lemma)
    line_of = {offset: line for line, offset in enumerate(sorted({*nouns, *hyponyms}))}
    rows = [
        [synsets[at].name, line_of.get(synsets[at].parent or "", -1), hyponyms[at], *nouns[at]]
        for at in line_of
    ]
    TABLE.write_bytes(lzma.compress("\n".join("\t".join(map(str, row)) for row in rows).encode()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

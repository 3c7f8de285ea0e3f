"""Whether `tellwise search` finds what is there, and nothing where there is nothing.

Usage: python -m benchmarks.search flickr DATA
       python -m benchmarks.search wild|things|copies DATA [--split val]

DATA holds flickr8k/, wild/ and coco/. Only the test split's tables are stored.
"""

import argparse
import json
import shutil
from collections import abc, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from benchmarks import results
from benchmarks.search_cache import cached, caching
from tellwise import PhotoIndex, RequestError
from tellwise.arrays import Floats
from tellwise.collection.store import edits
from tellwise.collection.store.collection import Collection
from tellwise.images import load_image
from tellwise.results import Caption

Find = Callable[[str], Sequence[str]]
"""A query's hits, by file name, best first."""
Rows = list[dict[str, object]]

# Model-labelled: none was seen on contact sheets of wild/test. No constant was chosen on these.
ABSENT = (
    "a giraffe", "a wedding cake", "a tennis match", "an accordion", "a fire engine",
    "a hot tub", "a ski lift", "a sewing machine", "a camel", "a bowling alley",
    "a jellyfish", "a roller coaster", "a wheelchair", "spaghetti", "a tractor",
    "a trombone", "a rainbow", "a dentist", "a canoe", "a washing machine",
)  # fmt: skip
_GROUPS = ("animal", "food", "furniture", "vehicle")
_EDITS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "Half the size": lambda it: it.reduce(2),
    "Mirrored": ImageOps.mirror,
    "Brighter": lambda it: ImageEnhance.Brightness(it).enhance(1.3),
    "5% off each side": lambda it: ImageOps.crop(it, (it.width // 20, it.height // 20)),
}
_PROMINENT = 0.1  # of the photo's area


@contextmanager
def opened(
    folder: Path, captions: Mapping[str, str] | None = None, *, ocr: bool
) -> Iterator[tuple[Find, Find]]:
    """Search by meaning, and plain text search. The captions are stored as a model's."""
    with TemporaryDirectory() as scratch, caching():
        file = Path(scratch) / "collection.sqlite"
        with PhotoIndex(folder, file, ocr=ocr) as index, Collection(folder, file) as collection:
            index.update()
            with collection.db.transaction():
                for name, text in (captions or {}).items():
                    draft = Caption(text, len(text.split()), 0.5, 3, True)
                    edits.save_result(collection, collection.at(name), draft, {})

            def by_meaning(query: str) -> list[str]:
                hits = index.search(query, top=len(index), update=False)
                return [Path(hit.image).name for hit in hits]

            def by_text(query: str) -> list[str]:
                with suppress(RequestError):  # It takes only so many words.
                    return [collection.get(it).path for it in collection.ids("all", query)]
                return []

            yield by_meaning, by_text


def plain_siglip(paths: Sequence[Path], queries: Sequence[str]) -> Find:
    from benchmarks.search_peer import BATCH, PlainSiglip

    def in_batches(encode: Callable[[Sequence[Any]], Floats], items: Sequence[Any]) -> Floats:
        batches = (items[at : at + BATCH] for at in range(0, len(items), BATCH))
        return np.vstack([cached(repr(it).encode(), partial(encode, it)) for it in batches])

    peer = PlainSiglip("bfloat16")
    cosines = in_batches(peer.texts, queries) @ in_batches(peer.images, paths).T
    return lambda query: [paths[it].name for it in np.argsort(-cosines[queries.index(query)])]


def found(find: Find, wanted: Mapping[str, set[str]], tops: Sequence[int]) -> list[str]:
    """For each top, the share of queries with a wanted photo among that many hits."""
    hits = {query: find(query) for query in wanted}
    return [share([bool(wanted[it] & {*hits[it][:top]}) for it in wanted]) for top in tops]


def share(flags: Sequence[float]) -> str:
    return f"{np.mean(flags):.1%}"


def flickr(data: Path, _split: str) -> Rows:
    folder, captions = data / "flickr8k" / "images", defaultdict(list)
    for line in (data / "flickr8k" / "Flickr8k.token.txt").read_text("utf-8").splitlines():
        name, text = line.split("\t")
        captions[name.partition("#")[0]].append(text.strip(" ."))
    paths = sorted(folder.iterdir())
    wanted, others = defaultdict(set), {it.name: captions[it.name][1] for it in paths}
    for path in paths:
        wanted[captions[path.name][0]].add(path.name)

    def row(name: str, stored: str, find: Find) -> dict[str, object]:
        recalls = zip(("R@1", "R@5", "R@10"), found(find, wanted, (1, 5, 10)), strict=True)
        return {"Search": name, "Stored captions": stored, **dict(recalls)}

    with opened(folder, ocr=False) as (bare, _), opened(folder, others, ocr=False) as (both, text):
        return [
            row("Text only", "Another person's", text),
            row("SigLIP under transformers, bf16", "None", plain_siglip(paths, [*wanted])),
            row("`tellwise search`", "None", bare),
            row("`tellwise search`", "Another person's", both),
        ]


def wild(data: Path, split: str) -> Rows:
    folder = data / "wild" / split
    lines = (folder / "metadata.jsonl").read_text("utf-8").splitlines()
    names, titles, small_print = (defaultdict[str, set[str]](set) for _ in range(3))
    for record in map(json.loads, lines):
        phrases = [it for it in record.get("printed", "").splitlines() if len(it.split()) >= 3]
        middle = phrases[len(phrases) // 2] if phrases else None
        queries = (record.get("label"), record.get("title"), middle)
        for by_query, query in zip((names, titles, small_print), queries, strict=True):
            if query:
                by_query[query].add(record["file_name"])
    asked = {"class names": names, "titles": titles, "lines of small print": small_print}
    rows: Rows = []
    for name, ocr in (("`tellwise search`", True), ("With `--no-ocr`", False)):
        with opened(folder, ocr=ocr) as (find, _):
            cells = {f"{len(it)} {key}": found(find, it, [5])[0] for key, it in asked.items()}
            nothing = share([not find(query) for query in ABSENT])
            rows.append({"": name, **cells, f"Nothing for {len(ABSENT)} absent things": nothing})
    return rows


def things(data: Path, split: str) -> Rows:
    """One word, and every photo that has the thing, as an archivist asks."""
    labels = json.loads((data / "coco" / f"instances_{split}.json").read_bytes())
    images = {it["id"]: it for it in labels["images"]}
    categories = {it["id"]: it for it in labels["categories"]}
    areas: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for box in labels["annotations"]:
        image, category = images[box["image_id"]], categories[box["category_id"]]
        area = box["bbox"][2] * box["bbox"][3] / (image["width"] * image["height"])
        for word in {category["name"]} | ({category["supercategory"]} & {*_GROUPS}):
            areas[word][image["file_name"]] += area
    large = {word: {it for it in own if own[it] > _PROMINENT} for word, own in areas.items()}
    with opened(data / "coco" / split, ocr=False) as (find, _):
        hits = {word: find(word) for word in areas if large[word]}
    answered = {word: it for word, it in hits.items() if it}
    return [
        {
            "Words": len(hits),
            "Answered": share([word in answered for word in hits]),
            "First hit right": share([it[0] in areas[word] for word, it in answered.items()]),
            "Hits right": share([_within(it, areas[word]) for word, it in answered.items()]),
            "Large ones found": share([_within(large[word], it) for word, it in hits.items()]),
            "All found": share([_within(areas[word], it) for word, it in hits.items()]),
        }
    ]


def copies(data: Path, split: str) -> Rows:
    """Edited copies of every tenth picture are put among the pictures."""
    with TemporaryDirectory() as scratch, caching():
        folder = Path(shutil.copytree(data / "wild" / split, Path(scratch) / "photos"))
        originals = sorted(folder.glob("*.webp"))[::10]
        for original, (name, edit) in product(originals, _EDITS.items()):
            edit(load_image(original)).save(folder / f"{original.stem}.{name}.jpg", quality=60)
        with PhotoIndex(folder, Path(scratch) / "collection.sqlite", ocr=False) as index:
            groups = [{Path(path).name for path in group} for group in index.duplicates()]

    def is_grouped(original: Path, name: str) -> bool:
        return any({original.name, f"{original.stem}.{name}.jpg"} <= it for it in groups)

    mixed = [group for group in groups if len({name.partition(".")[0] for name in group}) > 1]
    print(*map(sorted, mixed), sep="\n")
    cells = {name: share([is_grouped(it, name) for it in originals]) for name in _EDITS}
    return [{"Originals": len(originals), **cells, "Groups of different files": len(mixed)}]


def _within(some: abc.Collection[str], others: abc.Collection[str]) -> float:
    return sum(it in others for it in some) / len(some)


if __name__ == "__main__":
    parts = {"flickr": flickr, "wild": wild, "things": things, "copies": copies}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("val", "test"), default="test")
    arguments = parser.parse_args()
    table = parts[arguments.part](arguments.data, arguments.split)
    if arguments.split == "test":
        results.store(f"search-{arguments.part}", table)
    else:
        print(*table, sep="\n")

"""How true paragraphs, tags and captions for a LoRA are, by a model's blind reading.

Usage:
  python -m benchmarks.details write DATA TASK OUT.json [--split test]
  python -m benchmarks.details base DATA OUT.json [--split test]
  python -m benchmarks.details shuffle DATA FOLDER NAME.json OTHER.json ...
  python -m benchmarks.details collect FOLDER NAME.json OTHER.json ...
  python -m benchmarks.details report DATA

DATA holds coco/ and wild/. Give the judge FOLDER and nothing else: it holds the instructions, and
does not say who wrote what.
"""

import gzip
import json
import random
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import accumulate
from pathlib import Path
from string import ascii_uppercase

import typer
from PIL import Image, ImageDraw, ImageFont, ImageOps

from benchmarks import results
from benchmarks.details_speed import WORDS, transformers
from tellwise import Captioner
from tellwise.datasets import read_boxes
from tellwise.language.clip_tokens import count_tokens
from tellwise.metrics import named_objects, ratio_measure

READINGS = results.ROOT / "benchmarks" / "readings" / "details.jsonl.gz"
INSTRUCTIONS = """\
texts.txt has texts about the numbered pictures, each cut into numbered parts. For each text, write
a line in verdicts.txt: its name, its number of true facts, and the numbers of its faulty parts.

- A fact is one thing, attribute, action, place, printed text, or trait of the picture (medium,
  framing, light). Count each once, also in a part that is faulty otherwise. Mood is no fact.
- A part is faulty if any detail of it is false, or is a guess that the picture does not bear out.
  A name or a colour is true if an ordinary person who saw the picture might use it.
- Where a text names its subject with "sks", a part is also faulty if it is ungrammatical, names
  the subject again, or gives the subject's own colours.
- For tags and "sks" texts, write 0 as the number of facts.
"""
_FIRST_TAGS, _TAGS_READ = 10, 40
_BASE, _BATCH, _TOKENS_OF_BASE = "Base model", 12, 80
_A_SHEET, _SIDE = 6, 448

app = typer.Typer(help=__doc__)


class Task(StrEnum):
    PARAGRAPHS = "paragraphs"
    TAGS = "tags"
    LORA = "lora"


def sample(data: Path, folder: str, count: int) -> list[Path]:
    return random.Random(0).sample(sorted((data / folder).glob("*.webp")), count)


def _for_paragraphs(data: Path, split: str) -> list[Path]:
    """Two photos to each picture of another sort, however few are taken."""
    photos, others = sample(data, f"coco/{split}", 100)[:40], sample(data, f"wild/{split}", 20)
    return [it for three in zip(photos[::2], photos[1::2], others, strict=True) for it in three]


def dreambooth(data: Path) -> Iterator[tuple[Path, str]]:
    """Each picture with its class. The adapter was trained on none of them."""
    for about in sorted(data.glob("wild/*/metadata.jsonl")):
        for row in map(json.loads, about.read_bytes().splitlines()):
            if "dreambooth" in row["source"]:
                name = "backpack" if row["label"] == "backpack dog" else row["label"].split()[-1]
                yield about.with_name(row["file_name"]), name


def sentences(text: str) -> list[str]:
    """A full stop inside a quotation ends none."""
    whole = re.findall(r'(?:"[^"]*"|\S|[ \t])+?(?:[.!?]"?(?=\s+[A-Z"]|\s*$)|(?=\n)|$)', text)
    return [each.strip() for each in whole if each.strip()]


@app.command()
def write(data: Path, task: Task, out: Path, split: str = "test", limit: int | None = None) -> None:
    """Goes on where OUT ends."""
    warnings.simplefilter("ignore")
    captioner, classes = Captioner(device="cpu"), dict(dreambooth(data))
    photos, mixed = sample(data, f"coco/{split}", 100), _for_paragraphs(data, split)
    paths = {Task.PARAGRAPHS: mixed, Task.TAGS: photos, Task.LORA: list(classes)}[task][:limit]
    rows = _rows([out]) if out.exists() else []
    for path in paths[len(rows) :]:
        if task is Task.TAGS:
            result = captioner.tags(path)
        elif task is Task.LORA:
            result = captioner.caption(path, preset="lora", subject=f"sks {classes[path]}")
        else:
            result = captioner.caption(path, words=WORDS)
        row = {"file_name": path.relative_to(data).as_posix(), "task": task, "writer": "Tellwise"}
        is_read = task is not Task.TAGS or len(rows) < _TAGS_READ
        rows.append(row | {"text": result.caption, "met": result.met, "read": is_read})
        out.write_text(json.dumps(rows, indent=1), "utf-8")


@app.command()
def base(data: Path, out: Path, split: str = "test", limit: int | None = None) -> None:
    """The base model's greedy answers about the paragraphs' pictures. Goes on where OUT ends."""
    write, paths = transformers(), _for_paragraphs(data, split)[:limit]
    rows = _rows([out]) if out.exists() else []
    while some := paths[len(rows) :][:_BATCH]:
        for path, text in zip(some, write(some, _TOKENS_OF_BASE), strict=True):
            row = {"file_name": path.relative_to(data).as_posix(), "task": Task.PARAGRAPHS}
            rows.append(row | {"writer": _BASE, "text": text, "met": None, "read": True})
        out.write_text(json.dumps(rows, indent=1), "utf-8")


@app.command()
def shuffle(data: Path, folder: Path, written: list[Path]) -> None:
    folder.mkdir(parents=True)
    (folder / "INSTRUCTIONS.txt").write_text(INSTRUCTIONS, "utf-8")
    named = _named(_at_equal_length(_rows(written)))
    lines = (
        f"{name} {' '.join(f'({at}) {it}' for at, it in enumerate(_parts(row), 1))}\n"
        for name, row in named.items()
    )
    (folder / "texts.txt").write_text("".join(lines), "utf-8")
    pictures = list(dict.fromkeys(row["file_name"] for row in named.values()))
    for start in range(0, len(pictures), _A_SHEET):
        sheet = Image.new("RGB", (_SIDE * _A_SHEET // 2, _SIDE * 2), "white")
        for at, name in enumerate(pictures[start : start + _A_SHEET]):
            picture = ImageOps.contain(Image.open(data / name).convert("RGB"), (_SIDE - 4,) * 2)
            ImageDraw.Draw(picture).text(
                (4, 2), f"{start + at:02}", "red", ImageFont.load_default(20)
            )
            sheet.paste(picture, (at % (_A_SHEET // 2) * _SIDE, at // (_A_SHEET // 2) * _SIDE))
        sheet.save(folder / f"{start:02}.jpg", quality=92)


@app.command()
def collect(folder: Path, written: list[Path]) -> None:
    """Stores the verdicts, in place of earlier ones on the same tasks."""
    rows = _at_equal_length(_rows(written))
    lines = map(str.split, (folder / "verdicts.txt").read_text("utf-8").splitlines())
    verdicts = {name: list(map(int, figures)) for name, *figures in lines}
    for name, row in _named(rows).items():
        facts, *faulty = verdicts[name]
        row |= {"facts": facts, "faulty": faulty, "model_labelled": True}
    kept = [it for it in _stored() if it["task"] not in {row["task"] for row in rows}]
    text = "".join(json.dumps(row) + "\n" for row in [*kept, *rows])
    READINGS.write_bytes(gzip.compress(text.encode(), mtime=0))


@app.command()
def report(data: Path) -> None:
    groups = defaultdict(list)
    for row in _stored():
        groups[row["task"]].append(row)
    results.store("paragraphs", list(_paragraph_table(groups[Task.PARAGRAPHS])))
    results.store("tags", [_tag_figures(data, groups[Task.TAGS])])
    lora = groups[Task.LORA]
    figures = {
        "Captions": len(lora),
        "With no fault": _share([not it["faulty"] for it in lora], [1] * len(lora)),
        "Most tokens": max(count_tokens(it["text"]) for it in lora),
    }
    results.store("lora", [figures])


def _paragraph_table(rows: Sequence[dict]) -> Iterator[dict]:
    for start, pictures in (("coco", "Photos"), ("wild", "Unlike COCO"), ("", "All")):
        for writer in dict.fromkeys(row["writer"] for row in rows):
            own = [
                it for it in rows if it["writer"] == writer and it["file_name"].startswith(start)
            ]
            met = [it["met"] for it in own]
            yield {
                "Pictures": f"{pictures} ({len(own)})",
                "Writer": writer,
                "Words": round(sum(len(it["text"].split()) for it in own) / len(own)),
                "Reach 40 words": "" if None in met else f"{sum(met) / len(met):.0%}",
                "Sentences with a false detail": _faulty_share(own),
                "True facts": f"{sum(it['facts'] for it in own) / len(own):.1f}",
            }


def _tag_figures(data: Path, rows: Sequence[dict]) -> dict:
    boxes = read_boxes(data / "coco" / f"instances_{rows[0]['file_name'].split('/')[1]}.json")
    labelled = [{name for name, _ in boxes[str(int(Path(it["file_name"]).stem))]} for it in rows]
    found = [own & set(named_objects(it["text"])) for own, it in zip(labelled, rows, strict=True)]
    read = [it for it in rows if it["read"]]
    true = [len(_parts(it)) - len(it["faulty"]) for it in read]
    return {
        "Tags a photo": round(sum(it["text"].count(",") + 1 for it in rows) / len(rows)),
        f"Labelled classes named ({len(rows)} photos)": _share(
            list(map(len, found)), list(map(len, labelled))
        ),
        f"First ten true ({len(read)} photos)": _share(true, [len(_parts(it)) for it in read]),
    }


def _faulty_share(rows: Sequence[dict]) -> str:
    return _share([len(it["faulty"]) for it in rows], [len(_parts(it)) for it in rows])


def _share(counts: Sequence[float], totals: Sequence[float]) -> str:
    return results.ranged(ratio_measure(counts, totals), ".0%")


def _parts(row: dict) -> list[str]:
    is_list = row["task"] == Task.TAGS
    return row["text"].split(", ")[:_FIRST_TAGS] if is_list else sentences(row["text"])


def _rows(written: Sequence[Path]) -> list[dict]:
    return [row for file in written for row in json.loads(file.read_bytes())]


def _at_equal_length(rows: Sequence[dict]) -> list[dict]:
    """The base model's answers end with the sentence nearest to the length of Tellwise's."""
    words = {it["file_name"]: len(it["text"].split()) for it in rows if it["writer"] != _BASE}

    def cut(row: dict) -> dict:
        whole = [it for it in sentences(row["text"]) if it.endswith((*".!?:", '"'))]
        starts = accumulate(whole or [row["text"]], "{} {}".format)
        wanted = words[row["file_name"]]
        return row | {"text": min(starts, key=lambda it: abs(len(it.split()) - wanted))}

    return [cut(it) if it["writer"] == _BASE else it for it in rows if it["file_name"] in words]


def _stored() -> list[dict]:
    content = gzip.decompress(READINGS.read_bytes()) if READINGS.exists() else b""
    return list(map(json.loads, content.splitlines()))


def _named(rows: Sequence[dict]) -> dict[str, dict]:
    """Such as 07B: the picture's number, and a letter that does not tell the writer."""
    by_picture = defaultdict(list)
    for row in rows:
        if row["read"]:
            by_picture[row["file_name"]].append(row)
    return {
        f"{number:02}{letter}": row
        for number, (picture, own) in enumerate(by_picture.items())
        for letter, row in zip(
            ascii_uppercase, random.Random(picture).sample(own, len(own)), strict=False
        )
    }


if __name__ == "__main__":
    app()

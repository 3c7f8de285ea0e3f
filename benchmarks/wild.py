"""Alt text for screenshots, charts, diagrams, documents, art, products and places.

Usage:
  python -m benchmarks.wild write DATA NAME.json [--split test] [--only-read] [--model base]
  python -m benchmarks.wild shuffle DATA FOLDER NAME.json OTHER.json ...
  python -m benchmarks.wild collect DATA FOLDER NAME.json OTHER.json ...
  python -m benchmarks.wild report DATA
  python -m benchmarks.wild time DATA

DATA holds wild/ and coco/. To have an older version write, put its src/ on PYTHONPATH. Give the
judge FOLDER and nothing else: it holds the instructions, and no hint of which version wrote what.
"""

import gzip
import html
import json
import random
import re
import resource
import statistics
import time
import warnings
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import typer
from PIL import Image, ImageDraw, ImageFont, ImageOps

from benchmarks.results import ROOT, store
from tellwise import Captioner
from tellwise.language.tagging import Part, tag

Picture = dict[str, Any]

INSTRUCTIONS = """\
texts.txt lists alt texts for the numbered pictures of each sheet, with the page around them. In
verdicts.txt write a line for each picture: its number, then a verdict for each text, in order.

u  usable as it is: true, well formed, and it says what the picture is and is about
e  nothing in it is false, but it needs an edit: vague, garbled, misspelt, or beside the point
f  false: it names a thing, a title, a kind of picture or a finding that is not there

Add q if a quotation or a number is not in the picture, and m if it names an artwork's medium.
"""
READING = ROOT / "benchmarks" / "readings" / "wild.jsonl.gz"

_GRAPHIC = ("screenshot", "chart", "diagram", "text")
_READ = {"graphics": 80, "others": 60}
_KINDS = {"text": "document", "nature": "photo", "place": "photo", "product": "photo"}
_COLUMNS, _ROWS, _CELL = 4, 2, (480, 560)
_TIMED = 8

app = typer.Typer(help=__doc__)


def pictures(data: Path, split: str) -> list[Picture]:
    folder = data / "wild" / split
    lines = (folder / "metadata.jsonl").read_text("utf-8").splitlines()
    return [it | {"path": folder / it["file_name"]} for it in map(json.loads, lines)]


def context_of(picture: Picture) -> str:
    """As `tellwise alt` would give it: the heading, the figure's caption and the paragraph."""
    if not picture.get("context"):
        return ""
    *heading, paragraph = picture["context"].split("\n\n", 1)
    parts = [*(heading or [picture.get("title", "")]), picture.get("caption", ""), paragraph[:400]]
    return "\n".join(" ".join(html.unescape(it).split()) for it in parts if it.strip())


def to_read(every: Sequence[Picture]) -> list[Picture]:
    """The same random sample each time."""
    return [
        picture
        for group, count in _READ.items()
        for picture in random.Random(0).sample([it for it in every if _group(it) == group], count)
    ]


@app.command()
def write(
    data: Path, out: Path, split: str = "test", only_read: bool = False, model: str | None = None
) -> None:
    """As `tellwise alt` asks. It goes on where an earlier run stopped."""
    from tellwise.pages import review

    warnings.simplefilter("ignore")
    every, captioner = pictures(data, split), Captioner(model, device="cpu")
    wanted = [*to_read(every), *filter(_has_reference, every)] if only_read else every
    rows = json.loads(out.read_bytes()) if out.exists() else {}
    is_current = hasattr(review, "reasons_to_review")
    for picture in (it for it in wanted if it["file_name"] not in rows):
        context = {"context": context_of(picture)} if is_current else {}
        result = captioner.caption(picture["path"], preset="alt-text", **context)
        row = {"text": result.caption}
        if is_current and not model:
            row |= {"kind": result.kind, "flagged": bool(review.reasons_to_review(result))}
        rows[picture["file_name"]] = row
        out.write_text(json.dumps(rows, indent=1), "utf-8")


@app.command()
def shuffle(data: Path, folder: Path, versions: list[Path], split: str = "test") -> None:
    folder.mkdir(parents=True)
    (folder / "INSTRUCTIONS.txt").write_text(INSTRUCTIONS, "utf-8")
    written, lines = _written(versions), []
    read = _finished(pictures(data, split), written)
    for number, picture in enumerate(read):
        lines.append(f"{number} {' / '.join(context_of(picture).splitlines())[:200]}")
        lines += [f"  {text}" for text in _shuffled(picture, written)]
    (folder / "texts.txt").write_text("\n".join(lines) + "\n", "utf-8")
    for first in range(0, len(read), _COLUMNS * _ROWS):
        _sheet(read[first:][: _COLUMNS * _ROWS], first).save(folder / f"{first:03}.jpg", quality=90)


@app.command()
def collect(data: Path, folder: Path, versions: list[Path]) -> None:
    every, written, verdicts = pictures(data, "test"), _written(versions), {}
    lines = (folder / "verdicts.txt").read_text("utf-8").splitlines()
    for picture, line in zip(_finished(every, written), lines, strict=True):
        marks = zip(_shuffled(picture, written), line.split()[1:], strict=True)
        verdicts |= {(picture["file_name"], text): mark for text, mark in marks}
    rows = (
        {"file_name": name, "version": version, **row, "model_labelled": True}
        | {"verdict": verdicts.get((name, row["text"]))}
        for version, own in written.items()
        for name, row in own.items()
        if name in next(iter(written.values()))
    )
    READING.write_bytes(
        gzip.compress("".join(f"{json.dumps(it)}\n" for it in rows).encode(), mtime=0)
    )
    report(data)


@app.command()
def report(data: Path) -> None:
    known = {it["file_name"]: it for it in pictures(data, "test")}
    by_version = defaultdict(list)
    for row in map(json.loads, gzip.decompress(READING.read_bytes()).splitlines()):
        by_version[row["version"]].append(row | {"picture": known[row["file_name"]]})
    figures = {version: _figures(rows) for version, rows in by_version.items()}
    table = [
        {"": name} | {version: own[name] for version, own in figures.items()}
        for name in next(iter(figures.values()))
    ]
    store("wild", table)
    referenced = [it["picture"] for it in next(iter(by_version.values()))]
    referenced = list(filter(_has_reference, referenced))
    headings = [_recall(context_of(it).splitlines()[0], it) for it in referenced]
    print(f"The context's heading alone has {statistics.mean(headings):.0%} of people's words.")


@app.command("time")
def timed(data: Path) -> None:
    """Medians of pictures captioned one at a time, in turns, by one warm process."""
    from tellwise.vision.ocr import default_text_reader

    warnings.simplefilter("ignore")
    every, captioner, reader = (
        pictures(data, "test"),
        Captioner(device="cpu"),
        default_text_reader(),
    )
    graphics = [it for it in to_read(every) if _group(it) == "graphics"][: _TIMED + 1]
    photos = (it for it in sorted(data.glob("coco/test/*")) if not reader.sees_text(_open(it)))
    seconds = defaultdict(list)
    for graphic, photo in zip(graphics, photos, strict=False):
        seconds["photo"].append(_seconds(captioner.caption, photo, preset="alt-text"))
        seconds["glance"].append(_seconds(reader.sees_text, _open(photo)))
        style = {"preset": "alt-text", "context": context_of(graphic)}
        seconds["text"].append(_seconds(captioner.caption, graphic["path"], **style))
    photo, glance, text = (statistics.median(it[1:]) for it in seconds.values())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    figures = {
        "A photo without text": f"{photo:.2f} s",
        "What looking for text adds to it": f"{glance / (photo - glance):.0%}",
        "A screenshot, chart or document": f"{text:.2f} s, {text / photo:.1f} times the photo",
        "Peak memory": f"{peak:.1f} GB",
    }
    store("wild-time", [{"": name, "Measured": it} for name, it in figures.items()], timed=True)


def _figures(rows: Sequence[dict]) -> dict[str, str]:
    read = [it for it in rows if it["verdict"]]
    graphics, others = ([it for it in read if _group(it["picture"]) == name] for name in _READ)
    false, usable = ([it for it in graphics if mark in it["verdict"]] for mark in "fu")
    art = [it for it in others if it["picture"]["kind"] == "art"]
    recalls = [_recall(it["text"], it["picture"]) for it in rows if _has_reference(it["picture"])]
    return {
        "Screenshots, charts, diagrams and documents: usable as they are": _of(usable, graphics),
        "… false": _of(false, graphics),
        "… false ones flagged for review": _share(
            [it["flagged"] for it in false if "flagged" in it]
        ),
        "… usable ones flagged": _share([it["flagged"] for it in usable if "flagged" in it]),
        "Art, products, nature and places: true": _share(
            ["f" not in it["verdict"] for it in others]
        ),
        "… art whose medium is named": _share(["m" in it["verdict"] for it in art]),
        "Texts with a quotation or number that is not there": _share(
            ["q" in it["verdict"] for it in read]
        ),
        "The right `kind`": _share([_is_right(it) for it in rows if "kind" in it]),
        "Content words of people's alt text, for pictures with a context": (
            f"{statistics.mean(recalls):.0%} (of {len(recalls)})" if recalls else ""
        ),
    }


def _of(some: Sequence[dict], every: Sequence[dict]) -> str:
    return _share([it in some for it in every])


def _share(truths: Sequence[bool]) -> str:
    return f"{sum(truths) / len(truths):.0%} ({sum(truths)} of {len(truths)})" if truths else ""


def _is_right(row: dict) -> bool:
    """The dataset files logos under art."""
    wanted = _KINDS.get(row["picture"]["kind"], row["picture"]["kind"])
    return row["kind"] == wanted or (wanted, row["kind"]) == ("art", "logo")


def _recall(text: str, picture: Picture) -> float:
    wanted, said = (
        {it.lemma.lower() for it in tag(each) if it.part is not Part.FUNCTION}
        for each in (re.sub(r"\s+", " ", picture["text"]), text)
    )
    return len(wanted & said) / max(len(wanted), 1)


def _group(picture: Picture) -> str:
    return "graphics" if picture["kind"] in _GRAPHIC else "others"


def _has_reference(picture: Picture) -> bool:
    return bool(picture.get("text") and picture.get("context"))


def _written(versions: Sequence[Path]) -> dict[str, dict[str, dict]]:
    return {file.stem: json.loads(file.read_bytes()) for file in versions}


def _finished(every: Sequence[Picture], written: dict[str, dict[str, dict]]) -> list[Picture]:
    """Those of the sample that the first version wrote about, so that a run may be cut short."""
    return [it for it in to_read(every) if it["file_name"] in next(iter(written.values()))]


def _shuffled(picture: Picture, written: dict[str, dict[str, dict]]) -> list[str]:
    name = picture["file_name"]
    texts = sorted({own[name]["text"] for own in written.values() if name in own})
    return random.Random(name).sample(texts, len(texts))


def _sheet(some: Sequence[Picture], first: int) -> Image.Image:
    width, height = _CELL
    sheet = Image.new("RGB", (_COLUMNS * width, _ROWS * height), "grey")
    for at, picture in enumerate(some):
        x, y = at % _COLUMNS * width, at // _COLUMNS * height
        sheet.paste(ImageOps.contain(_open(picture["path"]), (width - 8, height - 28)), (x, y + 24))
        ImageDraw.Draw(sheet).text((x, y), str(first + at), "yellow", ImageFont.load_default(20))
    return sheet


def _open(path: Path) -> Image.Image:
    return Image.open(path).convert("RGB")


def _seconds(call: Any, *arguments: Any, **keywords: Any) -> float:
    started = time.perf_counter()
    call(*arguments, **keywords)
    return time.perf_counter() - started


if __name__ == "__main__":
    app()

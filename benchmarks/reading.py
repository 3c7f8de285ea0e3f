"""A blind reading: several versions' captions, shuffled beside their photos, for a model to judge.

Usage:
  python -m benchmarks.reading write PHOTOS NAME.json [--limit 50] [--effort quick] [--only ladders]
  python -m benchmarks.reading shuffle FOLDER NAME.json OTHER.json ...
  python -m benchmarks.reading collect FOLDER VERDICTS.jsonl.gz NAME.json OTHER.json ...
  python -m benchmarks.reading report VERDICTS.jsonl.gz [--store TABLE]

To have an older version write, put its src/ on PYTHONPATH. Give the judge FOLDER and nothing else:
it holds the instructions, and no hint of which version wrote what.
"""

import gzip
import json
import random
import re
import warnings
from collections import defaultdict
from pathlib import Path
from statistics import mean

import typer
from PIL import Image, ImageDraw, ImageFont

from benchmarks import results
from tellwise import Captioner
from tellwise.captioner import Seen
from tellwise.evaluation.run import scenes
from tellwise.metrics import ratio_measure

INSTRUCTIONS = """\
Each file NN.txt lists captions of the photo in NN.jpg, one a line. Look closely, then copy its
lines to NN.marked.txt exactly, with these marks and no other change:

- [Square brackets] round the fewest words that are false of the photo: the noun of a thing that is
  absent or misnamed; a wrong colour, material, number or adjective; a wrong verb or preposition.
  A colour or a name is true if an ordinary person who saw the photo might use it.
- {Braces} round words that you cannot verify either way.
- " !" at the end of a line that reads unnaturally: broken grammar, a needless repetition, or
  wording that no fluent writer would choose. Some captions were asked to use only general nouns
  ("an animal", "food"); vagueness alone is no fault.

Be strict, and judge each line by itself.
"""
_SIDE = 768

app = typer.Typer(help=__doc__)


@app.command()
def write(
    photos: Path,
    out: Path,
    limit: int = 50,
    effort: str | None = None,
    only: str = "ladders,descriptions",
    model: str | None = None,
) -> None:
    """Five levels at 10-14 words, and a description, of photos spread evenly over the folder."""
    warnings.simplefilter("ignore")
    every = sorted(photos.iterdir())
    paths = every[:: len(every) // limit][:limit]
    captioner, rows = Captioner(model, device="cpu"), []
    style = {"effort": effort} if effort else {}
    waiting = scenes(captioner._models, paths, "Writing", patches="descriptions" in only)
    seen = list(map(Seen, waiting))
    written = {
        f"level {level}": captioner.caption(seen, words=(10, 14), imageability=level, **style)
        for level in range(1, 6)
        if "ladders" in only
    }
    if "descriptions" in only:
        written["description"] = [captioner.describe(each, **style) for each in seen]
    for task, own in written.items():
        for path, result in zip(paths, own, strict=True):
            doubts = [each.text for each in getattr(result, "doubts", ())]
            row = {"photo": str(path), "task": task, "text": result.caption}
            rows.append(row | {"met": result.met, "doubts": doubts})
    out.write_text(json.dumps(rows, indent=1), "utf-8")


@app.command()
def shuffle(folder: Path, versions: list[Path]) -> None:
    folder.mkdir(parents=True)
    (folder / "INSTRUCTIONS.txt").write_text(INSTRUCTIONS, "utf-8")
    for number, (photo, rows) in enumerate(_by_photo(versions).items()):
        texts = sorted({row["text"] for row in rows})
        random.Random(number).shuffle(texts)
        (folder / f"{number:02}.txt").write_text("\n".join(texts) + "\n", "utf-8")
        picture = Image.open(photo).convert("RGB")
        size = [round(side * _SIDE / max(picture.size)) for side in picture.size]
        picture = picture.resize(size, Image.Resampling.LANCZOS)
        ImageDraw.Draw(picture).text((4, 2), f"{number:02}", "red", ImageFont.load_default(18))
        picture.save(folder / f"{number:02}.jpg", quality=92)


@app.command()
def collect(folder: Path, out: Path, versions: list[Path]) -> None:
    lines = []
    for number, (photo, rows) in enumerate(_by_photo(versions).items()):
        marked = (folder / f"{number:02}.marked.txt").read_text("utf-8").splitlines()
        by_text = {re.sub(r"[\[\]{}]| !$", "", line): line for line in map(str.strip, marked)}
        for row in rows:
            line = by_text[row.pop("text")]
            row |= {"marked": line.removesuffix(" !"), "unnatural": line.endswith(" !")}
            del row["photo"]
            name = "/".join(Path(photo).parts[-3:])
            lines.append(json.dumps({"file_name": name, **row, "model_labelled": True}) + "\n")
    out.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
    report(out)


@app.command()
def report(verdicts: Path, store: str | None = None) -> None:
    groups = defaultdict(list)
    for row in map(json.loads, gzip.decompress(verdicts.read_bytes()).splitlines()):
        groups["Captions" if _level(row) else "Descriptions", row["version"]].append(row)
    rows = [
        {"": f"{len(own)} {task.lower()}", "Written by": version, **_figures(own)}
        for (task, version), own in sorted(groups.items())
    ]
    if store:
        results.store(store, rows)
    else:
        print(*rows, sep="\n")


def _level(row: dict) -> str:
    return row["task"].partition("level ")[2]


def _is_faulty(row: dict) -> bool:
    return "[" in row["marked"] or row["unnatural"]


def _figures(rows: list[dict]) -> dict[str, str]:
    by_photo, by_level = defaultdict(list), defaultdict(list)
    for row in rows:
        by_photo[row["file_name"]].append(_is_faulty(row))
        by_level[_level(row)].append(_is_faulty(row))
    faulty = ratio_measure([*map(sum, by_photo.values())], [*map(len, by_photo.values())])
    levels = (f"{mean(own):.0%}" for level, own in sorted(by_level.items()) if level)
    return {
        "Faulty": results.ranged(faulty, ".0%"),
        "False": f"{mean('[' in it['marked'] for it in rows):.0%}",
        "Unnatural": f"{mean(it['unnatural'] for it in rows):.0%}",
        "Faulty, by level": ", ".join(levels),
        "Warned of": f"{mean(bool(it['doubts']) for it in rows):.0%}",
        "Limits met": f"{mean(it['met'] for it in rows):.0%}",
    }


def _by_photo(versions: list[Path]) -> dict[str, list[dict]]:
    found = defaultdict(list)
    for file in versions:
        for row in json.loads(file.read_bytes()):
            found[row["photo"]].append(row | {"version": file.stem})
    return dict(sorted(found.items()))


if __name__ == "__main__":
    app()

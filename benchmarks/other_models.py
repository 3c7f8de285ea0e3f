"""The same weights under a plain prompt and under Tellwise, for an hf: or a server's model.

Usage: python -m benchmarks.other_models write COCO_FOLDER MODEL FILE.jsonl [--limit 100]
       python -m benchmarks.other_models table COCO_FOLDER

Each photo is asked for one of four length bands and one of five levels. `write` adds to FILE what
it lacks, and `table` scores the files in benchmarks/outputs/other_models.
"""

import argparse
import json
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

from benchmarks import results
from tellwise.choosing import Chooser, Wish
from tellwise.claims.checking import prepare, verdicts
from tellwise.datasets import Photo, read_captions
from tellwise.language.lexicon import Lexicon
from tellwise.language.score import score_text
from tellwise.models.engine.side_by_side import side_by_side
from tellwise.models.instructions import fitted, level_in_words
from tellwise.request import BANDS, LEVELS, Effort, Request
from tellwise.scene import Models, Scene

OUTPUTS = results.ROOT / "benchmarks" / "outputs" / "other_models"
SYSTEMS = {"plain": "plain prompt", "quick": "Tellwise, `quick`", "normal": "Tellwise"}
_MOST_TOKENS = 80

Writer = Callable[[Sequence[Scene], Sequence[Request]], list[str]]


def plain_prompt(request: Request) -> str:
    """What a user would type, with the very words that Tellwise has for the level."""
    low, high = request.words
    rule = level_in_words(request.level, example=False)
    return f"Describe this image in one sentence of {low} to {high} words. {rule}"


def plain_transformers(models: Models) -> Writer:
    """Greedy `generate`, on as many photos at once as Tellwise takes."""
    network, processor = models.writer.network, models.writer.processor
    processor.tokenizer.padding_side = "left"

    def write(scenes: Sequence[Scene], requests: Sequence[Request]) -> list[str]:
        parts = ([{"type": "image"}, {"type": "text", "text": plain_prompt(it)}] for it in requests)
        turns = [[{"role": "user", "content": content}] for content in parts]
        inputs = processor(
            text=processor.apply_chat_template(turns, add_generation_prompt=True),
            images=[[fitted(scene.picture)] for scene in scenes],
            padding=True,
            return_tensors="pt",
        ).to(device=network.device, dtype=network.dtype)
        tokens = network.generate(**inputs, max_new_tokens=_MOST_TOKENS, do_sample=False)
        replies = tokens[:, inputs["input_ids"].shape[1] :]
        return [it.strip() for it in processor.batch_decode(replies, skip_special_tokens=True)]

    return write


def plain_server(models: Models) -> Writer:
    def reply(scene: Scene, request: Request) -> str:
        content = [scene.encoded.part, {"type": "text", "text": plain_prompt(request)}]
        turns = [{"role": "user", "content": content}]
        return models.writer.client.chat(turns, temperature=0, max_tokens=_MOST_TOKENS).text.strip()

    return lambda scenes, requests: side_by_side(
        lambda it: reply(*it), list(zip(scenes, requests, strict=True)), models.batch_size
    )


def tellwise(scenes: Sequence[Scene], requests: Sequence[Request]) -> list[str]:
    return list(map(str, Chooser(Lexicon())(list(map(Wish, scenes, requests)))))


def write(options: argparse.Namespace, photos: Sequence[Photo]) -> None:
    models, lines = Models(options.model, options.device), _records(options.file)
    plain = (plain_transformers if options.model.startswith("hf:") else plain_server)(models)
    for system in options.systems.split(","):
        done = {each["photo"] for each in lines if each["system"] == system}
        effort = Effort.QUICK if system == "quick" else Effort.NORMAL
        places = range(options.start, min(options.limit, len(photos)))
        left = [at for at in places if photos[at].id not in done]
        for first in range(0, len(left), models.batch_size):
            some = left[first : first + models.batch_size]
            scenes = [Scene(models, photos[at].path) for at in some]
            asked = [Request(BANDS[at % 4], level=LEVELS[at % 5], effort=effort) for at in some]
            started = time.perf_counter()
            texts = (plain if system == "plain" else tellwise)(scenes, asked)
            seconds = (time.perf_counter() - started) / len(some)
            prepare(zip(scenes, texts, strict=True))
            with options.file.open("a", encoding="utf-8") as file:
                for at, scene, request, text in zip(some, scenes, asked, texts, strict=True):
                    claims = [each.supported for each in verdicts(scene, text)]
                    record = {"photo": photos[at].id, "system": system, "text": text}
                    record |= {"words": request.words, "level": request.level}
                    record |= {"claims": len(claims), "doubted": claims.count(False)}
                    print(json.dumps(record | {"seconds": round(seconds, 3)}), file=file)


def table(photos: Sequence[Photo]) -> None:
    from tellwise.metrics import overlap_scores

    references, rows = {it.id: [each.text for each in it.captions] for it in photos}, []
    for file in sorted(OUTPUTS.glob("*.jsonl")):
        by_system = defaultdict(dict)
        for record in _records(file):
            by_system[record["system"]][record["photo"]] = record
        shared = sorted(set.intersection(*map(set, by_system.values())))
        plain_seconds = fmean(by_system["plain"][photo]["seconds"] for photo in shared)
        for system in filter(by_system.get, SYSTEMS):
            own = [by_system[system][photo] for photo in shared]
            scored = [(it, score_text(it["text"], Lexicon())) for it in own]
            inside = fmean(it["words"][0] <= got.words <= it["words"][1] for it, got in scored)
            overlap = overlap_scores(
                [it["text"] for it in own], [references[it] for it in shared], meteor=False
            )
            doubted, claims = (sum(it[name] for it in own) for name in ("doubted", "claims"))
            rows.append(
                {
                    "Model": file.stem.replace("_", " "),
                    "Photos": len(shared),
                    "Under": SYSTEMS[system],
                    "In length": f"{inside:.0%}",
                    "Level hit": f"{fmean(it['level'] == got.level for it, got in scored):.0%}",
                    "Doubted claims": f"{doubted / claims:.0%} of {claims}",
                    "CIDEr-D": f"{overlap['cider_d'].value:.2f}",
                    "Time": f"{fmean(it['seconds'] for it in own) / plain_seconds:.1f}",
                }
            )
    results.store("other-models", rows)


def _records(file: Path) -> list[dict]:
    return list(map(json.loads, file.read_text("utf-8").splitlines())) if file.exists() else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["write", "table"])
    parser.add_argument("coco", type=Path)
    parser.add_argument("model", nargs="?")
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--systems", default=",".join(SYSTEMS))
    parser.add_argument("--start", type=int, default=0)
    parser.add_argument("--limit", type=int, default=100)
    options = parser.parse_args()
    coco, split = options.coco, options.split
    photos = read_captions(coco / f"captions_{split}.json", coco / split)
    write(options, photos) if options.step == "write" else table(photos)


if __name__ == "__main__":
    main()

"""The same weights under a plain prompt and under Tellwise, for an hf: or a server's model.

Usage: python -m benchmarks.other_models write COCO_FOLDER MODEL LABEL [--limit 100] [--one-tile]
       python -m benchmarks.other_models time COCO_FOLDER MODEL LABEL [--limit 100] [--one-tile]

MODEL may also be the path of llama-server, which is then started on the base model's weights.
Each photo is asked for one of four length bands and one of five levels. `write` adds the captions
that benchmarks/outputs/other_models/LABEL.jsonl lacks, and `time` needs a quiet machine. Both then
store the table of all the labels.
"""

import argparse
import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

from PIL import ImageOps

from benchmarks import results
from tellwise.choosing import Chooser, Wish
from tellwise.claims.checking import prepare, verdicts
from tellwise.datasets import Photo, read_captions
from tellwise.language.lexicon import Lexicon
from tellwise.language.score import score_text
from tellwise.models.instructions import fitted, level_in_words
from tellwise.models.side_by_side import side_by_side
from tellwise.request import BANDS, LEVELS, Request
from tellwise.scene import Models, Scene

OUTPUTS = results.ROOT / "benchmarks" / "outputs" / "other_models"
SYSTEMS = {"plain": "plain prompt", "normal": "Tellwise"}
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


def writers(options: argparse.Namespace) -> tuple[Models, dict[str, Writer]]:
    name = options.model
    if Path(name).stem == "llama-server":
        from benchmarks.llama_cpp import serve

        port = serve(Path(name), "-c", "4096", "-np", "4", *options.server_flags.split())
        name = f"http://127.0.0.1:{port}/v1#smolvlm"
    models = Models(name, options.device)
    if options.one_tile:  # of SmolVLM's 13 or 17, which take a CPU half a minute
        images = models.writer.processor.image_processor
        images.do_image_splitting, images.size = False, {"longest_edge": 512}
    plain = plain_server if models.spec.is_remote else plain_transformers
    return models, {"plain": plain(models), "normal": tellwise}


def request_at(place: int) -> Request:
    return Request(BANDS[place % len(BANDS)], level=LEVELS[place % len(LEVELS)])


def batches(places: Sequence[int], size: int) -> list[Sequence[int]]:
    return [places[first : first + size] for first in range(0, len(places), size)]


def write(options: argparse.Namespace, photos: Sequence[Photo]) -> None:
    path = OUTPUTS / f"{options.label}.jsonl"
    done, (models, systems) = {each["photo"] for each in _records(path)}, writers(options)
    left = [at for at, photo in enumerate(photos[: options.limit]) if photo.id not in done]
    for some in batches(left, models.batch_size):
        scenes, asked = [Scene(models, photos[at].path) for at in some], list(map(request_at, some))
        records = []
        for system, writer in systems.items():
            texts = writer(scenes, asked)
            prepare(zip(scenes, texts, strict=True))
            for at, scene, request, text in zip(some, scenes, asked, texts, strict=True):
                claims = [each.supported for each in verdicts(scene, text)]
                record = {"photo": photos[at].id, "system": system, "text": text}
                record |= {"words": request.words, "level": request.level}
                records.append(record | {"claims": len(claims), "doubted": claims.count(False)})
        with path.open("a", encoding="utf-8") as file:
            file.writelines(f"{json.dumps(each)}\n" for each in records)


def time_them(options: argparse.Namespace, photos: Sequence[Photo]) -> None:
    models, systems = writers(options)
    score_text("The tagger and the word lists load here.", Lexicon())
    seconds, places = dict.fromkeys(systems, 0.0), range(min(options.limit, len(photos)))
    for some in batches(places, models.batch_size):
        for system, writer in systems.items():
            scenes = [Scene(models, photos[at].path) for at in some]
            if system == "plain":  # so that a server's cache of pictures helps neither
                scenes = [Scene(models, ImageOps.mirror(it.picture)) for it in scenes]
            started = time.perf_counter()
            writer(scenes, list(map(request_at, some)))
            seconds[system] += time.perf_counter() - started
    ratio = f"{seconds['normal'] / seconds['plain']:.1f} ({len(places)} photos)"
    (OUTPUTS / f"{options.label}.time").write_text(f"{ratio}\n")


def table(photos: Sequence[Photo]) -> None:
    from tellwise.metrics import overlap_scores

    references, rows = {it.id: [each.text for each in it.captions] for it in photos}, []
    for file in sorted(OUTPUTS.glob("*.jsonl")):
        timed = file.with_suffix(".time")
        ratio = timed.read_text().strip() if timed.exists() else "not timed"
        for system, under in SYSTEMS.items():
            own = [each for each in _records(file) if each["system"] == system]
            scored = [(it, score_text(it["text"], Lexicon())) for it in own]
            inside = fmean(it["words"][0] <= got.words <= it["words"][1] for it, got in scored)
            overlap = overlap_scores(
                [it["text"] for it in own], [references[it["photo"]] for it in own], meteor=False
            )
            doubted, claims = (sum(it[name] for it in own) for name in ("doubted", "claims"))
            rows.append(
                {
                    "Model": file.stem.replace("_", " "),
                    "Photos": len(own),
                    "Under": under,
                    "In length": f"{inside:.0%}",
                    "Level hit": f"{fmean(it['level'] == got.level for it, got in scored):.0%}",
                    "Doubted claims": f"{doubted} of {claims}",
                    "CIDEr-D": f"{overlap['cider_d'].value:.2f}",
                    "Time": "1" if system == "plain" else ratio,
                }
            )
    results.store("other-models", rows)


def _records(file: Path) -> list[dict]:
    return list(map(json.loads, file.read_text("utf-8").splitlines())) if file.exists() else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["write", "time"])
    parser.add_argument("coco", type=Path)
    parser.add_argument("model")
    parser.add_argument("label")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--limit", type=int, default=100)
    parser.add_argument("--one-tile", action="store_true")
    parser.add_argument("--server-flags", default="")
    options = parser.parse_args()
    photos = read_captions(options.coco / "captions_test.json", options.coco / "test")
    OUTPUTS.mkdir(parents=True, exist_ok=True)
    (write if options.step == "write" else time_them)(options, photos)
    table(photos)


if __name__ == "__main__":
    main()

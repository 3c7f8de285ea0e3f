"""Keeps the base model's answers about photos on disk, so that a long script can be run again."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple
from itertools import islice
from pathlib import Path

import numpy as np

from tellwise.boxes import Box
from tellwise.claims.asking import ask
from tellwise.claims.parsing import statements
from tellwise.claims.questions import Question, questions_for
from tellwise.evaluation.run import scenes
from tellwise.models.side_by_side import side_by_side
from tellwise.scene import Models, Scene
from tellwise.storage import cache_folder, replacing
from tellwise.vision.detection import Detection

_AT_ONCE = 24


def answered(
    texts: Mapping[Path, Sequence[str]], *, detect: bool = False
) -> Iterator[tuple[Path, Scene]]:
    """Each photo, with the answers about all the claims of its texts."""
    models, file = Models(None, "cpu"), cache_folder() / "answers.jsonl"
    known: dict[str, dict] = {}
    for line in file.read_text("utf-8").splitlines() if file.exists() else ():
        photo, rows = json.loads(line)
        known.setdefault(photo, {}).update(
            {Question(text, tuple(words)): np.float32(answer) for text, words, answer in rows}
        )
    waiting = zip(texts, scenes(models, list(texts), "Checking"), strict=True)
    while batch := list(islice(waiting, _AT_ONCE)):
        new = {}
        for path, scene in batch:
            scene.answers |= known.get(str(path), {})
            claims = (it for text in texts[path] for it in statements(text))
            if asked := {it for each in claims for it in questions_for(each)} - {*scene.answers}:
                new[path, scene] = asked
        side_by_side(lambda each: each[1].context, list(new), 2)
        ask((scene, asked) for (_, scene), asked in new.items())
        with file.open("a", encoding="utf-8") as out:
            for (path, scene), asked in new.items():
                rows = [(*it, scene.answers[it].astype(float).round(3).tolist()) for it in asked]
                print(json.dumps([str(path), rows]), file=out)
        for path, scene in batch if detect else ():
            scene.detections = _detections(path, scene)
        yield from batch


def _detections(path: Path, scene: Scene) -> tuple[Detection, ...]:
    file = cache_folder() / "detections" / f"{path.name}.json"
    if not file.exists():
        with replacing(file) as draft:
            draft.write_text(json.dumps(list(map(astuple, scene.detections)), default=float))
    rows = json.loads(file.read_bytes())
    return tuple(Detection(label, score, Box(*box)) for label, score, box in rows)

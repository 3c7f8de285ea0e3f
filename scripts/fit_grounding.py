"""Choose the attention heads that `explain` reads.

Usage: python -m scripts.fit_grounding COCO_FOLDER [--photos 60]

It uses the val split: people's captions and the labelled boxes.
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from benchmarks.grounding_cases import Cases, read_cases
from tellwise.explain import fitted
from tellwise.explain.heat import attention_by_head
from tellwise.models.engine.regions import coverage

_HEADS = 12


def choose_heads(maps: np.ndarray, inside: np.ndarray) -> list[tuple[int, ...]]:
    """Greedily, by how much of their mean's sharpened heat falls in the labelled boxes.

    maps: [words, token, layer, head, cells]; inside: [words, cells].
    """
    flat = maps.reshape(len(maps), -1, maps.shape[-1])
    chosen: list[int] = []
    for _ in range(_HEADS):
        sharp = (flat + flat[:, chosen].sum(1, keepdims=True)) ** 2
        merit = np.sqrt((sharp * inside[:, None]).sum(-1) / sharp.sum(-1)).mean(0)
        merit[chosen] = 0
        chosen.append(int(merit.argmax()))
    return [tuple(map(int, np.unravel_index(head, maps.shape[1:4]))) for head in chosen]


def fit(cases: Cases) -> fitted.Fitted:
    maps, inside = [], []
    for case, scene in cases.with_scenes():
        side = scene.models.engine.base.encoder.tokens_per_side
        for text in case.captions[:3]:
            if named := case.labelled_phrases(text):
                maps += list(attention_by_head(scene, text, [phrase for phrase, _ in named]))
                covered = ([coverage(box, side) for box in boxes] for _, boxes in named)
                inside += [np.max(each, axis=0).ravel() for each in covered]
    stacked = np.stack(maps)
    return fitted.Fitted(
        cases.models.engine.base.name,
        choose_heads(stacked.reshape(*stacked.shape[:4], -1), np.stack(inside)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path)
    parser.add_argument("--photos", type=int, default=60)
    options = parser.parse_args()
    stored = {"version": fitted.VERSION} | asdict(
        fit(read_cases(options.coco, "val", options.photos))
    )
    fitted.FILE.write_text(json.dumps(stored) + "\n", "utf-8")
    print(stored)


if __name__ == "__main__":
    main()

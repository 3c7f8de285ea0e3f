"""Fit the probes for a photo's framing, place, angle, light and focus, on `data/details.jsonl.gz`.

Usage: python -m scripts.train_view DATA_FOLDER [NAMES.txt]

NAMES lists the pictures to use; by default all are. It prints, cross-validated, how often each term
is said, and how often the label then agrees.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.model_selection import KFold

from scripts.assemble_detail_set import Label, labels
from scripts.probes import fit_linear
from tellwise.arrays import Floats
from tellwise.details.view import SHIPPED, TERMS, label_chances, likeliest
from tellwise.scene import Models
from tellwise.vision.kinds import Probe

_INVERSE_PENALTY = 0.01


def traits_of(label: Label) -> dict[str, str]:
    place = next((it for it in label["topics"] if it in ("indoors", "outdoors")), "none")
    return {trait: label.get(trait, "none") for trait in TERMS} | {"place": place}


def fit(means: Floats, known: list[dict[str, str]], model: str) -> Probe:
    weights, biases, rows = [], [], []
    for trait in TERMS:
        weight, bias, names = fit_linear(means, [it[trait] for it in known], _INVERSE_PENALTY)
        weights.append(weight)
        biases.append(bias)
        rows += [f"{trait} {name}" for name in names]
    return Probe(np.concatenate(weights), np.concatenate(biases), tuple(rows), model)


def report(means: Floats, known: list[dict[str, str]]) -> None:
    agrees = {term.tag: [] for terms in TERMS.values() for term in terms}
    for seen, held in KFold(5, shuffle=True, random_state=0).split(means):
        probe = fit(means[seen], [known[at] for at in seen], "")
        for at in held:
            for trait, found in label_chances(probe, means[at]).items():
                if said := likeliest(TERMS[trait], found):
                    term = next(it for it in TERMS[trait] if it.tag == said.tag)
                    agrees[term.tag].append(known[at][trait] in term.labels.split())
    for tag, own in agrees.items():
        print(f"{tag}: said of {len(own)} of {len(known)}, as labelled in {sum(own)}")


def main(data: Path, names: Path | None = None) -> None:
    every, engine = labels("details.jsonl.gz"), Models(None, "auto").engine
    chosen = [every[name] for name in (names.read_text().split() if names else every)]
    photos = [it for it in chosen if it["medium"] in ("photo", "monochrome")]
    paths = [data / it["file_name"] for it in photos]
    encode = engine.cached_encoder(paths)
    means = np.array([encode(path, None).features.tokens.mean(0) for path in paths])
    known = list(map(traits_of, photos))
    report(means, known)
    fit(means, known, engine.base.name).save(SHIPPED)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

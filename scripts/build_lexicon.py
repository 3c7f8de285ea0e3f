"""Estimate the imageability of WordNet's words from the Glasgow Norms, and table both.

Usage: python -m scripts.build_lexicon WORDNET_FOLDER GLASGOW_CSV [OTHER_RATINGS_CSV]

Kernel ridge regression on MiniLM word vectors. Other ratings are only compared, never fitted.
"""

import lzma
import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import KFold, cross_val_predict
from transformers import AutoModel, AutoTokenizer

from tellwise.language.lexicon import ESTIMATES, GLASGOW
from tellwise.language.ratings import read_ratings

_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
# MiniLM's vectors mean little for a word that it has to spell out in more pieces.
_MOST_PIECES = 3


def write_table(values: Mapping[str, float], path: Path) -> None:
    lines = (f"{word}\t{round(value * 1000)}" for word, value in sorted(values.items()))
    path.write_bytes(lzma.compress("\n".join(lines).encode()))


def main(wordnet: Path, glasgow: Path, other: Path | None = None) -> None:
    tokenizer = AutoTokenizer.from_pretrained(_EMBEDDER, revision=_REVISION)
    model = AutoModel.from_pretrained(_EMBEDDER, revision=_REVISION)
    ratings = read_ratings(glasgow)
    senses = (wordnet / "index.sense").read_text("utf-8").splitlines()
    lemmas = {lemma for line in senses if (lemma := line.partition("%")[0]).isalpha()}
    pieces = {word: len(tokenizer.tokenize(word)) for word in lemmas | ratings.keys()}
    words = [word for word, count in pieces.items() if count <= _MOST_PIECES or word in ratings]
    words.sort(key=lambda word: (pieces[word], word))

    @torch.inference_mode()
    def embed(batch: list[str]) -> NDArray[np.float32]:
        inputs = tokenizer(batch, padding=True, return_tensors="pt")
        summed = (model(**inputs).last_hidden_state * inputs.attention_mask[..., None]).sum(1)
        return torch.nn.functional.normalize(summed).numpy()

    vectors = np.concatenate([embed(words[at : at + 256]) for at in range(0, len(words), 256)])
    rated = [index for index, word in enumerate(words) if word in ratings]
    known = np.array([ratings[words[index]] for index in rated], np.float32)
    regression = KernelRidge(alpha=0.3, kernel="rbf", gamma=1.0)
    centred = known - known.mean()
    folds = KFold(5, shuffle=True, random_state=0)
    held_out = cross_val_predict(regression, vectors[rated], centred, cv=folds)
    print(f"{len(words)} words; Glasgow, 5-fold: r = {np.corrcoef(held_out, known)[0, 1]:.3f}")

    regression.fit(vectors[rated], centred)
    values = np.concatenate([regression.predict(part) for part in np.array_split(vectors, 20)])
    estimates = dict(zip(words, (values + known.mean()).clip(0, 1), strict=True))
    write_table(estimates, ESTIMATES)
    write_table(ratings, GLASGOW)
    if other:
        pairs = [
            (estimates[word], value)
            for word, value in read_ratings(other).items()
            if word in estimates and word not in ratings
        ]
        print(f"{len(pairs)} other rated words: r = {np.corrcoef(np.transpose(pairs))[0, 1]:.3f}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

"""How well our scores of captions agree with Flickr8k's experts, beside published figures.

Usage: python -m benchmarks.expert_ratings FLICKR8K_FOLDER

The folder holds ExpertAnnotations.txt, Flickr8k.token.txt and images/. As in the published table
(Sarto et al. 2023), each of a pair's three ratings is a row, and a pair is left out if its caption
is one of the photo's own references.
"""

import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import kendalltau

from benchmarks import results
from tellwise.datasets import Photo, read_captions
from tellwise.images import load_image
from tellwise.metrics import overlap_scores
from tellwise.progress import tracked
from tellwise.vision.match import default_matcher

# Each with its heading, and the published figure.
_SCORES = {
    "bleu_1": ("BLEU-1", "32.3"),
    "bleu_4": ("BLEU-4", "30.8"),
    "rouge_l": ("ROUGE-L", "32.3"),
    "cider_d": ("CIDEr-D", "43.9"),
    "match": ("`match`", "CLIPScore: 51.4; PAC-S: 54.3"),
}


class Pair(NamedTuple):
    photo: Photo
    caption: str
    ratings: list[int]


def rated_pairs(folder: Path) -> list[Pair]:
    photos = read_captions(folder / "Flickr8k.token.txt", folder / "images")
    by_name = {photo.path.name: photo for photo in photos}
    pairs = []
    for line in (folder / "ExpertAnnotations.txt").read_text(encoding="utf-8").splitlines():
        name, caption_id, *ratings = line.split()
        source, number = caption_id.split("#")
        caption = by_name[source].captions[int(number)]
        if caption not in by_name[name].captions:
            pairs.append(Pair(by_name[name], caption.text, [int(rating) for rating in ratings]))
    return pairs


def match_scores(pairs: list[Pair]) -> list[float]:
    matcher = default_matcher()
    by_photo = defaultdict(list)
    for pair in pairs:
        by_photo[pair.photo.path].append(pair.caption)
    scores = {}
    for path, captions in tracked("Matching", list(by_photo.items())):
        logits = matcher.logits(matcher.embed_image(load_image(path)), captions)
        scores[path] = dict(zip(captions, logits.tolist(), strict=True))
    return [scores[pair.photo.path][pair.caption] for pair in pairs]


def main(folder: Path) -> None:
    pairs = rated_pairs(folder)
    ratings = np.array([pair.ratings for pair in pairs])
    references = [[reference.text for reference in pair.photo.captions] for pair in pairs]
    overlaps = overlap_scores([pair.caption for pair in pairs], references, meteor=False)
    here, published = ({f"{len(pairs):,} pairs": name} for name in ("Here", "Published"))
    for name, (heading, figure) in _SCORES.items():
        scores = match_scores(pairs) if name == "match" else overlaps[name].per_photo
        tau = kendalltau(np.repeat(scores, ratings.shape[1]), ratings.ravel(), variant="c")
        here[heading], published[heading] = f"{100 * tau.statistic:.1f}", figure
    results.store("experts", [here, published])


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""The training text: captions and their augmentations, each with its level by Eq. 1."""

import random
from collections import Counter
from collections.abc import Sequence

from tellwise.language.augmentation import variants
from tellwise.language.lexicon import Lexicon
from tellwise.language.paper_score import paper_level, sentence_value
from tellwise.language.tagging import tag
from tellwise.request import LEVELS


def levelled(captions: Sequence[str], total: int) -> list[tuple[str, int]]:
    """One photo's captions, made up to `total` with variants of the levels that it has least."""
    lexicon = Lexicon()
    chosen = [(text, paper_level(sentence_value(tag(text), lexicon))) for text in captions]
    if len(chosen) >= total:
        return chosen
    offered = {text: words for caption in captions for text, words in variants(caption)}
    waiting: dict[int, list[str]] = {level: [] for level in LEVELS}
    for text in random.Random(captions[0]).sample(list(offered), len(offered)):
        waiting[paper_level(sentence_value(offered[text], lexicon))].append(text)
    counts = Counter(level for _, level in chosen)
    while len(chosen) < total and any(waiting.values()):
        level = min((level for level in LEVELS if waiting[level]), key=counts.__getitem__)
        chosen.append((waiting[level].pop(), level))
        counts[level] += 1
    return chosen

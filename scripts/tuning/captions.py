"""Teach a caption adapter people's captions and the model-labelled ladders.

At each noun it also learns the base model's own choices, so that a few thousand everyday photos do
not make it forget rarer names.
"""

import random
import re
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from scripts.tuning import run
from scripts.tuning.labels import Labels, labels_in
from scripts.tuning.network import DEVICE, Network, Row, flat_tokens, image_tokens
from tellwise.datasets import Reference
from tellwise.language.grammar import dangles, has_doubled_word, has_preamble
from tellwise.language.lexicon import Lexicon
from tellwise.language.score import score_text
from tellwise.language.tagging import Part, tag
from tellwise.models.engine.prompt import QUESTION
from tellwise.ranking.consensus import consensus
from tellwise.ranking.phrases import words_of
from tellwise.training.examples import Example, make_example

_UNWANTED = re.compile(r"^(an? (image|picture|photo) of|this|there|here)\b|[()?!]", re.IGNORECASE)
_DRAWS = 4  # of each caption's controls
_TIMES_A_WILD_PICTURE = 2
_WEIGHT_OF_BASE, _SOFTNESS = 0.4, 1.5

# A caption under several controls, and where its nouns begin.
Prepared = tuple[list[Example], list[int]]


def is_tidy(text: str) -> bool:
    return not (
        _UNWANTED.search(text) or dangles(text) or has_doubled_word(text) or has_preamble(text)
    )


def most_agreed(captions: list[str]) -> list[str]:
    """Those that say what the photo's others say come first: they are the truest and plainest."""
    if len(captions) < 2:
        return captions
    return [captions[at] for at in consensus(list(map(words_of, captions))).argsort()[::-1]]


def prepared(labels: Labels) -> list[Prepared]:
    found = []
    people = [Reference(it) for it in labels.people if is_tidy(it) and ";" not in it]
    for each in (*people, *labels.ladder):
        level = score_text(each.text, Lexicon()).level
        if each.level and abs(level - each.level) > 1:
            continue
        chance = random.Random(each.text)
        examples = [make_example(each, chance) for _ in range(_DRAWS)]
        nouns = [it.start for it in tag(examples[0].text) if it.part is Part.NOUN and level > 2]
        found.append((examples, nouns))
    return found


class Course:
    def __init__(self, labels: dict[Path, Labels]) -> None:
        with Pool() as pool:
            made = zip(labels, pool.map(prepared, labels.values(), 32), strict=True)
        self._captions = {path: own for path, own in made if own}
        wild = [path for path in self._captions if "wild" in path.parts]
        self._paths = [*self._captions, *wild * (_TIMES_A_WILD_PICTURE - 1)]
        self._chance, self._waiting = random.Random(0), []

    def loss(self, network: Network, images: dict[Path, torch.Tensor], count: int) -> torch.Tensor:
        if len(self._waiting) < count:
            self._waiting = self._chance.sample(self._paths, len(self._paths))
        paths, self._waiting = self._waiting[:count], self._waiting[count:]
        groups, at_noun = [], []
        for path in paths:
            groups.append([])
            for examples, nouns in self._captions[path]:
                example = self._chance.choice(examples)
                encoded = network.base.tokenizer.encode(
                    f" {example.text}", add_special_tokens=False
                )
                groups[-1].append(Row(encoded.ids, example.controls))
                at_noun += [start in nouns for start, _ in encoded.offsets]
        prefixes = network.prefixes([images[it] for it in paths], [QUESTION] * len(paths))
        read, nouns = network.shifted(groups), torch.as_tensor(np.array(at_noun), device=DEVICE)
        logits = network.logits(network.states(prefixes, read))
        with torch.no_grad():
            plain = [[Row(it.tokens, None) for it in own] for own in read]
            wanted = network.logits(network.states(prefixes, plain)[nouns])
        drift = functional.kl_div(
            (logits[nouns] / _SOFTNESS).log_softmax(1),
            (wanted / _SOFTNESS).softmax(1),
            reduction="sum",
        )
        loss = functional.cross_entropy(logits, flat_tokens(groups))
        return loss + _WEIGHT_OF_BASE * _SOFTNESS * drift / len(logits)


def main() -> None:
    parser = run.parser(__doc__)
    parser.add_argument("--people", type=int, default=5, help="how many of their captions a photo")
    options = parser.parse_args()
    base, labels = run.base_of(options), run.chosen(options, labels_in(options.data))
    for own in labels.values():
        own.people = most_agreed(own.people)[: options.people]
    course = Course(labels)
    images = image_tokens(base, list(labels), options.cache / "images.pt")
    network = Network(base, run.starting_adapter(options, base))
    trainer = run.Trainer(network, options, *((6e-4, 1.5e-3) if options.start else (1.5e-3, 8e-3)))
    for _ in trainer:
        trainer.step(course.loss(network, images, options.batch))
    trainer.save("taught")


if __name__ == "__main__":
    main()

"""The paper's data augmentation: each noun in turn is replaced by its WordNet hypernyms.

It is faithful to the paper, faults included ("A placental is sitting on a window sill"), so the
default adapter does not train on it.
"""

import re
from collections.abc import Iterator
from functools import cache

from tellwise.language import wordnet
from tellwise.language.grammar import capitalised, indefinite_article
from tellwise.language.tagging import Part, Word, tag

_MOST_HYPERNYMS = 5
_LAYERS_TOO_ABSTRACT = 2
_TRAILING_ARTICLE = re.compile(r"\b(an?) $", re.IGNORECASE)


def variants(caption: str) -> Iterator[tuple[str, tuple[Word, ...]]]:
    """More abstract wordings, noun by noun and nearest hypernym first, each with its words.

    Those keep the caption's tags and places: tagging each anew would take 100 times as long.
    """
    words = tag(caption)
    for last, noun in enumerate(words):
        if noun.part is not Part.NOUN:
            continue
        first, lemma, before = last, noun.lemma, words[last - 1]
        if last and before.part is not Part.FUNCTION and wordnet.is_noun(f"{before.lower} {lemma}"):
            first, lemma = last - 1, f"{before.lower} {lemma}"  # a hot dog is no canine
        start = words[first].start
        for hypernym in wordnet.hypernyms(lemma)[:-_LAYERS_TOO_ABSTRACT][:_MOST_HYPERNYMS]:
            name = _plural(hypernym) if noun.tag == "NN2" else hypernym
            opening = _TRAILING_ARTICLE.sub(f"{indefinite_article(name)} ", caption[:start])
            text = opening + name + caption[noun.end :]
            put = (Word(part, start, part, Part.NOUN, noun.tag) for part in hypernym.split())
            yield (
                capitalised(text) if caption[0].isupper() else text,
                (*words[:first], *put, *words[last + 1 :]),
            )


@cache
def _plural(name: str) -> str:
    from lemminflect import getInflection

    *modifiers, head = name.split()
    return " ".join([*modifiers, getInflection(head, "NNS")[0]])

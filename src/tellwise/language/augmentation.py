"""The paper's data augmentation: each noun in turn is replaced by its WordNet hypernyms.

It is faithful to the paper, faults included ("A placental is sitting on a window sill"), so the
default adapter does not train on it.
"""

import re

from tellwise.language import wordnet
from tellwise.language.grammar import capitalised, indefinite_article
from tellwise.language.tagging import Part, Word, tag

_MOST_HYPERNYMS = 5
_LAYERS_TOO_ABSTRACT = 2
_TRAILING_ARTICLE = re.compile(r"\b(an?) $", re.IGNORECASE)


def augment(caption: str) -> list[str]:
    """More abstract wordings of a caption, noun by noun, nearest hypernym first."""
    words = tag(caption)
    variants = []
    for before, word in zip((None, *words), words, strict=False):
        if word.part is not Part.NOUN:
            continue
        start, lemma = word.start, word.lemma
        if (
            before
            and before.part is not Part.FUNCTION
            and wordnet.is_noun(f"{before.lower} {lemma}")
        ):
            start, lemma = before.start, f"{before.lower} {lemma}"  # a hot dog is no canine
        for hypernym in wordnet.hypernyms(lemma)[:-_LAYERS_TOO_ABSTRACT][:_MOST_HYPERNYMS]:
            variants.append(_replace(caption, start, word, hypernym))
    return list(dict.fromkeys(variants))


def _replace(caption: str, start: int, noun: Word, hypernym: str) -> str:
    if noun.tag == "NN2":
        from lemminflect import getInflection

        *modifiers, head = hypernym.split()
        hypernym = " ".join([*modifiers, getInflection(head, "NNS")[0]])
    opening = _TRAILING_ARTICLE.sub(f"{indefinite_article(hypernym)} ", caption[:start])
    text = opening + hypernym + caption[noun.end :]
    return capitalised(text) if caption[0].isupper() else text

"""A region's colour, material and state."""

import numpy as np

from tellwise.arrays import log_softmax
from tellwise.engine.adapter import Role
from tellwise.engine.model import Engine, Job
from tellwise.explain.support import class_of
from tellwise.language import wordnet
from tellwise.language.grammar import indefinite_article
from tellwise.language.noun_phrases import NounPhrase, noun_phrases
from tellwise.language.tagging import tag
from tellwise.language.word_classes import LOOKS

_COPULAS = frozenset({"is", "are", "that", "which", "who"})
_HAVING = frozenset({"wearing", "holding", "being", "dressed", "having", "containing"})
_PLACES = frozenset("left right middle front back top bottom other closest far second".split())
_WORN = frozenset({"clothing", "footwear", "spectacles", "headdress", "helmet"})
_DRESSED = frozenset({"in", "wearing"})
_USUAL_LOOKS = "black white grey brown red orange yellow green blue pink silver wooden".split()
_SURE = 0.5


def attributes_of(engine: Engine, job: Job, phrase: str, label: str) -> tuple[str, ...]:
    """Those in the phrase and, where it says nothing of a thing's looks, the likeliest look."""
    said = attributes_in(phrase, label)
    if label == "person" or LOOKS.intersection(said):
        return said
    look, chance = likeliest_look(engine, job, label)
    return (look, *said) if chance >= _SURE and look not in job.request.avoid else said


def likeliest_look(engine: Engine, job: Job, label: str) -> tuple[str, float]:
    """How the region adapter would begin if it had to: "A red bus", "A white bus"."""
    looks = [look for look in _USUAL_LOOKS if look not in label.split()]
    openings = [f"{indefinite_article(look).title()} {look} {label}" for look in looks]
    totals = np.array([it.sum() for it in engine.likelihood(job, openings, Role.REGION)])
    return looks[totals.argmax()], float(np.exp(log_softmax(totals).max()))


def attributes_in(phrase: str, label: str | None) -> tuple[str, ...]:
    """What a phrase says of its own thing: its looks, a state such as "parked", and its clothes."""
    things = noun_phrases(phrase)
    own = next((it for it in things if label in (class_of(it), it.name)), None)
    if not own:
        return ()
    after = [it for it in tag(phrase) if it.start >= own.span[1] and it.lower not in _COPULAS]
    link = after[0].lower if after else ""
    linked = next((it for it in things if after[1:] and it.span[0] == after[1].start), None)
    attributes = [word for word in own.attributes if word not in _PLACES]
    if not linked and link.endswith(("ing", "ed")) and link not in _HAVING:
        attributes.append(link)
    elif linked and link in _DRESSED and is_worn(linked):
        attributes.append(f"wearing {linked.text}")
    return tuple(attributes)


def is_worn(phrase: NounPhrase) -> bool:
    return not _WORN.isdisjoint({phrase.head.lemma, *wordnet.hypernyms(phrase.head.lemma)})

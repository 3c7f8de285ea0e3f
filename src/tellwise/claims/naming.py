"""Gives an animal the base model's name for it.

The caption adapter learned from COCO's ten animals, so it calls a wolf a dog, and the checks agree.
"""

import math

from tellwise.claims.edits import replaced
from tellwise.language import wordnet
from tellwise.language.lexicon import Lexicon
from tellwise.language.noun_phrases import NounPhrase, noun_phrases
from tellwise.language.score import is_general
from tellwise.models.protocol import Ability, Job
from tellwise.scene import Scene
from tellwise.search.beams import Proposal

_SURE = math.log(0.25)
_LEAST_SPECIFIC_LEVEL = 3


def with_best_name(scene: Scene, job: Job, draft: Proposal, lexicon: Lexicon) -> list[Proposal]:
    """The draft with its first thing renamed; nothing if the base model knows no better."""
    is_plain = not (job.adapter or job.prompt or job.frame.stand_in)
    is_specific = (job.request.level or _LEAST_SPECIFIC_LEVEL) >= _LEAST_SPECIFIC_LEVEL
    things = noun_phrases(draft.sentence)
    if not (is_plain and is_specific and scene.models.can(Ability.ADAPTERS) and things):
        return []
    head = things[0].head
    if not _is_animal(things[0]) or not head.start:
        return []
    before = draft.sentence[: head.start].rstrip()
    name, logprob = scene.models.engine.reader.next_word(job.start, before)
    sentence = replaced(draft.sentence, (head.start, head.end), name)
    renamed = noun_phrases(sentence)
    if logprob < _SURE or not renamed or not _is_better(renamed[0], things[0], name):
        return []
    proposal = job.proposal(sentence, draft.score, lexicon)
    return [proposal] if proposal.checked.shortfall <= draft.checked.shortfall else []


def _is_animal(thing: NounPhrase) -> bool:
    kinds = {thing.head.lemma, *wordnet.hypernyms(thing.head.lemma)}
    # In the table of nouns, a mouse is a computer's.
    return ("animal" in kinds and "person" not in kinds) or thing.head.lemma == "mouse"


def _is_better(new: NounPhrase, old: NounPhrase, name: str) -> bool:
    head = new.head
    is_vaguer = is_general(head.lower, head.lemma) or head.lemma in (
        old.head.lemma,
        *wordnet.hypernyms(old.head.lemma),
    )
    fits = head.text == name and new.is_plural == old.is_plural
    return fits and _is_animal(new) and not is_vaguer

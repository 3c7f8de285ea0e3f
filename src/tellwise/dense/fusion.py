"""One long sentence from an image's regions."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from tellwise.dense.facts import fusion_prompt
from tellwise.dense.regions import BEYOND_DOUBT, fact_of
from tellwise.dense.tracing import named_region
from tellwise.engine.adapter import Role
from tellwise.engine.model import Job
from tellwise.explain.support import SUPPORTED, support
from tellwise.language.lexicon import Lexicon
from tellwise.language.noun_phrases import noun_phrases
from tellwise.metrics import named_objects
from tellwise.request import DENSE_WORDS, USUAL_DENSE_WORDS, Request
from tellwise.results import Caption, Region
from tellwise.scene import Scene
from tellwise.search.attempts import Attempt, plan
from tellwise.search.beams import Proposal
from tellwise.search.frame import Frame
from tellwise.search.limits import check
from tellwise.search.mentions import Mentions, Wanted

_BEAMS = 3
_WORTH_OF_OBJECT = 3.0
_POSSIBLE = 0.6
_WORDS_A_REGION, _WORDS_OF_SETTING = 4, 14
_CHARACTERS_A_WORD = 5.6
_PLAIN_WORDS = (10, 19)
_SENTENCES_CHECKED = 4
_COST_OF_DOUBT = 0.15
_CLAUSE_LINKS = re.compile(r"\b(?:behind|beside|while)\b")  # twice, they mark padding


def dense_request(request: Request) -> Request:
    """With the default length, unless a character limit leaves no room for that."""
    is_cramped = (request.max_chars or 10**6) < USUAL_DENSE_WORDS[0] * _CHARACTERS_A_WORD
    return request if request.words or is_cramped else replace(request, words=USUAL_DENSE_WORDS)


def fuse(scene: Scene, regions: Sequence[Region], request: Request, lexicon: Lexicon) -> Caption:
    engine = scene.models.engine
    objects = [region for region in regions if region.source != "attention"]
    if not objects or (request.max_chars or 10**6) < DENSE_WORDS[0] * _CHARACTERS_A_WORD - 20:
        return _short(scene, request, lexicon)
    facts = [fact_of(region, request) for region in regions]
    prompt = fusion_prompt(engine.reader, scene.context, facts)
    (context,) = engine.reader.continued(scene.context, [prompt])
    natural = _WORDS_OF_SETTING + _WORDS_A_REGION * len(regions)
    job = Job(context, request, _mentions(scene, objects, request), partial(_plan, natural))
    (proposals,) = engine.propose([job], lexicon, Role.FUSION)
    return _truest(scene, proposals, regions).checked.caption


def _short(scene: Scene, request: Request, lexicon: Lexicon) -> Caption:
    """With nothing to fuse, a long sentence could only be padded."""
    job = Job(scene.context, replace(request, words=_PLAIN_WORDS if request.words else None))
    (proposals,) = scene.models.engine.propose([job], lexicon)
    return check(_truest(scene, proposals, ()).sentence, request, job.frame, lexicon).caption


def _mentions(scene: Scene, objects: Sequence[Region], request: Request) -> Mentions:
    # A class that has no region may still be named if the detector is sure of it.
    certain = Counter({it.label for it in scene.detections if it.score >= BEYOND_DOUBT})
    allowance = certain | Counter(region.label for region in objects)
    allowance |= Counter(named_objects(request.subject))
    # "A man and a woman" names one class twice, and "one ... another" needs no second noun.
    if allowance["person"]:
        people = sum(it.label == "person" and it.score >= _POSSIBLE for it in scene.detections)
        allowance["person"] = max(min(people, 3), allowance["person"])
    is_specific = request.level is None or request.level >= 3
    labels = dict.fromkeys(region.label for region in objects if is_specific)
    return Mentions(tuple(Wanted.of(label, _WORTH_OF_OBJECT) for label in labels), allowance)


def _plan(natural: int, request: Request, frame: Frame) -> list[Attempt]:
    """Within the limits, aim at the length that this many regions take."""
    first, wider, *last_resorts = plan(request, frame)
    low, high = first.aim or (DENSE_WORDS[0], first.rules.most_words)
    if request.max_chars:
        high = max(min(high, int(first.rules.most_characters / _CHARACTERS_A_WORD)), low)
    shortest = min(max(natural - 4, low), max(high - 6, low))
    aim = (shortest, min(shortest + 10, high))
    return [
        replace(first, width=_BEAMS, aim=aim, guidance=0.0, enough=2),
        replace(wider, width=2 * _BEAMS, aim=(low, min(low + 6, high))),
        *last_resorts,
    ]


def _truest(scene: Scene, proposals: Sequence[Proposal], regions: Sequence[Region]) -> Proposal:
    """Of the best sentences, the one that names the least that is doubtful or said already."""
    least = proposals[0].checked.shortfall
    best = [each for each in proposals if each.checked.shortfall == least][:_SENTENCES_CHECKED]
    if len(best) == 1:
        return best[0]
    things = [noun_phrases(each.sentence) for each in best]
    unknown = {it.name: it for own in things for it in own if named_region(it, regions) is None}
    figures = dict(zip(unknown, support(scene, list(unknown.values())), strict=True))

    def merit(at: int) -> float:
        names = [it.name for it in things[at]]
        doubts = sum(figures.get(name, 1) < SUPPORTED for name in names)
        said = names + _CLAUSE_LINKS.findall(best[at].sentence)
        return best[at].score - _COST_OF_DOUBT * (doubts + len(said) - len(set(said)))

    return best[max(range(len(best)), key=merit)]

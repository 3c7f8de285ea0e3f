"""The fusion adapter's sentence about an image's regions, of any length that is asked."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from tellwise.claims.rewriting import truest
from tellwise.dense.facts import fusion_prompt
from tellwise.dense.regions import fact_of
from tellwise.language.lexicon import Lexicon
from tellwise.metrics import named_objects
from tellwise.metrics.object_names import OTHER_NAMES
from tellwise.models.engine.adapter import Role
from tellwise.models.protocol import Job
from tellwise.request import DENSE_WORDS, USUAL_DENSE_WORDS, Request
from tellwise.results import Region
from tellwise.scene import Scene
from tellwise.search.attempts import Attempt, plan
from tellwise.search.beams import Proposal
from tellwise.search.frame import Frame
from tellwise.search.mentions import Mentions, Wanted

_BEAMS = 3
_WORTH_OF_OBJECT = 3.0
_POSSIBLE = 0.6
_WORDS_A_REGION, _WORDS_OF_SETTING = 4, 14
_CHARACTERS_A_WORD = 5.6


def fuse(scene: Scene, regions: Sequence[Region], request: Request, lexicon: Lexicon) -> Proposal:
    """The adapter writes to a length, so its sentence is checked and mended as a caption is."""
    engine = scene.models.engine
    objects = [region for region in regions if region.source != "attention"]
    facts = [fact_of(region, request) for region in regions]
    prompt = fusion_prompt(engine.reader, scene.context, facts)
    (context,) = engine.reader.continued(scene.context, [prompt])
    natural = _WORDS_OF_SETTING + _WORDS_A_REGION * len(regions)
    mentions = _mentions(scene, objects, request)
    job = Job(context, request, mentions, partial(_plan, natural), adapter=Role.FUSION)
    found = engine.propose([job], lexicon)
    return truest([(scene, job)], found, lexicon, detector=True)[0]


def _mentions(scene: Scene, objects: Sequence[Region], request: Request) -> Mentions:
    # Any class may be named once, or the model would dodge into "an animal"; the checks judge it.
    allowance = Counter(OTHER_NAMES.keys()) | Counter(region.label for region in objects)
    allowance |= Counter(named_objects(request.subject))
    # "A man and a woman" names one class twice, and "one ... another" needs no second noun.
    people = sum(it.label == "person" and it.score >= _POSSIBLE for it in scene.detections)
    allowance["person"] = max(min(people, 3), allowance["person"])
    is_specific = request.level is None or request.level >= 3
    labels = dict.fromkeys(region.label for region in objects if is_specific)
    return Mentions(tuple(Wanted.of(label, _WORTH_OF_OBJECT) for label in labels), allowance)


def _plan(natural: int, request: Request, frame: Frame) -> list[Attempt]:
    """Within the limits, aim at the length that this many regions take."""
    is_cramped = (request.max_chars or math.inf) < USUAL_DENSE_WORDS[0] * _CHARACTERS_A_WORD
    words = request.words or (None if is_cramped else USUAL_DENSE_WORDS)
    first, wider, *last_resorts = plan(replace(request, words=words), frame)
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

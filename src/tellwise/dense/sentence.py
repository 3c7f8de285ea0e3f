"""A description's sentence: a checked caption, and then what else is surely in the image."""

from collections.abc import Sequence
from dataclasses import replace

from tellwise.claims.rewriting import Draft, truest
from tellwise.dense.additions import additions
from tellwise.dense.composing import composed
from tellwise.dense.fusion import fuse
from tellwise.dense.regions import BEYOND_DOUBT, objects_in
from tellwise.language.lexicon import Lexicon
from tellwise.models.engine.adapter import Role
from tellwise.models.protocol import Ability
from tellwise.request import MOST_WORDS, Request
from tellwise.results import Caption, Region
from tellwise.scene import Scene
from tellwise.search.attempts import Attempt, plan
from tellwise.search.beams import Proposal
from tellwise.search.frame import Frame
from tellwise.search.mentions import Mentions, Wanted

# Asked for no level, the opening has one visual detail, which it may lose to the checks.
_USUAL_LEVEL = 4
# A thing reads better in the opening than added to it, but must not be wedged in.
_WORTH_OF_OBJECT, _MOST_WANTED = 1.5, 3
_SLACK = 4


def opening_of(
    scene: Scene, request: Request, lexicon: Lexicon, words: tuple[int, int] | None = None
) -> Proposal:
    is_specific = request.level is None or request.level >= 3
    labels = dict.fromkeys(it.label for it in objects_in(scene, BEYOND_DOUBT) if is_specific)
    wanted = tuple(Wanted.of(label, _WORTH_OF_OBJECT) for label in list(labels)[:_MOST_WANTED])
    job = scene.job(replace(request, words=words), mentions=Mentions(wanted), planner=_plan)
    found = scene.models.writer.propose([job], lexicon)
    return truest([(scene, job)], found, lexicon, detector=True)[0]


def sentence_of(
    scene: Scene, opening: Proposal, regions: Sequence[Region], request: Request, lexicon: Lexicon
) -> Caption:
    """Only a limit that the facts cannot meet has a model write more than they say."""
    has_objects = any(region.source != "attention" for region in regions)
    if has_objects and scene.models.engine.has_own(Role.FUSION):
        return fuse(scene, regions, request, lexicon).checked.caption
    draft = Draft(scene, scene.job(request), lexicon, detector=True)

    def following(opening: Proposal) -> Proposal:
        return composed(draft, opening, additions(scene, opening.sentence, regions, request))

    found = [following(opening)]
    lacking = (request.words or (0, 0))[0] - found[0].checked.caption.words
    if (
        has_objects
        and lacking > 0
        and (needed := opening.checked.caption.words + lacking) <= MOST_WORDS
    ):
        low = min(needed + _SLACK // 2, MOST_WORDS)  # it may name some of the additions itself
        found.append(
            following(opening_of(scene, request, lexicon, (low, min(low + _SLACK, MOST_WORDS))))
        )
    if has_objects and request.words and all(each.checked.shortfall for each in found):
        found.append(
            fuse(scene, regions, request, lexicon)
            if scene.models.can(Ability.ADAPTERS)
            else opening_of(scene, request, lexicon, request.words)
        )
    return min(found, key=lambda each: each.checked.shortfall).checked.caption


def _plan(request: Request, frame: Frame) -> list[Attempt]:
    if request.level:
        return plan(request, frame)
    return [
        replace(it, level=_USUAL_LEVEL) for it in plan(replace(request, level=_USUAL_LEVEL), frame)
    ]

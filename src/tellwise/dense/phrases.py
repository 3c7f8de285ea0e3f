"""A phrase for each box, from the region adapter."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tellwise.boxes import Box
from tellwise.engine.adapter import Role
from tellwise.engine.model import Job
from tellwise.engine.regions import region_prompt
from tellwise.explain.support import class_of
from tellwise.language.lexicon import Lexicon
from tellwise.language.noun_phrases import noun_phrases
from tellwise.language.tagging import tag
from tellwise.request import Request
from tellwise.scene import Scene
from tellwise.search.attempts import Attempt, plan
from tellwise.search.frame import Frame
from tellwise.search.mentions import Mentions, Wanted

_FEWEST_WORDS, _MOST_WORDS = 2, 12
_BEAMS = 2
_WORTH_OF_LABEL = 4.0
_AT_ONCE = 12
_COPULAS = frozenset({"is", "are", "that", "which", "who"})
_HAVING = frozenset({"wearing", "holding", "being", "dressed", "having", "containing"})
_PLACES = frozenset("left right middle front back top bottom other closest far second".split())


@dataclass(frozen=True)
class Asked:
    box: Box
    label: str | None = None
    """The phrase is steered to name this, and not a neighbour."""
    opening: str = ""


def phrases_for(
    scene: Scene, asked: Sequence[Asked], request: Request, lexicon: Lexicon
) -> list[str]:
    engine, image = scene.models.engine, scene.context
    phrases = []
    for some in (asked[at : at + _AT_ONCE] for at in range(0, len(asked), _AT_ONCE)):
        prompts = [region_prompt(engine.reader, image, scene.features, it.box) for it in some]
        jobs = [
            Job(
                context,
                Request(neutral=request.neutral, avoid=request.avoid, subject=each.opening),
                Mentions((Wanted.of(each.label, _WORTH_OF_LABEL),)) if each.label else None,
                _plan,
            )
            for each, context in zip(some, engine.reader.continued(image, prompts), strict=True)
        ]
        phrases += [found[0].sentence for found in engine.propose(jobs, lexicon, Role.REGION)]
    return [lowered(text.removesuffix(".")) for text in phrases]


def lowered(text: str) -> str:
    return text[:1].lower() + text[1:]


def attributes_in(phrase: str, label: str | None) -> tuple[str, ...]:
    """What a phrase says of its own thing: its looks, and a state such as "sitting" or "parked"."""
    things = noun_phrases(phrase)
    own = next((it for it in things if label in (class_of(it), it.name)), None)
    if not own:
        return ()
    after = [it for it in tag(phrase) if it.start >= own.span[1] and it.lower not in _COPULAS]
    is_state = after and after[0].lower.endswith(("ing", "ed")) and after[0].lower not in _HAVING
    takes_object = after[1:] and any(it.span[0] == after[1].start for it in things)
    state = [after[0].lower] if is_state and not takes_object else []
    return tuple(word for word in (*own.attributes, *state) if word not in _PLACES)


def _plan(request: Request, frame: Frame) -> list[Attempt]:
    first, *others = plan(request, frame)
    rules = replace(
        first.rules,
        fewest_words=max(_FEWEST_WORDS, len(frame.stand_in.split()) + 1),
        most_words=_MOST_WORDS,
    )
    return [Attempt(rules, _BEAMS, None), *others[2:]]

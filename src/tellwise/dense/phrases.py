"""A phrase for each box, from the region adapter."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tellwise.boxes import Box
from tellwise.language.lexicon import Lexicon
from tellwise.models.engine.adapter import Role
from tellwise.models.engine.regions import region_prompt
from tellwise.models.protocol import Job
from tellwise.request import Request
from tellwise.scene import Scene
from tellwise.search.attempts import Attempt, plan
from tellwise.search.frame import Frame
from tellwise.search.mentions import Mentions, Wanted

_FEWEST_WORDS, _MOST_WORDS = 2, 12
_BEAMS = 2
_WORTH_OF_LABEL = 4.0
_AT_ONCE = 12
# RefCOCOg's writers saw two pictures side by side, and often say which they mean.
_POINTING = re.compile(r" (in|on|of) the (left|right)([ -]hand)? (picture|photo|image)\b")


@dataclass(frozen=True)
class Asked:
    box: Box
    label: str | None = None
    """The phrase is steered to name this, and not a neighbour."""
    opening: str = ""


def phrases_for(
    scene: Scene, asked: Sequence[Asked], request: Request, lexicon: Lexicon
) -> list[str]:
    return [phrase for phrase, _ in written(scene, asked, request, lexicon)]


def written(
    scene: Scene, asked: Sequence[Asked], request: Request, lexicon: Lexicon
) -> Iterator[tuple[str, Job]]:
    """Each phrase, with the job that has read its box."""
    engine, image = scene.models.engine, scene.context
    for some in (asked[at : at + _AT_ONCE] for at in range(0, len(asked), _AT_ONCE)):
        prompts = [region_prompt(engine.reader, image, scene.features, it.box) for it in some]
        jobs = [
            Job(
                context,
                Request(neutral=request.neutral, avoid=request.avoid, subject=each.opening),
                Mentions((Wanted.of(each.label, _WORTH_OF_LABEL),)) if each.label else None,
                _plan,
                adapter=Role.REGION,
            )
            for each, context in zip(some, engine.reader.continued(image, prompts), strict=True)
        ]
        for job, found in zip(jobs, engine.propose(jobs, lexicon), strict=True):
            yield lowered(_POINTING.sub("", found[0].sentence.removesuffix("."))), job


def lowered(text: str) -> str:
    return text[:1].lower() + text[1:]


def _plan(request: Request, frame: Frame) -> list[Attempt]:
    first, *others = plan(request, frame)
    rules = replace(
        first.rules,
        fewest_words=max(_FEWEST_WORDS, len(frame.stand_in.split()) + 1),
        most_words=_MOST_WORDS,
    )
    return [Attempt(rules, _BEAMS, None), *others[2:]]

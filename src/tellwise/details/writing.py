"""Has the model answer prompts, with a checked sentence or a list each."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from tellwise.claims.checking import prepare, verdicts
from tellwise.claims.rewriting import is_checked
from tellwise.details.prompts import NOTHING
from tellwise.language.lexicon import Lexicon
from tellwise.language.tagging import count_words
from tellwise.models.engine.adapter import Role
from tellwise.models.protocol import Job
from tellwise.request import Effort, Request
from tellwise.results import Claim
from tellwise.scene import Scene
from tellwise.search import rules
from tellwise.search.attempts import Attempt
from tellwise.search.bans import Ban
from tellwise.search.beams import Proposal
from tellwise.search.frame import Frame
from tellwise.search.limits import avoided_words
from tellwise.search.rules import Rules, Step

_LONGEST_SENTENCE, _SHORTEST_SENTENCE = 20, 3
_BEAMS, _TRIED = 2, 2
# What a sentence's own improbability, in nats, adds to its risk of being false
_RISK_A_NAT = 0.03
# The adapter never learned these, but other models are fond of them.
_GUESSWORK = frozenset(
    "ambiance appear appears atmosphere cozy likely maybe mood perhaps possibly probably seem "
    "seems serene suggesting suggests".split()
)
_LIST_PIECE = re.compile(r" ?[^\W\d_]+|[,-]")
_LONGEST_ITEM = 4


@dataclass(frozen=True)
class Sentence:
    """One that may stand in a paragraph."""

    text: str
    claims: tuple[Claim, ...] = ()
    risk: float = 0.0
    """About the number of false claims to expect in it."""


@dataclass(frozen=True)
class Prompt:
    text: str
    opening: str = ""
    """How the answer must begin."""


def ban_of(request: Request, more: Iterable[str] = ()) -> Ban:
    return Ban(avoided_words(request.avoid) | frozenset(more), gendered=request.neutral)


def sentences_for(
    scene: Scene, prompts: Sequence[Prompt], request: Request, lexicon: Lexicon
) -> list[list[Sentence]]:
    """For each prompt, its checked answers, best first. All are written side by side.

    One with a doubted claim is not mended, as a caption is: there are other things to say. It is
    returned for the caller that has none.
    """
    plain = Request(
        neutral=request.neutral,
        avoid=request.avoid,
        effort=request.effort,
        instruction=request.instruction,
        language=request.language,
    )
    jobs = [
        scene.job(
            plain,
            quick=request.effort is Effort.QUICK,
            prompt=each.text,
            adapter=Role.DETAIL,
            planner=partial(_sentence_plan, each.opening),
        )
        for each in prompts
    ]
    found = [_answers(own) for own in scene.models.writer.search_once(jobs, lexicon)]
    if not is_checked(scene, request):
        return [[Sentence(it.sentence, (), _risk_of(it)) for it in own] for own in found]
    checked: list[list[Sentence]] = [[] for _ in prompts]
    for rank in range(_TRIED):
        waiting = [
            (done, own[rank], prompt)
            for done, own, prompt in zip(checked, found, prompts, strict=True)
            if rank < len(own) and not any(map(is_sound, done))
        ]
        prepare((scene, it.sentence) for _, it, _ in waiting)
        for done, proposal, prompt in waiting:
            done.append(_checked(scene, proposal, len(prompt.opening), request))
    return [sorted(own, key=lambda it: (not is_sound(it), it.risk)) for own in checked]


def is_sound(sentence: Sentence) -> bool:
    return all(claim.supported for claim in sentence.claims)


def shifted(claims: Iterable[Claim], by: int, *, start: int = 0) -> tuple[Claim, ...]:
    """Those from `start` on, for a text in which their words stand `by` characters later."""
    return tuple(
        replace(it, span=(it.span[0] + by, it.span[1] + by)) for it in claims if it.span[0] >= start
    )


def lists_for(
    scene: Scene, asked: Sequence[tuple[str, int]], request: Request, lexicon: Lexicon
) -> list[list[str]]:
    """For each prompt, the items that the default engine lists: at least as many as beside it."""
    engine = scene.models.engine
    encoded = scene.encoded_by(engine)
    start = engine.start(engine.quickly(encoded) if request.effort is Effort.QUICK else encoded)
    jobs = [
        Job(start, Request(), None, partial(_list_plan, fewest), prompt, Role.DETAIL)
        for prompt, fewest in asked
    ]
    found = engine.search_once(jobs, lexicon)
    texts = [own[0].sentence if own and own[0].sentence != NOTHING else "" for own in found]
    return [list(dict.fromkeys(filter(None, _items(text.removesuffix("."))))) for text in texts]


def _answers(found: Sequence[Proposal]) -> list[Proposal]:
    """Those that are likelier than saying nothing."""
    ordered = sorted(found, key=lambda it: -it.score)
    end = next((at for at, it in enumerate(ordered) if it.sentence == NOTHING), len(ordered))
    return [
        it
        for it in ordered[:end]
        if it.checked.caption.met and count_words(it.sentence) >= _SHORTEST_SENTENCE
    ]


def _risk_of(proposal: Proposal) -> float:
    return -_RISK_A_NAT * proposal.score * (count_words(proposal.sentence) + 1)


def _checked(scene: Scene, proposal: Proposal, start: int, request: Request) -> Sentence:
    text, is_careful = proposal.sentence, request.effort is Effort.CAREFUL
    found = verdicts(scene, text, start=start, detector=is_careful, crops=is_careful)
    risk = _risk_of(proposal) + sum(it.risk for it in found)
    return Sentence(text, tuple(it.claim(text) for it in found), risk)


def _sentence_plan(opening: str, request: Request, _: Frame) -> list[Attempt]:
    allowed = Rules(
        1,
        _LONGEST_SENTENCE,
        banned=ban_of(request, _GUESSWORK),
        opening=opening,
        least_stop_chance=0.05,
    )
    return [Attempt(allowed, _BEAMS, None)]


def _list_plan(fewest: int, _: Request, __: Frame) -> list[Attempt]:
    allowed = Rules(
        1,
        2 * _LONGEST_SENTENCE,
        filters=(rules.opens_with_a_word, _list_token, rules.within_length),
        stop_filters=(rules.ends_after_a_word, partial(_ends_list, fewest)),
    )
    return [Attempt(allowed, 1, None)]


def _list_token(step: Step) -> bool:
    """Words and commas, and no item that begins as an earlier one was whole."""
    *earlier, last = _items(step.longer)
    if not _LIST_PIECE.fullmatch(step.piece):
        return False
    if step.piece == ",":
        return step.text[-1:].isalpha()
    begins_item = not step.text.endswith(",") or step.piece[0] == " "
    return begins_item and last not in earlier and count_words(last) <= _LONGEST_ITEM


def _ends_list(fewest: int, step: Step) -> bool:
    return len(_items(step.text)) >= fewest


def _items(text: str) -> list[str]:
    return [item.strip().lower() for item in text.split(",")]

"""Has the model answer prompts, with a checked sentence or a list each."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from tellwise.claims.checking import prepare, statement_verdicts, verdicts
from tellwise.claims.edits import edits
from tellwise.claims.parsing import Form, Statement
from tellwise.claims.rewriting import is_checked
from tellwise.details.prompts import NOTHING
from tellwise.language.lexicon import Lexicon
from tellwise.language.noun_phrases import NounPhrase
from tellwise.language.tagging import count_words, tag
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
_MOST_EDITS = 2
# What a sentence's own improbability, in nats, adds to its risk of being false
_RISK_A_NAT = 0.03
# The adapter never learned these, but other models are fond of them.
_GUESSWORK = frozenset(
    "ambiance appear appears atmosphere cozy likely maybe mood perhaps possibly probably seem "
    "seems serene suggesting suggests".split()
)
_NONE = NOTHING.rstrip(".").lower()
_LIST_PIECE = re.compile(r" ?[^\W\d_]+|[,-]")
_LONGEST_ITEM, _LONGEST_LIST = 4, 22

PARTS = frozenset("eye eyes feathers fur hair skin wool".split())
"""Those of a person or an animal that go without saying."""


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
    may_pass: bool = False
    """Whether the answer may be that there is nothing to say."""


def ban_of(request: Request, more: Iterable[str] = ()) -> Ban:
    return Ban(avoided_words(request.avoid) | frozenset(more), gendered=request.neutral)


def sentences_for(
    scene: Scene, prompts: Sequence[Prompt], request: Request, lexicon: Lexicon
) -> list[list[Sentence]]:
    """For each prompt, its checked answer, if it has one. All are written side by side."""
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
            planner=partial(_sentence_plan, each),
        )
        for each in prompts
    ]
    found = [_answers(own) for own in scene.models.writer.search_once(jobs, lexicon)]
    if not is_checked(scene, request):
        return [[Sentence(it.sentence, (), _risk_of(it)) for it in own] for own in found]
    prepare((scene, it.sentence) for own in found for it in own)
    return [
        [_mended(scene, it.sentence, _risk_of(it), len(prompt.opening), request) for it in own]
        for own, prompt in zip(found, prompts, strict=True)
    ]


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


def thing_named(name: str) -> NounPhrase:
    """All of the name is taken as a noun, which a tagger cannot tell of "remote" alone."""
    return NounPhrase(tag(f"a {name}"), f"a {name}")


def presence_of(name: str) -> Statement:
    return Statement(Form.THING, (0, len(name)), name, thing_named(name))


def present(scene: Scene, names: Sequence[str]) -> list[str]:
    """Those that pass the check, the surest first."""
    found = statement_verdicts(scene, list(map(presence_of, names)))
    return [it.statement.value for it in sorted(found, key=lambda it: it.risk) if it.supported]


def _answers(found: Sequence[Proposal]) -> list[Proposal]:
    """The likeliest that will do, unless saying nothing is likelier."""
    ordered = sorted(found, key=lambda it: -it.score)
    end = next((at for at, it in enumerate(ordered) if it.sentence == NOTHING), len(ordered))
    return [
        it
        for it in ordered[:end]
        if it.checked.caption.met and count_words(it.sentence) >= _SHORTEST_SENTENCE
    ][:1]


def _risk_of(proposal: Proposal) -> float:
    return -_RISK_A_NAT * proposal.score * (count_words(proposal.sentence) + 1)


def _mended(scene: Scene, text: str, risk: float, start: int, request: Request) -> Sentence:
    """Without what is doubted, if small edits can do that. Otherwise it is as it was written."""
    is_careful, tried = request.effort is Effort.CAREFUL, []
    for _ in range(1 + _MOST_EDITS):
        found = verdicts(scene, text, start=start, detector=is_careful, crops=is_careful)
        # That a dog has fur is no claim; its colour is.
        found = [it for it in found if it.statement.value not in PARTS]
        claims = tuple(it.claim(text) for it in found)
        tried.append(Sentence(text, claims, risk + sum(it.risk for it in found)))
        if not (doubted := next((it.statement for it in found if not it.supported), None)):
            return tried[-1]
        ways = [it for it in edits(scene, text, doubted) if _is_usable(it.sentence, request)]
        if not ways:
            break
        text, cost = min(ways, key=lambda it: it.cost)
        risk += cost
    return tried[0]


def _is_usable(text: str, request: Request) -> bool:
    return count_words(text) > _SHORTEST_SENTENCE and not ban_of(request).first(text)


def _sentence_plan(prompt: Prompt, request: Request, _: Frame) -> list[Attempt]:
    allowed = Rules(
        1,
        _LONGEST_SENTENCE,
        banned=ban_of(request, _GUESSWORK if prompt.may_pass else _GUESSWORK | {_NONE}),
        opening=prompt.opening,
        least_stop_chance=0.05,
    )
    return [Attempt(allowed, 1, None)]


def _list_plan(fewest: int, _: Request, __: Frame) -> list[Attempt]:
    allowed = Rules(
        1,
        _LONGEST_LIST,
        filters=(rules.opens_with_a_word, partial(_list_token, fewest), rules.within_length),
        stop_filters=(rules.ends_after_a_word, partial(_ends_list, fewest)),
    )
    return [Attempt(allowed, 1, None)]


def _list_token(fewest: int, step: Step) -> bool:
    """Words and commas, and no item that begins as an earlier one was whole."""
    *earlier, last = _items(step.longer)
    if not _LIST_PIECE.fullmatch(step.piece) or (last == _NONE and (fewest or earlier)):
        return False
    if step.piece == ",":
        return step.text[-1:].isalpha() and _has_room(step.text)
    begins_item = not step.text.endswith(",") or step.piece[0] == " "
    return begins_item and last not in earlier and count_words(last) <= _LONGEST_ITEM


def _ends_list(fewest: int, step: Step) -> bool:
    return len(_items(step.text)) >= fewest or not _has_room(step.text)


def _has_room(text: str) -> bool:
    """For another item. A list that met its limit after a comma could not end."""
    return count_words(text) + _LONGEST_ITEM <= _LONGEST_LIST


def _items(text: str) -> list[str]:
    return [item.strip().lower() for item in text.split(",")]

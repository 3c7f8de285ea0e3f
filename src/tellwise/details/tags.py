"""A picture's tags: things, attributes, actions, setting, medium and framing, each checked."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tellwise.blank import blank_colour
from tellwise.claims.checking import statement_verdicts
from tellwise.claims.parsing import Form, Statement, statements
from tellwise.details import prompts
from tellwise.details.lora import STYLE_WORDS, class_of
from tellwise.details.view import view_of
from tellwise.details.writing import PARTS, ban_of, lists_for, presence_of, thing_named
from tellwise.language.clip_tokens import count_tokens
from tellwise.language.lexicon import Lexicon, is_listed
from tellwise.language.noun_phrases import NounPhrase, is_alive
from tellwise.language.tagging import tag
from tellwise.language.word_classes import NEUTRAL_FORMS
from tellwise.metrics import named_objects
from tellwise.request import Effort, Request
from tellwise.results import Claim, Tag, Tags
from tellwise.scene import Scene
from tellwise.search.limits import measure

_FEWEST_THINGS = 7
# In log-odds. The model lists what stands out first, and is right less often the longer it goes on.
_START = {prompts.THINGS: 3.0, prompts.ACTIONS: 1.5, prompts.TOPICS: 1.5, prompts.ATTRIBUTES: 1.5}
_LOSS_A_PLACE = 0.3
_WEIGHT_OF_CHECK, _MOST_MARGIN = 0.7, 2.5
_START_OF_VIEW, _START_OF_DETECTED, _SURE_OF_DETECTION = 1.0, 0.8, 0.8
_PLAIN_NAMES = {"dining table": "table", "sports ball": "ball", "tv": "television"}
_LASTING = frozenset("beard eye face feather fur hair mane skin".split())


class _Found(NamedTuple):
    text: str
    kind: str
    log_odds: float


def tags_of(scene: Scene, request: Request, top: int, lexicon: Lexicon) -> Tags:
    """The user's prefix and subject come first and the suffix last, whatever the limits."""
    first, last = _parted(f"{request.prefix},{request.subject}"), _parted(request.suffix)
    found = _blank(scene) if scene.is_blank else _seen(scene, request, lexicon)
    kept: list[_Found] = []
    for each in _allowed(sorted(found, key=lambda it: -it.log_odds), request):
        known = [*first, *(it.text for it in kept), *last]
        is_new = _gist(each.text) not in map(_gist, known)
        if is_new and len(known) < top and _fits([*known, each.text], request):
            kept.append(each)
    tags = [
        *(Tag(text, 1.0) for text in first),
        *(Tag(it.text, round(1 / (1 + math.exp(-it.log_odds)), 4)) for it in kept),
        *(Tag(text, 1.0) for text in last),
    ]
    claims, start = [], sum(len(text) + 2 for text in first)
    for each, shown in zip(kept, tags[len(first) :], strict=False):
        claims.append(
            Claim(each.text, (start, start + len(each.text)), each.kind, shown.support, True)
        )
        start += len(each.text) + 2
    caption = measure(", ".join(it.tag for it in tags), request, lexicon).caption
    is_checked = request.effort is not Effort.QUICK and not scene.is_blank
    return Tags(
        **vars(replace(caption, claims=tuple(claims) if is_checked else ())), tags=tuple(tags)
    )


def _blank(scene: Scene) -> list[_Found]:
    return [_Found(text, "object", 9.0) for text in ("blank", blank_colour(scene.picture))]


def _seen(scene: Scene, request: Request, lexicon: Lexicon) -> list[_Found]:
    is_checked = request.effort is not Effort.QUICK
    # Where checks will weed the list, it is made to go on past the model's own end.
    fewest = {prompts.THINGS: _FEWEST_THINGS if is_checked else 1}
    asked = [(it, fewest.get(it, 0)) for it in _START]
    lists = dict(zip(_START, lists_for(scene, asked, request, lexicon), strict=True))
    view = view_of(scene, request)
    priors = {
        (item, prompt): _START[prompt] - _LOSS_A_PLACE * place
        for prompt, items in lists.items()
        for place, item in enumerate(items)
        if all(is_listed(word.lemma.split("-")[-1]) or len(word.text) < 3 for word in tag(item))
    }
    uses_detector = is_checked and view.is_photo
    if uses_detector:
        priors = _detected(scene, lists[prompts.THINGS]) | priors
    actor = next(filter(is_alive, map(thing_named, lists[prompts.THINGS])), None)
    listed = [
        (item, prior, _claims_of(item, prompt, actor)) for (item, prompt), prior in priors.items()
    ]
    said = [it for _, _, own in listed for it in own] if is_checked else []
    margins = {
        it.statement: it.margin for it in statement_verdicts(scene, said, detector=uses_detector)
    }
    found = []
    for item, prior, own in listed:
        margin = min((margins.get(it, 0.0) for it in own), default=-1)
        log_odds = prior + _WEIGHT_OF_CHECK * min(margin, _MOST_MARGIN)
        if margin >= 0 and log_odds >= 0:
            found.append(_Found(item, own[0].form.kind, log_odds))
    return found + [_Found(it.tag, "object", _START_OF_VIEW + it.chance) for it in view]


def _detected(scene: Scene, listed: Sequence[str]) -> dict[tuple[str, str], float]:
    """The small things that the model's list passes over, and the detector is sure of."""
    named = named_objects(", ".join(listed))
    labels = (it.label for it in scene.detections if it.score >= _SURE_OF_DETECTION)
    return {
        (_PLAIN_NAMES.get(it, it), prompts.THINGS): _START_OF_DETECTED
        for it in labels
        if it not in named
    }


def _claims_of(item: str, prompt: str, actor: NounPhrase | None) -> list[Statement]:
    span = 0, len(item)
    if prompt == prompts.ATTRIBUTES:
        said = sorted(statements(f"a {item}"), key=lambda it: it.form is Form.THING)
        return [it for it in said if it.value not in PARTS] if len(said) > 1 else []
    if prompt == prompts.ACTIONS:
        return [Statement(Form.ACTION, span, item, actor)] if actor else []
    return [presence_of(item)]


def _allowed(found: Sequence[_Found], request: Request) -> Iterator[_Found]:
    is_lora = request.preset == "lora"
    banned = ban_of(request, STYLE_WORDS if is_lora and not request.subject else ())
    subject = class_of(request.subject) if request.subject else None
    for each in found:
        text, head = each.text, tag(each.text)[-1].lemma
        if request.neutral:
            text = re.sub(r"\w+", lambda word: NEUTRAL_FORMS.get(word[0]) or word[0], text)
        is_subjects = bool(subject and head == subject.head.lemma)
        is_named = is_subjects and each.kind == "object" and " " not in text
        is_lasting = is_lora and request.subject and (is_subjects or head in _LASTING)
        if not (banned.first(text) or is_named or is_lasting):
            yield each._replace(text=text)


def _parted(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))


def _gist(text: str) -> str:
    return "".join(word.lemma for word in tag(text))  # a "skate board" is a skateboard


def _fits(tags: Sequence[str], request: Request) -> bool:
    text = ", ".join(tags)
    has_tokens = not request.max_tokens or count_tokens(text) <= request.max_tokens
    return has_tokens and len(text) <= (request.max_chars or math.inf)

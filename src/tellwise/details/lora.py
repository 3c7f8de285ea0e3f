"""Captions to train a LoRA on. They say what varies, and leave the rest to the trigger word."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from tellwise.claims.rewriting import best_captions
from tellwise.details import prompts
from tellwise.details.assembling import assembled, content_of
from tellwise.details.paragraph import (
    Notes,
    about_subject,
    opening_request,
    require_prompts,
    subject_in,
)
from tellwise.details.view import view_of, view_sentences
from tellwise.details.writing import Prompt, Sentence, ban_of, is_sound, sentences_for, shifted
from tellwise.language.grammar import indefinite_article
from tellwise.language.lexicon import Lexicon
from tellwise.language.noun_phrases import NounPhrase, is_alive
from tellwise.language.tagging import tag
from tellwise.language.word_classes import DETERMINERS, LINKS
from tellwise.models.protocol import Ability
from tellwise.request import Effort, Request
from tellwise.results import Caption
from tellwise.scene import Scene
from tellwise.search.frame import Frame

STYLE_WORDS = (
    *sorted(prompts.MEDIUM_NOUNS),
    *"animated anime depiction drawn illustrated monochrome painted pixel pixelated sepia "
    "scene sprite style stylized vintage".split(),
)
_RISK_OF_SAYING_NOTHING = 10.0
_COPULA = re.compile(r" (is|are) ")


def lora_caption(scene: Scene, request: Request, lexicon: Lexicon) -> Caption:
    require_prompts(scene, "a caption for a LoRA")
    write = _of_subject if request.subject else _of_style
    return write(scene, request, lexicon)


def with_medium_named(scene: Scene, request: Request) -> Request:
    """For a picture that is no photo, the same request, led in by "A painting of"."""
    view = view_of(scene, request).without(ban_of(request))
    if _leads_in(request.prefix) or not (medium := view.medium) or view.is_photo:
        return request
    lead = f"{indefinite_article(medium.phrase)} {medium.phrase} of".capitalize()
    return replace(request, prefix=Frame(request.prefix).around(lead))


def class_of(subject: str) -> NounPhrase | None:
    """The plushie of "sks plushie". A bare trigger word or a name has none."""
    words = tag(Frame.of(Request(subject=subject)).stand_in)
    named = tuple(takewhile(lambda it: it.lower not in LINKS - DETERMINERS, words))
    if len(named) < 2 or not named[-1].text.islower():
        return None
    return NounPhrase(named, " ".join(it.text for it in named))


def _leads_in(prefix: str) -> bool:
    return bool(prefix) and prefix.split()[-1].lower() in LINKS


def _of_subject(scene: Scene, request: Request, lexicon: Lexicon) -> Caption:
    """Its looks are never asked for, and its own words in the model's sentence are cut off."""
    thing = class_of(request.subject)
    name = thing.name if thing else "main subject"
    is_plural = bool(thing and (thing.is_plural or thing.head.lower.endswith("sses")))
    verb = "are" if is_plural else "is"
    pose = Prompt(prompts.POSE.format(name), f"The {name} {verb}") if thing else None
    asked = [pose or Prompt(prompts.CONTENT), Prompt(prompts.BACKGROUND)]
    if not thing or is_alive(thing):
        asked.append(
            Prompt(prompts.CLOTHES.format(thing.name if thing else "person"), may_pass=True)
        )
    poses, backgrounds, *worn = sentences_for(scene, asked, request, lexicon)
    own = content_of(request.subject)
    if not thing and poses and (seen := prompts.subject_of(poses[0].text)):
        own |= content_of(seen.name)
        worn = worn if is_alive(seen) else []
    first = _first_sentence(poses, own, verb, request)
    notes = Notes(scene, request, lexicon, [first.text])
    openings = [first, *filter(None, (_dressed(first, it) for own in worn for it in own[:1]))]
    openings.append(replace(_first_sentence([], own, verb, request), risk=_RISK_OF_SAYING_NOTHING))
    background = notes.keep([it for it in backgrounds if not content_of(it.text) & own])
    view = []
    if scene.models.can(Ability.ADAPTERS):
        view = view_sentences(view_of(scene, request).without(ban_of(request)))
    return assembled(openings, [background, view], request, lexicon)


def _first_sentence(
    poses: Sequence[Sentence], own: set[str], verb: str, request: Request
) -> Sentence:
    """The user's prefix and subject, and then what the model says that it is doing."""
    frame = Frame.of(replace(request, suffix=""))
    named = frame.around(frame.stand_in)
    # "A photo of a dog" goes on with "lying", and "A dog" with "is lying".
    is_led_in = bool(request.prefix) and not frame.prefix
    start = f"{named} " if is_led_in else f"{named} {verb} "
    for pose in poses:
        if (copula := _COPULA.search(pose.text)) and not own & content_of(
            pose.text[copula.end() :]
        ):
            claims = shifted(pose.claims, len(start) - copula.end(), start=copula.end())
            return Sentence(start + pose.text[copula.end() :], claims, pose.risk)
    return Sentence(f"{named}.")


def _dressed(first: Sentence, clothes: Sentence) -> Sentence | None:
    """With ", wearing a red coat", which spares naming the subject again."""
    wears = prompts.WEARS.search(clothes.text)
    if not wears or not is_sound(clothes) or "wearing" in first.text:
        return None
    start = f"{first.text.removesuffix('.')}, wearing "
    claims = shifted(clothes.claims, len(start) - wears.end(), start=wears.end())
    # Clothes are what most needs saying, or the trigger word learns them.
    return Sentence(start + clothes.text[wears.end() :], first.claims + claims, first.risk)


def _of_style(scene: Scene, request: Request, lexicon: Lexicon) -> Caption:
    own = f"{request.prefix} {request.suffix}".lower()
    content = replace(request, avoid=(*request.avoid, *(it for it in STYLE_WORDS if it not in own)))
    job = scene.job(opening_request(content), quick=request.effort is Effort.QUICK)
    (opening,) = best_captions([(scene, job)], lexicon)
    notes = Notes(
        scene, replace(request, avoid=(*request.avoid, *STYLE_WORDS)), lexicon, [opening.caption]
    )
    slots = notes.write(about_subject(subject_in(opening, request)))
    return assembled([Sentence(opening.caption, opening.claims)], slots, request, lexicon)

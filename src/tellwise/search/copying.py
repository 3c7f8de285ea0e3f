"""Filters that let a sentence copy from a picture's text and its page, and invent nothing of them.

Each reads `Rules.sources`. Quotations and numbers must be printed; a name may also be the page's.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from tellwise.language.quoting import NUMBER, QUOTATION, Sources, unquoted
from tellwise.language.word_classes import NUMBERS
from tellwise.request import Request
from tellwise.search import rules
from tellwise.search.attempts import Attempt, plan
from tellwise.search.frame import Frame
from tellwise.search.rules import Filter, Step

_NAME = re.compile(r"(?<=[ (])[A-Z][^\W\d_]*")
# The adapter's own words, which name a script or a kind of figure and nothing in the picture.
_KNOWN_NAMES = ("Chinese", "Cyrillic", "T", "TV", "Venn")
_AMOUNTS = frozenset(NUMBERS) | {"half", "third", "thirds", "quarter", "majority", "most"}
_TITLE = re.compile(r'titled "([^"]+)("?)')
_LONGEST_NAME = 8  # words
_SURE_OF_FRAGMENT = -4.0

Planner = Callable[[Request, Frame], list[Attempt]]


def quoting_only(sources: Sources) -> Planner:
    """The usual searches, for a writer that has not been shown the text."""
    filters = (*rules.TOKEN_FILTERS, only_printed)
    return _planner(sources, filters, (*rules.STOP_FILTERS, only_printed), is_guided=True)


def copying_from(sources: Sources, *, is_graphic: bool) -> Planner:
    """For a writer that has the text in its prompt. A graphic's amounts must be printed too."""
    exact = (
        only_printed,
        only_given_names,
        whole_title,
        no_recital,
        *([no_own_amount] * is_graphic),
    )
    filters = [_WHEN_COPYING.get(it, it) for it in rules.TOKEN_FILTERS]
    stop_filters = [_WHEN_COPYING.get(it, it) for it in rules.STOP_FILTERS]
    # The base model, given this prompt, would pull toward its own long-winded openings.
    return _planner(sources, (*filters, *exact), (*stop_filters, *exact), is_guided=False)


def only_printed(step: Step) -> bool:
    sources, text = step.rules.sources, step.own_longer
    if text.count('"') % 2:
        text, _, begun = text.rpartition('"')
        return sources.prints(begun, is_finished=False)
    if '"' in step.piece and not sources.prints(text.split('"')[-2]):
        return False
    return all(
        sources.prints_number(it[0], is_finished=text[it.end() :] not in ("", ",", ":", "/"))
        for it in NUMBER.finditer(unquoted(text))
    )


def only_given_names(step: Step) -> bool:
    text = _prose(step.own_longer)
    return all(
        it[0] in _KNOWN_NAMES
        or step.rules.sources.has_word(it[0], is_finished=it.end() < len(text))
        for it in _NAME.finditer(text)
    )


def whole_title(step: Step) -> bool:
    """Half of a chart's finding, or a label in its place, may say the opposite of it."""
    sources, title = step.rules.sources, _TITLE.search(step.own_longer)
    if not title:
        return True
    has_just_ended = bool(title[2]) and '"' in step.piece
    return sources.may_be_title(title[1]) and (not has_just_ended or sources.prints_whole(title[1]))


def no_recital(step: Step) -> bool:
    """A reader has the page already. Its parts stand between slashes in the prompt."""
    text = _prose(step.own_longer)
    return not text.endswith(" /") and not step.rules.sources.recites(text, _LONGEST_NAME)


def no_own_amount(step: Step) -> bool:
    """The model cannot count a diagram's boxes, or read a share off a bar."""
    said = re.findall(r"([a-z]+)\W", _prose(step.own_longer).lower())
    return all(map(step.rules.sources.has_word, _AMOUNTS.intersection(said)))


def copied_characters(step: Step) -> bool:
    """Other marks as the sources have them: "C#", "(beta)". A number's space is a token alone."""
    if step.piece == " ":
        return step.rules.sources.has_numbers and bool(step.own) and step.own[-1] != " "
    if step.own.endswith(" ") and not step.piece[:1].isdigit():
        return False
    is_one_word = bool(re.fullmatch(r" ?[^\s<>|\ufffd]+", step.piece))
    return is_one_word and (
        rules.plain_characters(step) or step.rules.sources.spells(step.longer.split()[-1])
    )


def no_unlikely_fragment(step: Step) -> bool:
    return not step.is_prose or step.piece[0] in ' ",' or step.logprob >= _SURE_OF_FRAGMENT


def _outside_quotations(passes: Filter) -> Filter:
    """A title may repeat a word, hold two sentences or end in any mark."""

    def outside(step: Step) -> bool:
        if step.own.count('"') % 2:
            return True
        text = QUOTATION.sub('"x"', step.own)
        return passes(Step(step.rules, step.rules.opening + text, step.piece, step.logprob))

    return outside


def _or_spelled(passes: Filter) -> Filter:
    """The dot of "app.config" ends no sentence."""
    return lambda step: (
        passes(step)
        or (step.piece[0] != " " and step.rules.sources.spells(step.longer.split()[-1]))
    )


_WHEN_COPYING: dict[Filter, Filter] = {
    rules.plain_characters: copied_characters,
    rules.sure_enough: no_unlikely_fragment,
    rules.same_sentence: _outside_quotations(_or_spelled(rules.same_sentence)),
    rules.no_repeat: _outside_quotations(rules.no_repeat),
    rules.ends_without_repeat: _outside_quotations(rules.ends_without_repeat),
    rules.ends_after_a_word: _outside_quotations(rules.ends_after_a_word),
}


def _prose(text: str) -> str:
    """Without its quotations, an open one included."""
    return unquoted(text).partition('"')[0]


def _planner(
    sources: Sources, filters: tuple[Filter, ...], stops: tuple[Filter, ...], *, is_guided: bool
) -> Planner:
    def planned(request: Request, frame: Frame) -> list[Attempt]:
        return [
            replace(
                it,
                rules=replace(it.rules, sources=sources, filters=filters, stop_filters=stops),
                guidance=it.guidance * is_guided,
            )
            for it in plan(request, frame)
        ]

    return planned

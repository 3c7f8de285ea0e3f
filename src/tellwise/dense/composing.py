"""One sentence from a checked opening and checked additions. No model writes, so none can pad."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tellwise.claims.rewriting import Draft, Option
from tellwise.dense.additions import BEHIND, CARRIED, HELD, WORN, Addition
from tellwise.language.tagging import count_words
from tellwise.request import DENSE_WORDS, Effort
from tellwise.search.beams import Proposal

_MOST_ADDITIONS = 6
_HAS_A_LIST = re.compile(r"\b(?:with|has|have)\b|,")


def joined(opening: str, additions: Sequence[Addition]) -> str:
    text = opening.removesuffix(".")
    by_place: dict[str, list[Addition]] = {}
    for each in additions:
        by_place.setdefault(each.place, []).append(each)
    has_list = bool(_HAS_A_LIST.search(text))
    if on_them := [f"{it} {_listed(by_place.pop(it))}" for it in (WORN, HELD) if it in by_place]:
        text, has_list = f"{text}, {_listed(on_them)}", True
    # "A pizza is on a table, along with a fork", not "with a fork on the table".
    ending = re.search(r"\b(\w+) (?:a|an|the) (?:\w+ )?(\w+)$", text)
    if ending and (there := by_place.pop(f"on the {ending[2]}", [])):
        added = ", along with {}" if ending[1] == "on" else " with {} on it"
        text, has_list = text + added.format(_listed(there)), True
    if not by_place:
        return f"{text}."
    places = sorted(by_place, key=lambda it: it == BEHIND)
    if not has_list and CARRIED not in places:
        parts = [f"{_listed(by_place[it])} {it}" for it in places]
        return f"{text}, with {_listed(parts, ', and ')}."
    clauses = [_clause(by_place[it], it) for it in places]
    return f"{text}; {_listed(clauses, ', and ')}."


def _clause(things: Sequence[Addition], place: str) -> str:
    if place == CARRIED:  # two things may well be on two people
        return f"{place} {things[0]}"
    return f"{_listed(things)} {'is' if _is_one(things) else 'are'} {place}"


def composed(draft: Draft, opening: Proposal, additions: Sequence[Addition]) -> Proposal:
    """The fullest sentence within the limits that adds no doubted claim to the opening."""
    kept = list(additions[:_MOST_ADDITIONS])
    while True:
        proposals = (draft.proposal(it, opening.score) for it in _versions(opening, kept))
        proposal = min(proposals, key=lambda it: it.checked.shortfall)
        if draft.job.request.effort is Effort.QUICK:
            return proposal
        option = draft.consider(proposal)
        if (at := _doubted_addition(option, len(opening.sentence), kept)) is None:
            return option.proposal
        kept[at : at + 1] = filter(None, [kept[at].plainer()])


def _versions(opening: Proposal, additions: Sequence[Addition]) -> Iterator[str]:
    """From the fullest to the opening alone."""
    for count in range(len(additions), -1, -1):
        some = additions[:count]
        for version in (some, [replace(each, colour=None) for each in some]):
            text = joined(opening.sentence, version)
            if not count or count_words(text) <= DENSE_WORDS[1]:
                yield text


def _doubted_addition(option: Option, start: int, additions: Sequence[Addition]) -> int | None:
    for doubted in option.doubted:
        if doubted.span[0] >= start:
            own = (
                at
                for thing in filter(None, (doubted.about, doubted.target))
                for at, it in enumerate(additions)
                if thing.name in f"{it.name} {it.place}".lower()
            )
            return next(own, len(additions) - 1)
    return None


def _listed(parts: Sequence[object], long_joint: str = " and ") -> str:
    *first, last = map(str, parts)
    joint = (
        long_joint
        if any(" and " in it or " is " in it or " are " in it or CARRIED in it for it in first)
        else " and "
    )
    return f"{', '.join(first)}{joint}{last}" if first else last


def _is_one(additions: Sequence[Addition]) -> bool:
    return len(additions) == 1 and (additions[0].count == 1 or additions[0].name == "broccoli")

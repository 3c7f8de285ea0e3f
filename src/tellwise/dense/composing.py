"""One sentence from a checked opening and checked additions. No model writes, so none can pad."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tellwise.claims.rewriting import Draft, Option
from tellwise.dense.additions import ANYWHERE, Addition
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
    unplaced = by_place.pop(ANYWHERE, [])
    has_list = bool(_HAS_A_LIST.search(text))
    # "A pizza is on a table, along with a fork", not "with a fork on the table".
    ending = re.search(r"\bon (?:a|an|the) (?:\w+ )?(\w+)$", text)
    if ending and (beside := by_place.pop(f"on the {ending[1]}", [])):
        text, has_list = f"{text}, along with {_listed(beside)}", True
    clauses = []
    if by_place and not has_list:
        parts = [f"{_listed(own)} {place}" for place, own in by_place.items()]
        text = f"{text}, with {_listed(parts, ', and ')}"
    else:
        for place, own in by_place.items():
            clauses.append(f"{_listed(own)} {'is' if _is_one(own) else 'are'} {place}")
    if unplaced:
        clauses.append(f"there {'is' if _is_one(unplaced[:1]) else 'are'} also {_listed(unplaced)}")
    return f"{text}; {_listed(clauses, ', and ')}." if clauses else f"{text}."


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
            name = doubted.about.name if doubted.about else ""
            own = (at for at, it in enumerate(additions) if name in f"{it.name} {it.place}".lower())
            return next(own, len(additions) - 1)
    return None


def _listed(parts: Sequence[object], long_joint: str = " and ") -> str:
    *first, last = map(str, parts)
    joint = (
        long_joint
        if any(" and " in it or " is " in it or " are " in it for it in first)
        else " and "
    )
    return f"{', '.join(first)}{joint}{last}" if first else last


def _is_one(additions: Sequence[Addition]) -> bool:
    return len(additions) == 1 and (additions[0].count == 1 or additions[0].name == "broccoli")

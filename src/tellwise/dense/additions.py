"""What a description may add to its opening: the checked things that the opening leaves out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tellwise.boxes import Box, share_inside
from tellwise.claims.asking import chances
from tellwise.claims.clues import class_of
from tellwise.claims.edits import sure_answer
from tellwise.claims.questions import count_of
from tellwise.dense.attributes import sure_colour
from tellwise.dense.facts import MANY, count_word
from tellwise.dense.tracing import is_kind_of
from tellwise.language.grammar import indefinite_article, plural
from tellwise.language.noun_phrases import NounPhrase, noun_phrases
from tellwise.language.score import is_general
from tellwise.request import Request
from tellwise.results import Region
from tellwise.scene import Scene
from tellwise.search.bans import Ban
from tellwise.search.limits import avoided_words

ANYWHERE, BEHIND, HELD, WORN = "nearby", "in the background", "holding", "wearing"
CARRIED = "someone has"
"""Places that are worded in their own way."""

_EVERYDAY_NAMES = {
    "dining table": "table",
    "mouse": "computer mouse",
    "potted plant": "plant",
    "sports ball": "ball",
    "tv": "TV",
}
_WITHOUT_ARTICLE = frozenset({"broccoli", "scissors", "skis"})
_SUPPORTS = ("dining table", "bed", "couch", "bench")
_FURNITURE = frozenset({*_SUPPORTS, "chair", "person", "tv", "refrigerator", "oven", "sink"})
_IMPLIED_BY = {
    "cup": "cup|glass|glasses|mug",
    "person": "couple|crowd|family|hand|team",
    "skis": "ski",
    "surfboard": "surf",
}
_ON_A_PERSON = {
    **dict.fromkeys(("backpack", "baseball glove", "tie"), WORN),
    **dict.fromkeys(
        (
            *("baseball bat", "cell phone", "handbag", "remote", "tennis racket", "toothbrush"),
            *("cup", "frisbee", "knife", "teddy bear", "umbrella", "wine glass"),
        ),
        HELD,
    ),
}
_CARRIED = frozenset({"backpack", "cell phone", "handbag", "tennis racket"})
_DISTANT = frozenset({"trees", "buildings", "mountains"})
# Nobody says what colour a zebra or a carrot is.
_OF_ANY_COLOUR = frozenset(
    "airplane backpack bed bench bicycle boat bowl bus car cat chair couch cow cup dog frisbee "
    "handbag horse kite motorcycle refrigerator suitcase surfboard tie train truck umbrella "
    "vase".split()
)
# A smaller box holds too few patches to tell a colour by.
_CLEAR = 0.02
_SURE_OF_COUNT, _SURE_OF_DISTANT = 0.5, 0.85
_REACH = 0.1  # of a person's height: a box may stop short of the hand
_TOUCHING, _WITHIN, _LEFT, _RIGHT = 0.1, 0.8, 0.45, 0.55


@dataclass(frozen=True)
class Addition:
    name: str
    """In the plural if there are several."""
    place: str
    count: int = 1
    """0 for an unknown number."""
    colour: str | None = None

    def __str__(self) -> str:
        named = f"{self.colour} {self.name}" if self.colour else self.name
        if self.count == 1:
            return f"{indefinite_article(named)} {named}"
        return f"{count_word(self.count)} {named}" if self.count else named

    def plainer(self) -> "Addition | None":
        """The same with fewer claims, if it has any to spare."""
        plain = replace(self, colour=None, count=min(self.count, 1) if self.count < 2 else 0)
        if plain != self:
            return plain
        return None if self.place in (ANYWHERE, WORN, CARRIED) else replace(self, place=ANYWHERE)


def additions(
    scene: Scene, opening: str, regions: Sequence[Region], request: Request
) -> list[Addition]:
    """The most prominent first."""
    named = noun_phrases(opening)
    found = []
    for region in regions:
        if any(_names(phrase, region) for phrase in named) or _goes_without_saying(region, opening):
            continue
        if region.source != "attention":
            if place := _place(region, regions, named):
                found.append(_addition(scene, region, place, request))
        elif region.label in _DISTANT and region.score >= _SURE_OF_DISTANT:
            found.append(Addition(region.label, BEHIND, 0))
    # "A cup on a table" has named the table.
    places = " ".join(each.place for each in found)
    ban = Ban(avoided_words(request.avoid), gendered=request.neutral)
    return [
        each
        for each in dict.fromkeys(found)
        if f" {each.name} " not in f"{places} " and not ban.first(f"{each} {each.place}")
    ]


def _names(phrase: NounPhrase, region: Region) -> bool:
    head = phrase.head
    if region.label in (class_of(phrase), phrase.name, head.lower, plural(head.lemma)):
        return True
    if region.label == "person" or is_general(head.lower, head.lemma):
        return is_kind_of(region.label, head.lemma) or is_kind_of(head.lemma, region.label)
    is_ball = region.label == "sports ball" and head.lemma.endswith("ball")
    # A hot dog may be boxed a second time, as a sandwich.
    is_one_of_them = is_kind_of(phrase.singular, region.label)
    return is_ball or is_one_of_them or head.lemma == region.label.split()[-1]


def _goes_without_saying(region: Region, opening: str) -> bool:
    """Nobody adds that a skateboarder has a skateboard, or a clock tower a clock."""
    implied = _IMPLIED_BY.get(region.label, re.escape(region.label))
    return bool(re.search(rf"\b(?:{implied})(?:s|ers?|ing)?\b", opening, re.IGNORECASE))


def _addition(scene: Scene, region: Region, place: str, request: Request) -> Addition:
    name = _EVERYDAY_NAMES.get(region.label, region.label)
    if name in _WITHOUT_ARTICLE:
        return Addition(name, place, 0)
    if region.count > 1 and place != CARRIED:
        answer = sure_answer(chances(scene, count_of(plural(name))), _SURE_OF_COUNT)
        if answer == "1":  # the other may be its reflection, or a part of it
            return Addition(name, place)
        is_agreed = answer == str(region.count) and region.count < MANY
        return Addition(plural(name), place, region.count if is_agreed else 0)
    is_vivid = request.level is None or request.level >= 4
    is_clear = region.count == 1 and region.box.area >= _CLEAR
    has_colour = is_vivid and is_clear and region.label in _OF_ANY_COLOUR
    return Addition(name, place, colour=sure_colour(scene, name) if has_colour else None)


def _place(region: Region, regions: Sequence[Region], named: Sequence[NounPhrase]) -> str | None:
    """None for what is worn by someone other than the sentence's subject."""
    if how := _ON_A_PERSON.get(region.label):
        people = [it for it in regions if it.label == "person" and it.count == 1]
        is_theirs = named and people and not named[0].is_plural and _names(named[0], people[0])
        if is_theirs and region.count == 1 and _is_in_reach(region.box, people[0].box):
            return how
        if region.label in ("baseball glove", "tie"):
            return None
    holders = [
        it for it in regions if it is not region and share_inside(region.box, it.box) >= _WITHIN
    ]
    if any(it.label == "person" for it in holders):  # worn, held or behind them
        return CARRIED if region.label in _CARRIED else ANYWHERE
    for holder in holders:
        if holder.label in _SUPPORTS and region.label not in _FURNITURE:
            said = next((it for it in named if _names(it, holder)), None)
            name = _EVERYDAY_NAMES.get(holder.label, holder.label)
            return f"on the {said.head.lower}" if said else f"on a {name}"
    if region.box.right < _LEFT:
        return "on the left"
    return "on the right" if region.box.x > _RIGHT else ANYWHERE


def _is_in_reach(thing: Box, person: Box) -> bool:
    arm = _REACH * person.height
    reach = Box(person.x - arm, person.y - arm, person.width + 2 * arm, person.height + arm)
    return share_inside(thing, reach) > _TOUCHING

"""A region's colour, material and state."""

from tellwise.claims.asking import chances
from tellwise.claims.clues import class_of
from tellwise.claims.edits import sure_answer
from tellwise.claims.questions import colour_of
from tellwise.language.noun_phrases import is_worn, noun_phrases
from tellwise.language.tagging import tag
from tellwise.language.word_classes import LOOKS
from tellwise.scene import Scene

_COPULAS = frozenset({"is", "are", "that", "which", "who"})
_HAVING = frozenset({"wearing", "holding", "being", "dressed", "having", "containing"})
_PLACES = frozenset("left right middle front back top bottom other closest far second".split())
_DRESSED = frozenset({"in", "wearing"})
_SURE = 0.85


def attributes_of(scene: Scene, phrase: str, label: str) -> tuple[str, ...]:
    """Those in the phrase and, where it says nothing of a thing's looks, its colour if sure."""
    said = attributes_in(phrase, label)
    if label == "person" or LOOKS.intersection(said):
        return said
    colour = sure_colour(scene, label)
    return (colour, *said) if colour else said


def sure_colour(scene: Scene, name: str) -> str | None:
    things = noun_phrases(f"the {name}")
    return sure_answer(chances(scene, colour_of(things[-1])), _SURE) if things else None


def attributes_in(phrase: str, label: str | None) -> tuple[str, ...]:
    """What a phrase says of its own thing: its looks, a state such as "parked", and its clothes."""
    things = noun_phrases(phrase)
    own = next((it for it in things if label in (class_of(it), it.name)), None)
    if not own:
        return ()
    after = [it for it in tag(phrase) if it.start >= own.span[1] and it.lower not in _COPULAS]
    link = after[0].lower if after else ""
    linked = next((it for it in things if after[1:] and it.span[0] == after[1].start), None)
    attributes = [word for word in own.attributes if word not in _PLACES]
    if not linked and link.endswith(("ing", "ed")) and link not in _HAVING:
        attributes.append(link)
    elif linked and link in _DRESSED and is_worn(linked):
        attributes.append(f"wearing {linked.text}")
    return tuple(attributes)

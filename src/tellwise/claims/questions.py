"""How each statement is put to the base model.

It agrees with nearly any leading question ("Is there a white dog?"), so a thing is asked about
without its details, and a colour or a number is asked for openly.
"""

from typing import NamedTuple

from tellwise.claims.parsing import Form, Statement
from tellwise.language.grammar import indefinite_article
from tellwise.language.noun_phrases import NounPhrase, is_alive
from tellwise.language.word_classes import DETERMINERS, MASS_NOUNS, NUMBERS

YES_OR_NO = ("yes", "no")
COLOUR_ANSWERS = tuple(
    "black white gray grey silver brown tan beige red orange yellow gold blonde green blue pink "
    "purple".split()
)
COUNT_ANSWERS = tuple("0123456789")
_WAYS = frozenset("across along down into past through toward towards up".split())
_PAIRS = frozenset("clothes glasses jeans pants shorts stairs sunglasses".split())
POSTURES = ("standing", "sitting", "lying")


class Question(NamedTuple):
    text: str
    answers: tuple[str, ...] = YES_OR_NO
    """The model's probability is shared out among these."""


def questions_for(statement: Statement) -> list[Question]:
    """The first decides; a second, where there is one, asks the same in another way."""
    thing, value = statement.about, statement.value
    if statement.form is Form.QUOTE:
        return [_yes_or_no(f'Does the text in this image say "{value}"?')]
    if not thing:
        return [_yes_or_no(f"Is this image {value}?")]
    be = "are" if _is_plural(thing) else "is"
    match statement.form:
        case Form.THING if statement.target:
            wearer = statement.target
            return [_of(wearer, f"wearing {_some(thing)}")]
        case Form.THING if thing.is_proper:
            return [_yes_or_no(f"Does this image show {' '.join(it.text for it in thing.nouns)}?")]
        case Form.THING:
            return [presence(thing.name, plural=_is_plural(thing))]
        case Form.COLOUR:
            return [colour_of(thing, statement.target)]
        case Form.COUNT:
            return [count_of(thing.name)]
        case Form.MATERIAL:
            return [_of(thing, f"made of {value.replace('wooden', 'wood')}")]
    if value in _WAYS:
        value = f"going {value}"
    asked = [_of(thing, f"{value} {_some(statement.target)}" if statement.target else value)]
    if posture_in(statement):
        text = f"{be.title()} the {thing.name} standing, sitting or lying?"
        asked.append(_briefly(text, POSTURES))
    return asked


def presence(name: str, *, plural: bool = False) -> Question:
    article = "any" if plural or name.split()[-1] in MASS_NOUNS else indefinite_article(name)
    return _yes_or_no(f"{'Are' if plural else 'Is'} there {article} {name}?")


def colour_of(thing: NounPhrase, wearer: NounPhrase | None = None) -> Question:
    be = "are" if _is_plural(thing) else "is"
    if wearer is thing:  # "a man in black"
        what = f"{thing.name} wearing"
    elif wearer:
        what = f"{wearer.name}'{'' if wearer.name.endswith('s') else 's'} {thing.name}"
    else:
        what = thing.name
    return _briefly(f"What color {be} the {what}?", COLOUR_ANSWERS)


def count_of(plural: str) -> Question:
    return _briefly(f"How many {plural} are there?", COUNT_ANSWERS)


def posture_in(statement: Statement) -> str | None:
    """Only of people and animals: a cup that is "sitting" on a table has no posture."""
    verb = statement.value.split()[0].replace("laying", "lying")
    is_posed = statement.form is Form.ACTION and statement.about and is_alive(statement.about)
    return verb if is_posed and verb in POSTURES else None


def claimed_count(statement: Statement) -> str:
    return str(min(NUMBERS[statement.value.split()[-1]], 9))


def _yes_or_no(question: str) -> Question:
    # Coming first, the instruction is read once for all the questions of a pass.
    return Question(f"Answer yes or no. {question}")


def _briefly(question: str, answers: tuple[str, ...]) -> Question:
    return Question(f"Answer briefly. {question}", answers)


def _of(thing: NounPhrase, predicate: str) -> Question:
    subject = thing.name if thing.name in ("someone", "something") else f"the {thing.name}"
    return _yes_or_no(f"{'Are' if _is_plural(thing) else 'Is'} {subject} {predicate}?")


def _is_plural(thing: NounPhrase) -> bool:
    return thing.is_plural or thing.head.lower in _PAIRS


def _some(thing: NounPhrase) -> str:
    """With its article, but none of its details."""
    first = thing.words[0].lower
    if first in ("a", "an", "another"):
        return f"{indefinite_article(thing.name)} {thing.name}"
    return thing.name if _is_plural(thing) or first not in DETERMINERS else f"the {thing.name}"

"""Small changes that take a doubted claim out of a sentence: correct it, generalise it, drop it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tellwise.claims.asking import chances
from tellwise.claims.parsing import Form, Span, Statement
from tellwise.claims.questions import posture_in, questions_for
from tellwise.language import wordnet
from tellwise.language.grammar import capitalised, dangles, indefinite_article, plural
from tellwise.language.noun_phrases import NounPhrase, is_alive, is_worn, noun_phrases
from tellwise.language.tagging import Word, tag
from tellwise.language.word_classes import LINKS, NEUTRAL_FORMS, NUMBERS
from tellwise.scene import Scene

# Where the writer and the answer disagree, either may be wrong, so silence costs less.
_COST_OF_CORRECTION, _COST_OF_GENERALISING, _COST_OF_A_WORD = 0.15, 0.08, 0.03
_SURE_OF_CORRECTION = 0.8
# Those that people do say. Nobody calls a mirror "a device".
_GENERAL_NAMES = {
    **{name: name for name in "animal bag bird boat building food hat person room shirt".split()},
    "motor vehicle": "vehicle",
}
# These are named only for their looks: not "a room with a floor", or "a man in a shirt".
_TAKEN_FOR_GRANTED = frozenset("background eye face floor fur hair pants shirt sky wall".split())
_NEED_NO_OBJECT = frozenset(
    "flying grazing jumping running skateboarding skiing sleeping smiling snowboarding surfing "
    "swimming walking".split()
)
_NUMBER_WORDS = {str(count): word for word, count in NUMBERS.items() if word.isalpha()}
_PLACING = re.compile(r"(?:on|in|at|inside|under|near|next to|beside|behind|in front of)\b")
_NEAR = re.compile(r"(?:next to|beside|behind|in front of|under|below|above|across from|against)$")
_HAVING = frozenset({"holding", "carrying", "eating", "using", "drinking", "cutting"})


class Edit(NamedTuple):
    sentence: str
    cost: float
    """What it loses or risks, in the same unit as a claim's chance of being false."""


def edits(scene: Scene, sentence: str, doubted: Statement) -> list[Edit]:
    """Whole sentences that no longer make this claim. They are still to be checked."""
    made = [
        *(Edit(it, _COST_OF_CORRECTION) for it in _corrected(scene, sentence, doubted)),
        *(Edit(it, _COST_OF_GENERALISING) for it in _generalised(sentence, doubted)),
        *(
            Edit(it, _COST_OF_A_WORD * (len(sentence.split()) - len(it.split())))
            for it in dict.fromkeys([*_dropped(sentence, doubted), *_cut(sentence, doubted)])
        ),
    ]
    return [it for it in made if it.sentence != sentence and not dangles(it.sentence)]


def sure_answer(answers: dict[str, float], least: float) -> str | None:
    answers = dict(answers)
    if "grey" in answers:
        answers["gray"] += answers.pop("grey")
    best = max(answers, key=answers.__getitem__)
    return best if answers[best] >= least else None


def is_alone(scene: Scene, counted: Statement) -> bool:
    """Whether there seems to be at most one, so that not even the plural is true."""
    answers = chances(scene, questions_for(counted)[0])
    return answers["0"] + answers["1"] > 0.5


def _corrected(scene: Scene, sentence: str, doubted: Statement) -> Iterator[str]:
    posture = posture_in(doubted)
    if doubted.form not in (Form.COLOUR, Form.COUNT) and not posture:
        return
    answer = sure_answer(chances(scene, questions_for(doubted)[-1]), _SURE_OF_CORRECTION)
    start, end = doubted.span
    if doubted.form is Form.COUNT and not answer and not is_alone(scene, doubted):
        yield replaced(sentence, doubted.span, "some")
    if answer and posture:
        yield replaced(sentence, doubted.span, sentence[start:end].replace(posture, answer))
    elif answer and (doubted.form is Form.COLOUR or answer in _NUMBER_WORDS):
        yield replaced(sentence, doubted.span, _NUMBER_WORDS.get(answer, answer))


def _generalised(sentence: str, doubted: Statement) -> Iterator[str]:
    start, end = doubted.span
    said, before = sentence[start:end], sentence[:start]
    if doubted.form is Form.THING and doubted.about:
        yield from _renamed(sentence, doubted.about)
    elif doubted.target and doubted.form in (Form.ACTION, Form.RELATION):
        verb, _, place = said.partition(" ")
        if verb.endswith(("ing", "ed")) and _PLACING.match(place):  # "is sitting on": "is on"
            yield replaced(sentence, doubted.span, place)
        if _NEAR.search(said) and doubted.target.name not in ("sky", "background"):
            yield replaced(sentence, doubted.span, _NEAR.sub("near", said))
        if said in _HAVING and (auxiliary := re.search(r"\b(is|are) $", before)):
            has = "has" if auxiliary[1] == "is" else "have"
            yield replaced(sentence, (auxiliary.start(), end), has)
        elif said in _HAVING and not before.endswith(("and ", "while ", ", ")):
            yield replaced(sentence, doubted.span, "with")


def _renamed(sentence: str, thing: NounPhrase) -> Iterator[str]:
    span = thing.nouns[0].start, thing.head.end
    kinds = (_GENERAL_NAMES.get(kind) for kind in wordnet.hypernyms(thing.head.lemma))
    if name := NEUTRAL_FORMS.get(thing.head.lower):
        yield replaced(sentence, span, name)
    elif (name := next(filter(None, kinds), None)) == "food":
        if re.search(r"(eating|holding|cutting|preparing) $", sentence[: thing.span[0]]):
            yield replaced(sentence, thing.span, "some food")
    elif name:
        yield replaced(sentence, span, plural(name) if thing.is_plural else name)


def _dropped(sentence: str, doubted: Statement) -> Iterator[str]:
    thing, (start, end) = doubted.about, doubted.span
    if thing and doubted.form is not Form.THING and thing.span[0] <= start < thing.span[1]:
        is_had = re.search(r"\b(with|and|has|against|under|in) $", sentence[: thing.span[0]])
        if is_had and thing.head.lemma in _TAKEN_FOR_GRANTED:
            yield from _without_phrase(sentence, *thing.span)
        elif doubted.form is not Form.COUNT:  # a modifier, with its comma or "and"
            joint = re.match(r",| and\b", sentence[end:])
            own_start = start - 4 if sentence[:start].endswith(" and ") else start
            own_start = max(own_start, thing.span[0])
            yield replaced(sentence, (own_start, end + (joint.end() if joint else 0)), "")
        return
    named = thing if doubted.form is Form.THING else doubted.target
    stop = max(end, named.span[1]) if named else end
    yield from _without_phrase(
        sentence, named.span[0] if named and named.span[1] >= end else start, stop
    )


def _cut(sentence: str, doubted: Statement) -> Iterator[str]:
    """Without the whole of a closing ", with …", which no sentence needs."""
    head, comma, tail = sentence.rpartition(", with ")
    is_afterthought = comma and not head.count('"') % 2 and "," not in head + tail
    if is_afterthought and doubted.span[0] > len(head):
        yield f"{head}."


def _without_phrase(sentence: str, start: int, stop: int) -> Iterator[str]:
    """Without these words and whatever joins them to the thing before."""
    things = noun_phrases(sentence)
    if not (earlier := [it for it in things if it.span[1] <= start]):
        return
    head, rest = sentence[: earlier[-1].span[1]], sentence[stop:]
    words = tag(sentence)
    link = [word for word in words if len(head) <= word.start < start]
    joint = " ".join(word.lower for word in link)
    following = next((it for it in things if it.span[0] > stop), None)
    if joint.endswith("of") and not joint.endswith(("front of", "top of", "side of")):
        return  # "a plate of" needs its food
    if not link and any(it.span[0] == start for it in things):
        return  # the subject of a clause: "the chair the man is sitting on"
    if rest.startswith((", ", " and ")):
        is_listed = following and sentence[stop : following.span[0]] in (", ", " and ")
        if following and is_listed and joint in ("with", "in", ",") and not is_alive(following):
            before = f"{head} and " if joint == "," and rest[0] != "," else sentence[:start]
            yield _tidy(before + sentence[following.span[0] :])
    elif not _has_verb(link) and rest.split()[0] in LINKS - {"of", "that", "with"}:
        is_placed = re.match(r" (?:\w+ )+?(?:it|them|background|distance)\b", rest)
        if not is_placed and (is_worn(earlier[-1]) or not joint.startswith(("and", ","))):
            yield _tidy(head + rest)
    # Or all that follows goes too, if a sentence is left.
    said, unsaid = ([it for it in words if (it.start < len(head)) == side] for side in (1, 0))
    is_whole = _has_verb(said) or (len(earlier) > 1 and not _has_verb(unsaid))
    if is_whole and not re.search(r"\b(?:while|as|between|that|who)\b|, with\b", head):
        yield _tidy(f"{_listed(head)}.")
    elif verb := next((it for it in link if it.lower in _NEED_NO_OBJECT), None):
        yield f"{sentence[: verb.end]}."


def _has_verb(words: Sequence[Word]) -> bool:
    return any(word.tag[0] == "V" for word in words)


def _listed(head: str) -> str:
    """A list that has lost its last member needs its "and" again."""
    things = noun_phrases(head)
    if len(things) > 1 and head[things[-2].span[1] : things[-1].span[0]] == ", ":
        return f"{head[: things[-2].span[1]]} and {head[things[-1].span[0] :]}"
    return head


def replaced(sentence: str, span: Span, words: str) -> str:
    before, after = sentence[: span[0]], f"{words}{sentence[span[1] :]}".lstrip()
    before = re.sub(r"\b([Aa])n? $", rf"\1{indefinite_article(after)[1:]} ", before)
    return _tidy(before + after)


def _tidy(sentence: str) -> str:
    return capitalised(re.sub(r" (?=[,.]( |$))", "", " ".join(sentence.split())))

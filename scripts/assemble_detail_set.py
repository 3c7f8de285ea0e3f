"""Make the rows that the detail adapter is trained on, for `scripts.tuning.prompted`.

Usage: python -m scripts.assemble_detail_set DATA_FOLDER OUT.jsonl [--labelled-only]

Sentences come from the model-labelled `data/details.jsonl.gz`. Lists also come from the
model-labelled `data/facts.jsonl.gz`, and from the captions and boxes that people gave COCO.
`--labelled-only` leaves out the photos that have no sentences, which is enough for a CPU.
"""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import typer

from scripts.tuning.captions import is_tidy
from tellwise.boxes import Box
from tellwise.claims.parsing import Form, statements
from tellwise.datasets import read_boxes, read_captions
from tellwise.details import prompts
from tellwise.details.prompts import NOTHING, subject_of
from tellwise.language.grammar import as_sentence, capitalised, indefinite_article
from tellwise.language.lexicon import is_listed
from tellwise.language.noun_phrases import NounPhrase, is_alive, is_worn, noun_phrases
from tellwise.language.tagging import Part, Word, tag
from tellwise.language.word_classes import COLOURS, LOOKS, MASS_NOUNS, NUMBERS
from tellwise.metrics import named_objects

LABELS = Path(__file__).parents[1] / "data"

Label = dict[str, Any]
Row = tuple[str, str]
"""A prompt and its answer."""

_LONGEST_LIST = 12
_WEIGHT_OF_DERIVED = 0.5
_VAGUE = frozenset(
    "area background body color colour end foreground game horizon item object outline pattern "
    "place scene shape someone something stuff surface thing viewer camera arm chest ear eye face "
    "foot fur hair hand head hip leg mouth neck patch paw shoulder skin stack tongue".split()
)
_UNCOUNTED = MASS_NOUNS | {"beef", "floodwater", "lightning", "toast"}
_NEEDS_OBJECT = frozenset(
    "carrying doing facing getting having holding making taking using".split()
)
_NO_ACTIONS = frozenset("being dressed going looking preparing showing wearing".split())
_POSTURES = frozenset({"lying", "parked", "sitting", "standing"})
_PRESENT = re.compile(r"(?:is |are )?((?!wearing)\w+ing (?!a picture|a photo)[^;]*)")
# The model cannot tell left from right, so it must not learn to say which.
_SIDES = re.compile(r"\b(?:on|to|at) the (?:left|right)(?=\.)")


def labels(name: str) -> dict[str, Label]:
    with gzip.open(LABELS / name, "rt", encoding="utf-8") as lines:
        return {label["file_name"]: label for label in map(json.loads, lines)}


def opening(label: Label) -> str:
    """Such as "A dog is lying on a couch."."""
    subject = label["subject"]
    first, things = subject.split()[0], noun_phrases(f"the {subject}")
    is_plural = first in NUMBERS or (things and things[0].is_plural and " of " not in subject)
    is_bare = is_plural or subject in _UNCOUNTED or re.search("(?:[^su]s|grass)$", subject)
    named = subject if is_bare else f"{indefinite_article(subject)} {subject}"
    is_plural = is_plural or " and " in subject or label["looks"].startswith(("are ", "have "))
    return capitalised(f"{named} {'are' if is_plural else 'is'} {label['doing']}.")


def sentence_rows(label: Label) -> Iterator[Row]:
    first = opening(label)
    yield prompts.CONTENT, first
    yield prompts.BACKGROUND, label["background"] or NOTHING
    if not (subject := subject_of(f"The {label['subject']} is here.")):
        return
    name, are = subject.name, f" are {label['doing']}" in first
    details = [_with_name(_SIDES.sub("to one side", it), name) for it in label["details"]]
    yield from ((prompts.BESIDES.format(name), it) for it in details or [NOTHING])
    for sentence in filter(None, [*details, label["background"]]):
        if (thing := subject_of(sentence)) and thing.name != name and thing.span[0] == 0:
            yield prompts.ABOUT.format(thing.name), sentence
    if " and " in label["subject"]:
        return
    yield prompts.POSE.format(name), f"The {name} {'are' if are else 'is'} {label['doing']}."
    looks = f"The {name} {label['looks']}." if label["looks"] else NOTHING
    yield prompts.LOOKS.format(name), looks
    if label["clothes"] or is_alive(subject) or name == "teddy bear":
        clothes = f"The {name} {'wear' if are else 'wears'} {label['clothes']}."
        yield prompts.CLOTHES.format(name), clothes if label["clothes"] else NOTHING


def _with_name(sentence: str, name: str) -> str:
    """Sentences are later put in another order, where a pronoun would lose its meaning."""
    sentence = re.sub(r"^(?:He|She|It|They)\b", f"The {name}", sentence)
    owner = f"The {name}'{'' if name.endswith('s') else 's'}"
    sentence = re.sub(r"^(?:His|Her|Its|Their)\b", owner, sentence)
    return re.sub(r"\b(?:it|him|her|them)\.$", f"the {name}.", sentence)


def sentences_of(label: Label) -> list[str]:
    name = label["subject"].partition(" of ")[0]
    worn = [f"The {name} wears {label['clothes']}."] if label["clothes"] else []
    looks = [f"The {name} {label['looks']}."] if label["looks"] else []
    return [opening(label), *worn, *looks, *label["details"], label["background"]]


def things_in(sentence: str) -> list[NounPhrase]:
    found = noun_phrases(sentence)
    return [
        it
        for it in found
        if it.head.lemma not in _VAGUE | prompts.MEDIUM_NOUNS
        and (it.head.lower not in COLOURS or it.head.lower == "orange")
        and all(is_listed(word.lemma) for word in it.nouns)
    ]


def things_row(
    own: Sequence[str],
    captions: Sequence[str],
    boxes: Sequence[tuple[str, Box]],
    facts: Sequence[str],
) -> Row:
    """What two people named, or a label; and then each boxed class, the largest first."""
    named = [it for text in captions for it in {it.singular: it for it in things_in(text)}.values()]
    votes, spelling = Counter(it.singular for it in named), Counter(it.name for it in named)
    agreed = [
        max((it.name for it in named if it.singular == name), key=spelling.__getitem__)
        for name, count in votes.most_common()
        if count > 1 or re.search(rf"\b{re.escape(name)}", "; ".join(facts))
    ]
    labelled = [it.name for text in own for it in things_in(text)]
    coloured = [it.name for _, it in coloured_things(facts) if it.head.lemma not in _VAGUE]
    names = _distinct([*labelled[:1], *agreed[:3], *labelled[1:3]])
    for name, _ in sorted(boxes, key=lambda it: -it[1].area):
        if name not in named_objects(", ".join(names)):
            names.append("table" if name == "dining table" else name)
    return prompts.THINGS, _listed(_distinct([*names, *agreed, *labelled, *coloured]))


def attributes_in(sentences: Iterable[str]) -> Iterator[str]:
    for sentence in sentences:
        for thing in noun_phrases(sentence):
            said = re.match(r" (?:is|are) (?:plain )?(\w+)(?:\.| with)", sentence[thing.span[1] :])
            looks = [said[1]] if said and said[1] in LOOKS else list(thing.attributes)
            if LOOKS.intersection(looks) and " and " not in thing.text:
                yield " ".join([*looks[-2:], thing.name])


def attributes_among(facts: Iterable[str]) -> Iterator[str]:
    """Those with one colour: "red bus" of "1 red bus parked"."""
    for fact in facts:
        found = re.match(r"(?:\d |many )?((?:dark |light )?(\w+) (\w+).*)", fact)
        if found and found[2] in LOOKS and found[3] not in COLOURS:
            things = noun_phrases(f"the {found[1]}")
            words = things[0].text.split()[1:] if things and things[0].span[0] == 0 else []
            words = words[:-1] if words and words[-1] in _POSTURES else words
            if 1 < len(words) < 4 and len(COLOURS.intersection(words)) < 2:
                yield " ".join(words)


def coloured_things(facts: Iterable[str]) -> Iterator[tuple[str, NounPhrase]]:
    for said in attributes_among(facts):
        colour = re.match(r"(?:dark |light )?(\w+)", said)
        things = noun_phrases(f"the {said}")
        if colour and colour[1] in COLOURS and things and not is_alive(things[0]):
            yield colour[0], things[0]


def actions_in(sentence: str) -> Iterator[str]:
    """Of people and animals: "surfing", "holding umbrella"."""
    for each in statements(sentence):
        verb, *rest = each.value.split()
        is_done = each.form is Form.ACTION and each.about and is_alive(each.about)
        if not is_done or not verb.endswith("ing") or verb in _NO_ACTIONS:
            continue
        if each.target and not rest and each.target.head.lemma not in _VAGUE:
            yield f"{verb} {each.target.name}"
        elif verb not in _NEEDS_OBJECT:
            yield verb.replace("laying", "lying")


def agreed_actions(captions: Sequence[str]) -> list[str]:
    said = [it for text in captions for it in dict.fromkeys(actions_in(text))]
    verbs = Counter(it.split()[0] for it in said)
    return [
        Counter(it for it in said if it.split()[0] == verb).most_common(1)[0][0]
        for verb, count in verbs.most_common()
        if count > 1
    ]


def pose_rows(captions: Sequence[str]) -> Iterator[Row]:
    """People's captions of the form "A brown dog lying on a couch", less the subject's looks."""
    for text in captions:
        subject = subject_of(text)
        if not subject or subject.span[0] or not 7 <= len(text.split()) <= 14:
            continue
        doing = _PRESENT.fullmatch(text[subject.span[1] + 1 :].replace("laying", "lying"))
        words = [it for it in tag(text) if it.start > subject.span[1] + 4]
        if doing and all(_suits_a_pose(it) for it in words):
            verb = "are" if subject.is_plural else "is"
            yield prompts.POSE.format(subject.name), f"The {subject.name} {verb} {doing[1]}"


def _suits_a_pose(word: Word) -> bool:
    """No second finite verb, and no misspelling."""
    return word.tag[-1] != "Z" and (word.part is Part.FUNCTION or is_listed(word.lemma))


def fact_rows(facts: Sequence[str]) -> Iterator[Row]:
    for colour, thing in list(coloured_things(facts[1:]))[-2:]:
        if not is_worn(thing):
            verb = "are" if thing.is_plural else "is"
            yield prompts.ABOUT.format(thing.name), f"The {thing.name} {verb} {colour}."
    wearer = re.match(r"1 (man|woman|boy|girl|person|child|skier|surfer|snowboarder)\b", facts[0])
    worn = []
    for fact in facts[1:]:
        things = noun_phrases(f"the {fact}")
        is_plain = len(things) == 1 and things[0].text == f"the {fact}" and not fact[0].isdigit()
        if not is_plain or not is_worn(things[0]) or len(COLOURS.intersection(fact.split())) > 1:
            break
        is_bare = fact.endswith(("s", "gear", "clothing")) and not fact.endswith("dress")
        worn.append(fact if is_bare else f"{indefinite_article(fact)} {fact}")
    if wearer and worn:
        listed = " and ".join(filter(None, [", ".join(worn[:3][:-1]), worn[:3][-1]]))
        yield prompts.CLOTHES.format(wearer[1]), f"The {wearer[1]} wears {listed}."


def rows_of(
    label: Label | None,
    facts: Sequence[str],
    captions: Sequence[str],
    boxes: Sequence[tuple[str, Box]],
) -> Iterator[tuple[Row, float]]:
    """Each with its weight."""
    own = sentences_of(label) if label else []
    derived = [*fact_rows(facts)] if facts and not label else []
    if own or captions:
        derived.append(things_row(own, captions, boxes, facts))
        actions = [*(it for text in own for it in actions_in(text)), *agreed_actions(captions)]
        if label or facts:
            derived.append((prompts.ACTIONS, _listed(_distinct(actions))))
    if own or facts:
        attributes = _distinct([*attributes_in(own), *attributes_among(facts)])
        derived.append((prompts.ATTRIBUTES, _listed(attributes)))
    if label:
        topics = [it for it in label["topics"] if it not in ("indoors", "outdoors")]
        rows = [*sentence_rows(label), (prompts.TOPICS, _listed(topics))]
        yield from ((row, 1.0) for row in rows)
    else:
        derived += list(pose_rows(captions))[:1]
    yield from ((row, _WEIGHT_OF_DERIVED) for row in derived)


def _distinct(names: Iterable[str]) -> list[str]:
    """The first of those that end in the same word, in the singular or the plural."""
    kept: dict[str, str] = {}
    for name in names:
        kept.setdefault(name.split()[-1].removesuffix("s"), name)
    return list(kept.values())


def _listed(items: Sequence[str]) -> str:
    return capitalised(f"{', '.join(items[:_LONGEST_LIST])}.") if items else NOTHING


def main(data: Path, out: Path, labelled_only: bool = False) -> None:
    coco = data / "coco"
    details, facts = labels("details.jsonl.gz"), labels("facts.jsonl.gz")
    captions = {
        photo.path.relative_to(data).as_posix(): list(
            filter(is_tidy, (as_sentence(it.text) for it in photo.captions))
        )
        for photo in read_captions(coco / "captions_train.json", coco / "train")
    }
    boxes = read_boxes(coco / "instances_train.json") | read_boxes(coco / "instances_extra.json")
    with out.open("w", encoding="utf-8") as file:
        for image in details if labelled_only else details | captions:
            boxed = boxes[str(int(Path(image).stem))] if image.startswith("coco/") else ()
            known = facts[image]["facts"] if image in facts else ()
            rows = rows_of(details.get(image), known, captions.get(image, ()), boxed)
            for (prompt, text), weight in rows:
                row = {"image": image, "prompt": prompt, "text": text, "weight": weight}
                print(json.dumps(row | {"words": None, "level": None}), file=file)


if __name__ == "__main__":
    typer.run(main)

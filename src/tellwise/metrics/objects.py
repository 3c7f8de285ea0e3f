"""Which objects a caption invents (CHAIR, Rohrbach et al. 2018), and which it names."""

import re
from collections.abc import Sequence
from functools import cache

from tellwise.metrics.measure import Measure, mean_measure, ratio_measure
from tellwise.metrics.object_names import OTHER_NAMES
from tellwise.metrics.pairing import check_paired

_ANIMALS = "bear bird cat cow dog elephant giraffe horse sheep zebra"
_LONGEST_NAME = 3
# Phrases that would otherwise name a second object, or the wrong one.
_PHRASES: dict[str, str | None] = {
    "passenger jet": "airplane",
    "passenger plane": "airplane",
    "passenger airplane": "airplane",
    "passenger train": "train",
    "passenger bus": "bus",
    "microwave oven": "microwave",
    "toilet bowl": "toilet",
    "toilet seat": "toilet",
    "train track": None,
    **{
        f"{age} {animal}": animal if animal in OTHER_NAMES else None
        for age in ("baby", "adult")
        for animal in f"{_ANIMALS} animal cub".split()
    },
}
_COLOUR = "(?:black|blue|brown|gr[ae]y|green|pink|purple|red|white|yellow)"
_AND = "(?:,|and|, and|or)"
_FRUIT_BEFORE = re.compile(r"\b(?:an|the|one|of|and|half|single|whole|ripe|fresh|\w+ed)$|,$")
_COLOUR_BEFORE = re.compile(rf"\b(?:{_COLOUR}(?: {_AND})?|painted|colou?red)$")
_FRUIT_PART = re.compile(r"(?:slices?|wedges?|segments?|half|halves|peels?|fruits?)\b")
_END_OF_NOUN = re.compile(
    rf"(?!{_AND} {_COLOUR}\b)(?:$|[^a-z]|(?:and|or|is|are|was|has|that|sits?|sitting|rests?|resting"
    r"|lies|lying|hanging|cut|sliced|on|in|at|by|to|with|from|next|near|beside|inside|under)\b)"
)


def named_objects(text: str) -> list[str]:
    """The COCO class of each mention of an object, in order, repeats included."""
    words = re.findall(r"[^\W_]+|[,.;:!?]", text.lower())
    names, found, start = _classes_by_name(), [], 0
    while start < len(words):
        phrases = (tuple(words[start : start + size]) for size in range(_LONGEST_NAME, 0, -1))
        phrase = next((phrase for phrase in phrases if phrase in names), ())
        if (name := names.get(phrase)) and (phrase != ("orange",) or _is_fruit(words, start)):
            found.append(name)
        start += len(phrase) or 1
    # In "a toilet with its seat up", the seat is no chair.
    if "toilet" in found and {"seat", "seats"} & {*words} and not {"chair", "chairs"} & {*words}:
        return [name for name in found if name != "chair"]
    return found


@cache
def names_of(coco_class: str) -> frozenset[str]:
    """Every way to name a class, singular and plural."""
    names = _classes_by_name().items()
    return frozenset(" ".join(name) for name, meaning in names if meaning == coco_class)


def object_scores(
    captions: Sequence[str],
    references: Sequence[Sequence[str]],
    labelled: Sequence[frozenset[str]],
) -> dict[str, Measure]:
    """Score one caption a photo, given the COCO classes that have a box in it.

    "chair_i" is the share of mentions that neither a box nor a reference supports, "chair_s" the
    share of captions with such a mention, and "object_recall" the share of boxed classes named.
    """
    check_paired(captions, references=references, labels=labelled)
    mentions = [named_objects(caption) for caption in captions]
    invented, recalled = [], []
    for named, texts, boxed in zip(mentions, references, labelled, strict=True):
        present = boxed.union(*map(named_objects, texts))
        invented.append(sum(name not in present for name in named))
        recalled.append(len(boxed.intersection(named)))
    return {
        "chair_i": ratio_measure(invented, [len(named) for named in mentions]),
        "chair_s": mean_measure([count > 0 for count in invented]),
        "object_recall": ratio_measure(recalled, [len(boxed) for boxed in labelled]),
    }


def _is_fruit(words: list[str], position: int) -> bool:
    """Whether this "orange" is a noun ("an orange on a plate"), judged by its neighbours."""
    before, after = " ".join(words[:position]), " ".join(words[position + 1 :])
    if _FRUIT_PART.match(after):
        return True
    introduced = not before or (_FRUIT_BEFORE.search(before) and not _COLOUR_BEFORE.search(before))
    return bool(introduced and _END_OF_NOUN.match(after))


@cache
def _classes_by_name() -> dict[tuple[str, ...], str | None]:
    from lemminflect import getAllInflections, getAllInflectionsOOV

    singulars: dict[str, str | None] = {
        name: coco_class
        for coco_class, others in OTHER_NAMES.items()
        for name in (coco_class, *others.split())
    }
    classes: dict[tuple[str, ...], str | None] = {}
    for name, coco_class in (singulars | _PHRASES).items():
        *modifiers, head = re.split("[ -]", name)
        listed, regular = getAllInflections(head, "NOUN"), getAllInflectionsOOV(head, "NOUN")
        for form in (head, *listed.get("NNS", ()), *regular.get("NNS", ())):
            classes[(*modifiers, form)] = coco_class
    return classes

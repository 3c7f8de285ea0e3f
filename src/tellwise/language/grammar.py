"""What makes a caption one whole, tidy sentence."""

import re

from tellwise.language.names import is_in_name, may_become_name
from tellwise.language.tagging import Part, tag
from tellwise.language.word_classes import COLOURS, DETERMINERS, OPEN_ENDED

_COMMON_OPENERS = DETERMINERS | {"he", "it", "people", "she", "someone", "there", "they"}
_DOUBLED = re.compile(r"\b([^\W\d_]+) \1\b", re.IGNORECASE)
_PLAIN_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_QUOTED = re.compile(r'"[^"]*"')
_PREAMBLE = re.compile(r"(?:in )?(?:this|the) (image|picture|photo|photograph)\b", re.IGNORECASE)
_ABBREVIATION = r"\b(?:[A-Z]|(?<=\d )[ap]|[ap]\.m|St|Mt|Ft|Dr|Mrs?|Ms|Jr|Sr|Ave|Rd|Blvd|No|vs)"
_SOUNDS_LIKE_CONSONANT = re.compile(r"uni|use|usu|ut[ei]|uk|uri|eu|ewe|one\b|once")
_SOUNDS_LIKE_VOWEL = re.compile(r"[aeiou]|x-|hour|honest|hono|substitute")
_IDIOMATIC_END = re.compile(
    r"\b(one (\w+ )?another|(near|close) by|alongside|in between|other|"
    r"the (left|right|open|wild|dark|outside))\W*$"
)
_WAITS_FOR_OBJECT = re.compile(
    r"\b((sitting|standing|lying|laying|resting|riding|walking|parked) (on|in|under|beneath)"
    r"|holding|wearing|carrying|using|containing|(next to|with|near) (two|three|four))\W*$"
)
_COLOUR = f"(?:{'|'.join(sorted(COLOURS - {'orange', 'gold', 'silver'}))})"
# "Painted with white" is whole, and "eating bread with white" is not.
_WAITS_FOR_COLOURED = re.compile(rf"(?<!ed) with {_COLOUR}(?: and {_COLOUR})?\W*$")
_COUNTED_MASS = re.compile(
    r"\b[Aa]n? (?:\w+ )?(?:clothing|dirt|equipment|furniture|grass|luggage|sand|scenery|snow)"
    r"(?:\W*$| (?:at|in|is|near|on|under|with) )"
)
_PLURALS = {
    **{name: name for name in ("broccoli", "scissors", "sheep", "skis")},
    "bus": "buses",
    "mouse": "mice",
    "person": "people",
    "tv": "TVs",
    "knife": "knives",
}
# After one of these, an adjective or a particle still waits for its noun.
_DETERMINER_TAGS = ("AT0", "DPS", "POS")


def indefinite_article(phrase: str) -> str:
    phrase = phrase.lower()
    vowel = _SOUNDS_LIKE_VOWEL.match(phrase) and not _SOUNDS_LIKE_CONSONANT.match(phrase)
    return "an" if vowel else "a"


def with_articles_agreed(text: str) -> str:
    """A search commits to "a" before it knows that "umpire" follows."""
    return re.sub(r"\ba (?=([a-z]{3,}))", lambda it: f"{indefinite_article(it[1])} ", text)


def plural(name: str) -> str:
    from lemminflect import getAllInflections

    start, space, last = name.rpartition(" ")
    usual = getAllInflections(last, "NOUN").get("NNS", (f"{last}s",))[0]
    return start + space + _PLURALS.get(last, usual)


def participle(verb: str) -> str:
    """The -ing form, unless it is a participle already."""
    from lemminflect import getAllInflections, getAllLemmas

    if verb.endswith(("ing", "ed")):
        return verb
    lemma = getAllLemmas(verb, "VERB").get("VERB", (verb,))[0]
    forms = ("lying",) if lemma == "lie" else getAllInflections(lemma, "VERB").get("VBG", (verb,))
    return str(forms[0])


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def uncapitalised(text: str) -> str:
    """Lower the first word if it is surely no name."""
    first = text.partition(" ")[0]
    return first.lower() + text[len(first) :] if first.lower() in _COMMON_OPENERS else text


def as_sentence(text: str) -> str:
    """A caption as people type it, as one sentence with a capital and one full stop."""
    text = " ".join(text.translate(_PLAIN_QUOTES).split())
    if text.isupper():
        text = text.lower()
    text = re.sub(r" (?=[,.;:!?](\s|$))", "", text).strip(" .,;:!?")
    text = re.sub(r'[.!?]+"$', '"', text)
    # The search ends with the first sentence, so further sentences become clauses.
    text, *rest = re.split(r"[.!?]+ ", text)
    for part in rest:
        goes_on = re.search(f"{_ABBREVIATION}$", text) and uncapitalised(part) == part
        text += f". {part}" if goes_on else f"; {uncapitalised(part)}"
    return capitalised(text) + "."


def has_preamble(text: str) -> bool:
    """Whether it opens by announcing the picture: "The image shows", not "The picture frame"."""
    found = _PREAMBLE.match(text)
    if not found:
        return False
    return not (is_in_name(text, found.start(1)) or may_become_name(text, found.start(1)))


def takes_inner_dot(text: str) -> bool:
    """Whether it ends in an abbreviation or a digit, after which a dot need not end it."""
    return bool(re.search(rf"(?:{_ABBREVIATION}|\d)$", text))


def whole_part(text: str) -> str:
    """The longest beginning of an unfinished sentence that is whole; all of it, if none is."""
    words = text.split()
    beginnings = (" ".join(words[:end]).rstrip(",;:.-") for end in range(len(words), 1, -1))
    return next((it for it in beginnings if not dangles(it)), text.rstrip("."))


def has_doubled_word(text: str) -> bool:
    return bool(_DOUBLED.search(_QUOTED.sub("", text)))


def dangles(text: str) -> bool:
    """Whether the sentence stops where more must follow: "on a couch in a living".

    So does a phrase such as "a white snow", which still lacks its noun.
    """
    if text.rstrip(".").endswith('"'):
        return text.count('"') % 2 == 1
    words = [word for word in tag(text) if word.tag != "PUN"]
    if not words or text.count('"') % 2:
        return True
    if _IDIOMATIC_END.search(text):
        return False
    last = words[-1]
    if last.lower == "by" and len(words) > 1:
        return words[-2].part is Part.FUNCTION or words[-2].lower.endswith("ed")
    if last.lower in OPEN_ENDED or _WAITS_FOR_OBJECT.search(text):
        return True
    if _WAITS_FOR_COLOURED.search(text) or _COUNTED_MASS.search(_QUOTED.sub("", text)):
        return True
    # Walk back over the modifiers: "is red" and "dressed in black" end well, "a red" does not.
    for word in reversed(words):
        if word.tag in _DETERMINER_TAGS:
            return word is not last or word.lower != "her"
        if word.part is not Part.ADJECTIVE and word.lower not in ("living", "dining"):
            return False
    return False

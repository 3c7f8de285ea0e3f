"""What the detail adapter is asked. It was trained on these very words.

Each prompt asks for one short thing, since a small model that is asked for length makes things up.
They are plain questions, so that any other model can answer them too.
"""

import re

from tellwise.language.noun_phrases import NounPhrase, noun_phrases

NOTHING = "None."
"""The answer where there is nothing to say."""

# A sentence each. The blank is a thing's name.
CONTENT = "What is the main subject doing, and where?"
POSE = "What is the {} doing, and where?"
LOOKS = "What does the {} look like?"
CLOTHES = "What is the {} wearing?"
BESIDES = "What else is there besides the {}?"
ABOUT = "Describe the {}."
BACKGROUND = "What is in the background?"

WEARS = re.compile(r" (?:wears?|is wearing|are wearing) ")
"""In an answer to CLOTHES."""

# A list each, parted by commas
THINGS = "List the objects."
ATTRIBUTES = "List things with their colors."
ACTIONS = "List the actions."
TOPICS = "List the setting and topic."

MEDIUM_NOUNS = frozenset(
    "art artwork cartoon drawing engraving etching illustration image painting photo photograph "
    "picture portrait print render rendering screenshot sketch watercolor "
    "watercolour".split()
)


def subject_of(sentence: str) -> NounPhrase | None:
    """The first thing that it names, but for the picture itself: "A painting of a dog"."""
    things = noun_phrases(sentence)
    whole = MEDIUM_NOUNS | {"scene", "view"}
    return next((it for it in things if it.head.lemma not in whole), None)

"""Mends the spacing of phrases that were saved as tokens, such as RefCOCOg's."""

import re

_MENDS = [
    (re.compile(pattern, re.IGNORECASE), mended)
    for pattern, mended in (
        (r"(?<=\w) ['`] ?(s|t|d|m|re|ve|ll)\b(?!'| ?-| '[^']*$)", r"'\1"),
        (r"(?<=\w) n't\b", "n't"),
        (r"""(?<!\S)(['"]) (.+?) \1(?!\w)""", r"\1\2\1"),
        (r"(?<=s) '(?!\S)", "'"),
        (r"(?<=\w) ([-/]) (?=\w)", r"\1"),
        (r"(?<=\d) : (?=\d\d\b)", ":"),
        (r" ([,.;:!?%)]+)(?!\w)", r"\1"),
        (r"([(#$]) ", r"\1"),
    )
]


def detokenised(phrase: str) -> str:
    """Turns "a man ' s t - shirt , torn" into "a man's t-shirt, torn"."""
    phrase = " ".join(phrase.split())
    for pattern, mended in _MENDS:
        phrase = pattern.sub(mended, phrase)
    return phrase

"""What a page says around each image: the nearest heading, figure caption and paragraph."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from tellwise.pages.escaping import one_line
from tellwise.pages.gaps import Block, Gap

_LONGEST_HEADING, _LONGEST_CAPTION, _LONGEST_PARAGRAPH = 120, 240, 400
_SHORTEST_PARAGRAPH = 15  # in bytes, so that a few Chinese characters are enough
_LONGEST_LEAD_IN = 30  # "It looks like this:" means nothing without the paragraph before it
_FIGURE = re.compile(r"(?:fig(?:ure|\.)?|abb(?:ildung|\.)|plate) ?\d[\d.-]*", re.IGNORECASE)
_NUMBERED = re.compile(f"{_FIGURE.pattern}[:.]", re.IGNORECASE)
# Formulas, and the marks of anchors, callouts and other blocks that Markdown takes for text.
_NOT_WORDS = re.compile(
    r"\{:? ?#[\w-]+ ?\}$|\$\$.*?(?:\$\$|$)|\\begin\{.*|^\[![\w-]+\][-+]?|(?:^|\s):{3,}\S*"
)
_SENTENCE_END = re.compile(r"(?<=[.!?]) ")


@dataclass(frozen=True)
class Context:
    heading: str = ""
    caption: str = ""
    paragraph: str = ""

    def __str__(self) -> str:
        return "\n\n".join(filter(None, (self.heading, self.caption, self.paragraph)))


def contexts_of(flow: Iterable[Block | Gap]) -> dict[Gap, Context]:
    """A caption is the block right after its image, or else a figure's that is right before it.
    A paragraph is the last one of the image's section so far, or else the next."""
    contexts: dict[Gap, Context] = {}
    latest, just_seen, above = Context(), None, ""
    without_paragraph: list[Gap] = []
    for item in flow:
        if isinstance(item, Gap):
            contexts[item], just_seen, above = replace(latest, caption=above), item, ""
            without_paragraph += [] if latest.paragraph else [item]
            continue
        if not (text := one_line(_NOT_WORDS.sub(" ", one_line(item.text)))):
            continue
        above = ""
        if item.role == "heading":
            latest, without_paragraph = Context(_start_of(text, _LONGEST_HEADING)), []
        elif item.role == "caption" or _NUMBERED.match(text):
            caption = _start_of(text, _LONGEST_CAPTION)
            if just_seen and not contexts[just_seen].caption:
                contexts[just_seen] = replace(contexts[just_seen], caption=caption)
            elif _FIGURE.match(text):
                above = caption
        elif len(text.encode()) >= _SHORTEST_PARAGRAPH:
            for gap in without_paragraph:
                paragraph = _start_of(text, _LONGEST_PARAGRAPH)
                contexts[gap] = replace(contexts[gap], paragraph=paragraph)
            if text.endswith(":") and len(text) <= _LONGEST_LEAD_IN:
                text = f"{latest.paragraph} {text}".lstrip()
            latest, without_paragraph = replace(latest, paragraph=_end_of(text)), []
        just_seen = None
    return contexts


def _start_of(text: str, most: int) -> str:
    """Whole sentences, unless those are too little of it."""
    if len(text) <= most:
        return text
    end = max((found.start() for found in _SENTENCE_END.finditer(text, 0, most + 1)), default=0)
    return text[:end] if end > most / 3 else text[:most].rsplit(" ", 1)[0]


def _end_of(paragraph: str) -> str:
    """Its last sentences, which are those that lead to the image."""
    if len(paragraph) <= _LONGEST_PARAGRAPH:
        return paragraph
    end = paragraph[-_LONGEST_PARAGRAPH:]
    return (_SENTENCE_END.split(end, 1)[1:] or end.split(" ", 1))[-1]

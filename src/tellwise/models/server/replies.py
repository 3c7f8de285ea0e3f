"""Finds the caption in a chat model's reply, among its reasoning, preambles and Markdown."""

import re

import pyromark

from tellwise.language.grammar import capitalised, takes_inner_dot, uncapitalised
from tellwise.language.languages import FULL_STOPS

_LONGEST_REPLY = 4000
_THINKING = "think|thinking|thought|reasoning"
_END_OF_THOUGHT = rf"[<\[\u25c1]/(?:{_THINKING})[>\]\u25b7]|<channel\|>|final<\|message\|>"
_THOUGHT = re.compile(rf".*(?:{_END_OF_THOUGHT})", re.IGNORECASE | re.DOTALL)
_UNFINISHED_THOUGHT = re.compile(rf"(?is)[<\[\u25c1](?:{_THINKING})[>\]\u25b7].*")
_SPECIAL_TOKEN = re.compile(r"<\|[^<>]{1,40}\|>|</?(?:answer|caption|s|p|b|i|end_of_\w+)>")
_EMOJI = re.compile("[\u2600-\u27bf\ufe0f\u200d\U0001f000-\U0001faff]")
# As in "1. **Couch**: The couch is large."
_LABEL_OF_ITEM = re.compile(r"(?m)^( *(?:[-*]|\d+\.) +)\**(?!An? |The )\w+(?: \w+){0,2}\**:\** +")
_PLAIN_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")

_PICTURE = "(?:image|picture|photo|photograph)"
# Each is taken off the start of a paragraph, in this order.
_OPENINGS = [
    re.compile(each, re.IGNORECASE)
    for each in (
        r"assistant: *",
        r"(?:sure|certainly|of course|okay|ok|absolutely|alright|got it)(?: thing)?[,.!] *",
        r"(?:(?:I apologi[sz]e|my apologies|you're right|you are right)\b[^.!:]*[.!] *)+",
        r"here(?:'s| is| are) [^:.]*(?::|\b(?:caption|sentence|description)\b[^:.]*\.) *",
        r"(?:[\w-]+ ){0,2}(?:caption|description|answer|alt[ -]text|sentence|option \d)"
        r"(?: \([^()]*\))?: *",
    )
]
_ANNOUNCEMENT = re.compile(
    rf"(?:in (?:this|the) {_PICTURE},? (?:(?:we|I|you) (?:can )?see |there (?:is|are) )?"
    rf"|(?:this|the) {_PICTURE} (?:shows|depicts|features|displays|captures|presents|portrays"
    r"|contains|showcases|illustrates|is of|is) (?:that )?"
    rf"|this is (?:an? {_PICTURE} of )?)",
    re.IGNORECASE,
)
_COUNTED = re.compile(r" *[(\[][^()\[\]]*\b(?:words?|characters?|count)\b[^()\[\]]*[)\]]", re.I)
_CHATTER = re.compile(r"let me know|would you like|I hope|do you want|(?:word count|note):", re.I)
_CANNOT = r"(?:cannot|can't|can not|am unable to|'m unable to|'m not able to|do not|don't|won't)"
_BLIND = re.compile(
    rf"\bI ?{_CANNOT} (?:\w+ ){{0,5}}(?:see|view|process|access|analy[sz]e) (?:\w+ ){{0,2}}"
    rf"{_PICTURE}s?\b|\btext-(?:only|based) (?:AI|model|assistant|language)"
    rf"|\bno {_PICTURE} (?:is |was |has been )?(?:attached|provided)",
    re.IGNORECASE,
)
_REFUSAL = re.compile(rf"(?:I'm |I am )?sorry\b|I ?{_CANNOT} |as an AI\b", re.IGNORECASE)


def without_reasoning(reply: str) -> str:
    thought = _THOUGHT.match(reply)
    text = _UNFINISHED_THOUGHT.sub("", reply[thought.end() if thought else 0 :])
    return _SPECIAL_TOKEN.sub("", text[:_LONGEST_REPLY]).translate(_PLAIN_QUOTES).strip()


def is_blind(reply: str) -> bool:
    """Whether the model says that it was shown no picture, as one that takes only text does."""
    return bool(_BLIND.search(without_reasoning(reply)))


def sentences_in(reply: str, *, is_cut: bool = False) -> list[str]:
    """Those of its first paragraph that is about the picture, each without its full stop."""
    for paragraph in _paragraphs(without_reasoning(reply)):
        for opening in _OPENINGS:
            found = opening.match(paragraph)
            paragraph = paragraph[found.end() :] if found else paragraph
        if _REFUSAL.match(paragraph):
            return []
        paragraph = _unquoted(_COUNTED.sub("", paragraph).strip())
        if paragraph.endswith(":"):
            continue
        sentences = _split(paragraph)
        if is_cut and sentences[1:] and paragraph[-1] not in FULL_STOPS:
            sentences.pop()
        plain = (_unannounced(each) for each in sentences if not _CHATTER.match(each))
        if kept := [each for each in plain if any(map(str.isalpha, each))]:
            return kept
    return []


def _paragraphs(markdown: str) -> list[str]:
    """The text of each block, headings last."""
    blocks: list[str] = [""]
    headings: list[str] = []
    for event in pyromark.events(_LABEL_OF_ITEM.sub(r"\1", _EMOJI.sub("", markdown))):
        match event:
            case {"Text": str(text)} | {"Code": str(text)}:
                blocks[-1] += text
            case "SoftBreak" | "HardBreak":
                blocks[-1] += " "
            case {"End": {"Heading": _}}:
                headings.append(blocks.pop())
                blocks.append("")
            case {"End": "Paragraph" | "Item" | "CodeBlock"} | {"Start": "Item"}:
                blocks.append("")
    lines = (" ".join(text.split()) for text in (*blocks, *headings))
    return ["".join(filter(str.isprintable, line)) for line in lines if line]


def _unquoted(text: str) -> str:
    """Without the quotation marks around all of it, or around all before a remark."""
    if field := re.fullmatch(r'\{ *"[\w ]+": *"((?:[^"\\]|\\.)*)".*\}', text):  # JSON
        return field[1].replace('\\"', '"')
    whole = re.fullmatch(r"""(?:"(.*)"|'(.*)'|\u00ab(.*)\u00bb)\.?|"([^"]*\.)" .*""", text)
    return "".join(whole.groups("")).strip() if whole else text


def _split(paragraph: str) -> list[str]:
    sentences, start = [], 0
    for stop in re.finditer(rf'[.!?]+"?(?: |$)|[{FULL_STOPS[1:]}] ?|$', paragraph):
        before, after = paragraph[start : stop.start()], paragraph[stop.end() :]
        closing = '"' if '"' in stop[0] else ""
        is_abbreviation = takes_inner_dot(before) and not before[-1].isdigit()
        goes_on = after[:1].islower() or (is_abbreviation and uncapitalised(after) == after)
        if not after or not (goes_on or (before + closing).count('"') % 2):
            sentences.append((before + closing).strip())
            start = stop.end()
    return list(filter(None, sentences))


def _unannounced(sentence: str) -> str:
    found = _ANNOUNCEMENT.match(sentence)
    return capitalised(sentence[found.end() :] if found else sentence)

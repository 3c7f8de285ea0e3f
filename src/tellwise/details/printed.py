"""A paragraph's sentence about printed text. It only quotes what was clearly read."""

import re

from tellwise.claims.printed import is_clear
from tellwise.contents import is_read
from tellwise.details.writing import Sentence, ban_of
from tellwise.language.quoting import Sources
from tellwise.language.tagging import count_words
from tellwise.models.brief import plain
from tellwise.request import Request
from tellwise.results import Claim
from tellwise.scene import Scene

_MOST_QUOTATIONS, _LONGEST_QUOTATION = 12, 25
_RISK_A_QUOTATION, _RISK_A_WORD = 0.02, 0.004
# A photo's lettering is often cut off by an edge or by something in front of it.
_MOST_IN_A_PHOTO = 2
_WORDED = re.compile(r"[^\W\d_]{3}")
_RUN_TOGETHER = re.compile(r"[a-z]{2}[A-Z][a-z]+[A-Z]|[A-Za-z]{16}|[a-z][,:][A-Za-z]")


def printed_sentences(scene: Scene, said: str, request: Request) -> list[Sentence]:
    """Ways to quote what `said` has not, from the most prominent block alone to many."""
    if not is_read(scene, request) or not scene.genre:
        return []
    banned = ban_of(request)
    order: dict[str, int] = {}
    for block in sorted(scene.printed, key=lambda it: -it.prominence):
        text = _first_sentence(plain(block.text))
        is_new = not Sources((said, *order)).prints(text)
        if is_new and _is_quotable(text) and is_clear(scene, text) and not banned.first(text):
            order[text] = scene.printed.index(block)
    most = _MOST_IN_A_PHOTO if scene.genre.kind in ("photo", "art") else _MOST_QUOTATIONS
    best = list(order)[:most]
    return [
        _sentence(sorted(best[:count], key=order.__getitem__), "Other" if '"' in said else "The")
        for count in range(1, len(best) + 1)
    ]


def _first_sentence(text: str) -> str:
    return re.split(r"(?<=[a-z]{2}[.!?]) (?=[A-Z])", text)[0].strip(" .,:;-")


def _is_quotable(text: str) -> bool:
    is_whole = text.count("(") == text.count(")") and count_words(text) <= _LONGEST_QUOTATION
    return is_whole and bool(_WORDED.search(text)) and not _RUN_TOGETHER.search(text)


def _sentence(quotations: list[str], first_word: str) -> Sentence:
    text, claims = f"{first_word} printed text includes", []
    for at, each in enumerate(quotations):
        text += ' "' if not at else ' and "' if at == len(quotations) - 1 else ', "'
        risk = _RISK_A_QUOTATION + _RISK_A_WORD * count_words(each)
        claims.append(Claim(each, (len(text), len(text) + len(each)), "quote", 1 - risk, True))
        text += f'{each}"'
    return Sentence(f"{text}.", tuple(claims), sum(1 - it.support for it in claims))

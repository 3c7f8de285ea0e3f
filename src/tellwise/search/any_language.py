"""The limits and the search's filters that hold in every language and script."""

import codecs
import re
import unicodedata
from dataclasses import replace

from tellwise.errors import RequestError
from tellwise.language.clip_tokens import count_tokens
from tellwise.language.languages import FULL_STOPS, has_spaces, name_of
from tellwise.request import Effort, Request
from tellwise.search import rules
from tellwise.search.rules import Rules, Step

# Where no spaces end the words, nothing else would end the sentence.
_CHARACTERS_A_WORD = 12
_SHORTEST_WORD = 4  # with its space
_SAID_TWICE = re.compile(r"(.{4,})\1$|(..?)\2{3}$")
_MARKUP = "*#_`[]{}\\!?"


def require_checkable(request: Request) -> None:
    """Refuse a limit that would pass unchecked in the request's language."""
    if request.is_english:
        return
    name, is_spaced = name_of(request.language), has_spaces(request.language)
    for is_asked, flag, advice in (
        (request.neutral, "--neutral", "leave it out, or add --no-neutral to a preset"),
        (request.level, "--imageability", "leave it out"),
        (request.preset == "lora", "--preset lora", "ask for it with --instruction"),
        (request.effort is Effort.CAREFUL, "--effort careful", "leave it out"),
        (request.words and not is_spaced, "--words", "use --max-chars"),
        (request.avoid and not is_spaced, "--avoid", "ask for it with --instruction"),
    ):
        if is_asked:
            raise RequestError(f"{flag} cannot be checked in {name}; {advice}")


def require_english(request: Request, job: str) -> None:
    """For a job that finds or joins a sentence's phrases."""
    if not request.is_english:
        raise RequestError(f"{job} works only in English; `caption` takes --language")


def without_grammar(own: Rules, language: str) -> Rules:
    """The same limits, with no filter that knows English."""
    return replace(
        own,
        is_english=False,
        fewest_words=own.fewest_words if has_spaces(language) else 1,
        most_characters=min(own.most_characters, _CHARACTERS_A_WORD * own.most_words),
        filters=FILTERS,
        stop_filters=(ends_within_length, rules.ends_willingly, rules.ends_without_banned_word),
    )


def joined(text: str) -> str:
    """A token may be part of a character. Such bytes are held as surrogates until here."""
    return text.encode(errors="surrogateescape").decode(errors="ignore")


def printable(step: Step) -> bool:
    """Letters, marks, digits and mild punctuation."""
    if not step.piece.strip() or any(it in FULL_STOPS for it in step.piece) or "  " in step.longer:
        return step.piece == " " and bool(step.text) and not step.text.endswith(" ")
    try:
        own, _ = codecs.utf_8_decode(step.own_longer.encode(errors="surrogateescape"), None, False)
    except UnicodeDecodeError:  # Only the last character may be unfinished.
        return False
    return all(
        each == " " or (unicodedata.category(each)[0] in "LMNP" and each not in _MARKUP)
        for each in own[len(joined(step.own)) :]
    )


def opens_with_a_letter(step: Step) -> bool:
    """It is not joined to a forced opening, unless that is in a script without spaces."""
    if joined(step.own).strip():
        return True
    letter = joined(step.own_longer).lstrip()[:1]
    opening = step.rules.opening
    is_apart = not opening or step.own_longer.startswith(" ") or not opening[-1].isascii()
    is_lowercase = not opening and "a" <= letter <= "z"
    return is_apart and not is_lowercase and (letter.isalpha() or not letter)


def within_length(step: Step) -> bool:
    """With room left for the words that must still come, and the full stop."""
    text, rules = joined(step.longer), step.rules
    words = len(text.split())
    owed = _SHORTEST_WORD * max(rules.fewest_words - words, 0)
    return words <= rules.most_words and len(text) + owed < rules.most_characters


def within_tokens(step: Step) -> bool:
    text, most = joined(step.longer), step.rules.most_tokens
    owed = max(step.rules.fewest_words - len(text.split()), 0)
    return most is None or count_tokens(text) + owed < most


def no_loop(step: Step) -> bool:
    return not _SAID_TWICE.search(joined(step.own_longer).lower())


FILTERS = (
    printable,
    opens_with_a_letter,
    within_length,
    within_tokens,
    rules.no_banned_word,
    rules.same_sentence,
    no_loop,
)


def ends_within_length(step: Step) -> bool:
    """And after a whole word."""
    text = joined(step.text)
    is_whole = bool(text) and unicodedata.category(text[-1])[0] in "LMN"
    return is_whole and len(text.split()) >= step.rules.fewest_words and bool(step.own)

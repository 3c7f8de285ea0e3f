"""The user's own words around and inside a sentence: prefix, subject and suffix."""

from dataclasses import dataclass
from itertools import takewhile

from tellwise.language import wordnet
from tellwise.language.clip_tokens import count_tokens
from tellwise.language.grammar import capitalised, indefinite_article, uncapitalised
from tellwise.language.languages import FULL_STOPS
from tellwise.language.lexicon import is_listed
from tellwise.language.tagging import count_words, tag
from tellwise.language.word_classes import DETERMINERS, LINKS, MASS_NOUNS
from tellwise.request import Request

_SENTENCE_BREAKS = tuple('.!?:|])"\u2013\u2014-')
_CLOSING_MARKS = tuple(".!?")


@dataclass(frozen=True)
class Frame:
    """The user's prefix, subject and suffix, and how they join the model's sentence."""

    prefix: str = ""
    """Stands before the sentence; the model does not see it."""
    opening: str = ""
    """How the sentence itself begins: "An ohwx woman"."""
    stand_in: str = ""
    """What the model is made to write in its place, since a trigger word would confuse it."""
    suffix: str = ""

    @classmethod
    def of(cls, request: Request) -> "Frame":
        prefix = request.prefix
        if not request.is_english:  # so no article can be chosen
            return cls(prefix, request.subject, request.subject, request.suffix)
        leads_in = bool(prefix) and prefix.split()[-1].lower() in LINKS
        if not leads_in:
            return cls(prefix, *_subject_phrases(request.subject), request.suffix)
        # "Photo of" must be continued, not followed by a sentence, so the model writes on from it.
        has_article = prefix.split()[-1].lower() in DETERMINERS
        subject, stand_in = _subject_phrases(request.subject, article=not has_article)
        opening = f"{prefix} {uncapitalised(subject)}".strip()
        stand_in = f"{_without_triggers(prefix)} {uncapitalised(stand_in)}".strip()
        return cls("", opening, capitalised(stand_in), request.suffix)

    def own_words(self, sentence: str) -> str:
        """The part of a sentence that the model chose."""
        return sentence.removeprefix(self.stand_in)

    def around(self, sentence: str) -> str:
        """The caption that a user gets for a sentence of the model's."""
        text = self.opening + self.own_words(sentence)
        if self.prefix:
            is_apart = self.prefix.endswith(_SENTENCE_BREAKS)
            text = f"{self.prefix} {text if is_apart else uncapitalised(text)}"
        first = self.suffix[:1]
        if not (first.islower() or first in (",", ";", *_CLOSING_MARKS)):
            return f"{text} {self.suffix}".strip()
        text = f"{_without_stop(text)}{' ' if first.islower() else ''}{self.suffix}"
        return text if text.endswith(_CLOSING_MARKS) else f"{text}."

    @property
    def shift(self) -> int:
        """How much further on the model's own words stand in the caption than in its sentence."""
        return len(self.prefix) + bool(self.prefix) + len(self.opening) - len(self.stand_in)

    @property
    def added_words(self) -> int:
        return count_words(self.around(self._sample)) - count_words(self._sample)

    @property
    def added_characters(self) -> int:
        return len(self.around(self._sample)) - len(self._sample)

    @property
    def added_tokens(self) -> int:
        return count_tokens(self.around(self._sample)) - count_tokens(self._sample)

    @property
    def _sample(self) -> str:
        return f"{self.stand_in or 'It'} is."


def _without_stop(text: str) -> str:
    return text[:-1] if text.endswith(tuple(FULL_STOPS)) else text


def _subject_phrases(subject: str, *, article: bool = True) -> tuple[str, str]:
    """The subject as it opens a sentence, and as the model sees it."""
    known, last = _without_triggers(subject), subject.rpartition(" ")[2]
    # After a trigger word stands the subject's class, even if it is too new for the lexicon.
    is_new_word = not known and last != subject and last.isalpha() and last.islower()
    known = last if is_new_word else known
    if not known:
        return subject, capitalised(subject)
    first = subject.split()[0]
    if first.lower() in DETERMINERS or first.isdigit() or first.endswith(("'s", "\u2019s")):
        return capitalised(subject), capitalised(known)
    phrase = takewhile(lambda word: word.lower not in LINKS, tag(known))
    nouns = [word for word in phrase if word.text.islower() and wordnet.is_noun(word.lemma)]
    nouns = list(tag(known)) if is_new_word else nouns
    if not nouns or not article:
        return subject, capitalised(known) if article else known  # a name
    head = nouns[-1]
    uncounted = head.tag == "NN2" or head.lower in MASS_NOUNS
    shown, seen = (
        capitalised(f"{'some' if uncounted else indefinite_article(each)} {each}")
        for each in (subject, known)
    )
    return shown, seen


def _without_triggers(text: str) -> str:
    """Drop made-up words such as "ohwx" and "TOK", but not names such as "Anneke"."""

    def is_word(word: str) -> bool:
        parts = tag(word)
        return word.istitle() or any(
            part.lower in LINKS | DETERMINERS or part.text.isdigit() or is_listed(part.lemma)
            for part in parts
        )

    return " ".join(filter(is_word, text.split()))

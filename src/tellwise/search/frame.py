"""The user's own words around and inside a sentence: prefix, subject and suffix."""

from dataclasses import dataclass

from tellwise.language import wordnet
from tellwise.language.grammar import capitalised, indefinite_article
from tellwise.language.tagging import Part, count_words, tag
from tellwise.request import Request

_SENTENCE_BREAKS = tuple('.!?:|])"\u2013\u2014-')


@dataclass(frozen=True)
class Frame:
    prefix: str = ""
    suffix: str = ""
    subject: str = ""
    """How the caption opens: "An ohwx woman"."""
    stand_in: str = ""
    """What the model is made to write in its place: "A woman"."""
    subject_is_name: bool = False

    @classmethod
    def of(cls, request: Request) -> "Frame":
        subject = stand_in = request.subject
        words = tag(subject)
        is_name = bool(words)
        if (
            words
            and words[0].part is Part.FUNCTION
            and words[0].text.istitle() | subject[0].islower()
        ):
            subject = stand_in = capitalised(subject)  # "my dog", "two cats"
            is_name = False
        elif words and _takes_article(subject):
            # A trigger word would only confuse the model, so it sees the noun alone.
            noun = words[-1]
            plural = noun.tag == "NN2"
            subject, stand_in = (
                capitalised(f"{'some' if plural else indefinite_article(phrase)} {phrase}")
                for phrase in (subject, noun.text)
            )
            is_name = False
        return cls(request.prefix, request.suffix, subject, stand_in, is_name)

    def around(self, sentence: str) -> str:
        """The caption that a user gets for a sentence of the model's."""
        text = self.subject + sentence.removeprefix(self.stand_in)
        if self.prefix and not self.prefix.endswith(_SENTENCE_BREAKS) and not self.subject_is_name:
            text = text[:1].lower() + text[1:]
        if self.suffix.startswith((",", ";")):
            return f"{self.prefix} {text.removesuffix('.')}{self.suffix}".strip()
        return f"{self.prefix} {text} {self.suffix}".strip()

    @property
    def added_words(self) -> int:
        return count_words(self.around(self._sample)) - count_words(self._sample)

    @property
    def added_characters(self) -> int:
        return len(self.around(self._sample)) - len(self._sample)

    @property
    def _sample(self) -> str:
        return f"{self.stand_in or 'It'} is."


def _takes_article(subject: str) -> bool:
    words = tag(subject)
    noun = words[-1]
    is_bare = all(word.part is not Part.FUNCTION for word in words[1:])
    return is_bare and noun.text.islower() and wordnet.is_noun(noun.lemma)

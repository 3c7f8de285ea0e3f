"""The words that a sentence may not use."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from tellwise.language.names import is_in_name, may_become_name, names_no_person
from tellwise.language.word_classes import NEUTRAL_FORMS

_GENDERED = (
    rf"(?:{'|'.join(sorted(NEUTRAL_FORMS))})(?:s|(?<=ss)es)?"
    r"|(?P<compound>[a-z]+(?:boy|girl)s?|(?!ottom|germ|shaman)[a-z]{3,}m[ae]n)"
)


@dataclass(frozen=True)
class Ban:
    """Words and phrases, matched whole and in any letter case."""

    always: frozenset[str] = frozenset()
    outside_names: frozenset[str] = frozenset()
    """These may stand in a quotation or a name: "golden" in "golden retriever"."""
    gendered: bool = False
    """Every word that tells a person's gender."""

    def first(self, text: str) -> str | None:
        """The first banned word of a finished text."""
        return next((found[0] for found, _ in self._uses(text)), None)

    def is_broken(self, text: str) -> bool:
        """Whether no way of going on can mend it, as "man" may yet grow into "mane"."""
        return any(
            found.end() < len(text) and not (is_lenient and may_become_name(text, found.start()))
            for found, is_lenient in self._uses(text)
        )

    def _uses(self, text: str) -> Iterator[tuple[re.Match[str], bool]]:
        if pattern := words_pattern(self.always):
            yield from ((found, False) for found in pattern.finditer(text))
        if pattern := words_pattern(self.outside_names, gendered=self.gendered):
            for found in pattern.finditer(text):
                is_lookalike = found.lastgroup and names_no_person(found[0].lower())
                is_quoted = text.count('"', 0, found.start()) % 2
                if not is_lookalike and not is_quoted and not is_in_name(text, found.start()):
                    yield found, True


@lru_cache(maxsize=64)
def words_pattern(words: frozenset[str], *, gendered: bool = False) -> re.Pattern[str] | None:
    """Matches any of these, or on request any gendered word, whole and in any letter case."""
    choices = "|".join([*map(re.escape, sorted(words)), *([_GENDERED] if gendered else [])])
    return re.compile(rf"(?<![^\W_])(?:{choices})(?![^\W_])", re.IGNORECASE) if choices else None

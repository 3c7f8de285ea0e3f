"""Whether a caption's quotations, numbers and names have a source."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

# A number keeps its inner marks, so that 1.5 is not 15.
_WORD = re.compile(r"\d+(?:[.,:/]\d+)*|[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+")
_BREAK = re.compile(r"[:;?!(]|[.,] | - ")
NUMBER = re.compile(r"\d+(?:[.,:/]\d+)*")
QUOTATION = re.compile(r'["\u201c]([^"\u201c\u201d]*[^\W_][^"\u201c\u201d]*)["\u201d]')


@dataclass(frozen=True)
class Sources:
    """What is printed in a picture, and the text around it, which may only lend names."""

    printed: tuple[str, ...] = ()
    """Its blocks: titles, labels, paragraphs."""
    context: str = ""
    titles: tuple[str, ...] = ()
    """If any are given, only these blocks may be called its title."""

    def prints(self, quotation: str, *, is_finished: bool = True) -> bool:
        """Whether these are whole words of one block, whatever their case, spaces and marks.

        At a block's end they may go on with another, as a title in two sizes does.
        """
        wanted = _joined(words_in(quotation))
        return any(_runs(wanted, block, self._blocks, is_finished) for block in self._endings)

    def prints_whole(self, quotation: str) -> bool:
        """Whether it is printed, and ends where a block does or at a break in one."""
        last = words_in(quotation)[-2:]
        parts = (words_in(part) for block in self.printed for part in _BREAK.split(block))
        return self.prints(quotation) and any(it and it[-2:] == last[-len(it) :] for it in parts)

    def may_be_title(self, begun: str) -> bool:
        """Whether a title starts so, with or without a "Figure 2" before it."""
        wanted = "".join(words_in(begun))
        titles = ["".join(words_in(it)) for it in self.titles]
        titles += [re.sub(r"^(figure|fig|chart|table)\d+", "", it) for it in titles]
        return not titles or any(it.startswith(wanted) or wanted.startswith(it) for it in titles)

    def recites(self, text: str, most: int) -> bool:
        """Whether it ends in more words than `most` that run just so in the context."""
        last = words_in(text)[-most - 1 :]
        return len(last) > most and " ".join(last) in " ".join(words_in(self.context))

    def spells(self, word: str) -> bool:
        """Whether a word's beginning stands somewhere with just these marks: "C#", "(beta"."""
        return re.sub(r'^"|"?[,.]?$', "", word).casefold() in self._spelling

    def goes_on(self, text: str) -> bool:
        """Whether a dot may follow this without ending it, as in "app.config" or a quotation."""
        word = "".join(text.split()[-1:]).lstrip('"').casefold()
        following = r"\s?\S" if text.count('"') % 2 else r"[^\W_]"
        return bool(word and re.search(rf"{re.escape(word)}\.{following}", self._spelling))

    @property
    def has_numbers(self) -> bool:
        return any(it[0].isdigit() for it in self._printed_words)

    def prints_number(self, number: str, *, is_finished: bool = True) -> bool:
        if is_finished:
            return number in self._printed_words
        return any(it.startswith(number) for it in self._printed_words)

    def has_word(self, word: str, *, is_finished: bool = True) -> bool:
        """In the picture or around it. A plural and its singular count as one."""
        return all(
            not self._words.isdisjoint({it, f"{it}s", it.removesuffix("s"), it.removesuffix("es")})
            or (not is_finished and any(known.startswith(it) for known in self._words))
            for it in words_in(word)
        )

    def unprinted(self, text: str) -> Iterator[re.Match[str]]:
        """The quotations of a text, and the numbers outside them, that are not in the picture."""
        yield from (it for it in QUOTATION.finditer(text) if not self.prints(it[1]))
        yield from (it for it in NUMBER.finditer(unquoted(text)) if not self.prints_number(it[0]))

    @cached_property
    def _spelling(self) -> str:
        return "\n\n".join([*self.printed, self.context]).casefold()

    @cached_property
    def _blocks(self) -> tuple[tuple[str, ...], ...]:
        return tuple(filter(None, dict.fromkeys(map(words_in, self.printed))))

    @cached_property
    def _endings(self) -> tuple[tuple[str, ...], ...]:
        return tuple(block[start:] for block in self._blocks for start in range(len(block)))

    @cached_property
    def _printed_words(self) -> frozenset[str]:
        return frozenset(word for block in self._blocks for word in block)

    @cached_property
    def _words(self) -> frozenset[str]:
        return self._printed_words | set(words_in(self.context))


def unquoted(text: str) -> str:
    """With its quotations blanked out, so that every other character keeps its place."""
    return QUOTATION.sub(lambda it: " " * len(it[0]), text)


@lru_cache(maxsize=4096)
def words_in(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(unicodedata.normalize("NFKC", re.sub("[¹²³]", "", text)).casefold()))


def _joined(words: tuple[str, ...]) -> str:
    """Recognition often loses a space between words, but two numbers must stay two."""
    return "".join(f"<{it}>" if it[0].isdigit() else it for it in words)


def _runs(
    wanted: str, words: tuple[str, ...], blocks: tuple[tuple[str, ...], ...], is_finished: bool
) -> bool:
    for word in words:
        piece = _joined((word,))
        if not wanted.startswith(piece):
            return not is_finished and piece.startswith(wanted.removesuffix(">"))
        if not (wanted := wanted[len(piece) :]):
            return True
    others = tuple(it for it in blocks if it != words)
    return any(_runs(wanted, it, others, is_finished) for it in others)

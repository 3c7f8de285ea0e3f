"""From recognised lines to titles, labels and paragraphs, and which of them stand out."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import median

from tellwise.boxes import Box, Size
from tellwise.language.word_classes import OPEN_ENDED
from tellwise.vision.ocr import Line

_SURE = 0.88
_SAME_SIZE = 1.25
_LINE_GAP = 0.45  # in line heights; the items of a list or a menu stand further apart
_WORDS_OF_PROSE = 4
_DISPLAY_TYPE = 0.06
_TITLE_TYPE = 1.15  # times the picture's usual size
_BULLETS = "%•▶►✓-\u2013\u2014"
_IDEOGRAPH = re.compile("[\u4e00-\u9fff]")
_PARAGRAPH = 150
_LETTER_WIDTH = 0.42  # of a line's height, in common type


@dataclass(frozen=True)
class Block:
    """Lines that are read as one: a title of two lines, a label, a paragraph."""

    lines: tuple[str, ...]
    box: Box
    """In shares of the picture's sides."""
    size: float
    """The height of its type, in shares of the picture's mean side."""
    is_sideways: bool = False

    @property
    def text(self) -> str:
        return " ".join(self.lines)

    @property
    def prominence(self) -> float:
        """Large type counts most, then standing near the top, then saying something."""
        letters = sum(map(str.isalpha, self.text))
        length = 0.8 if letters > _PARAGRAPH else (min(letters, 24) / 24) ** 0.2
        return float(self.size * (1.25 - 0.5 * math.sqrt(self.box.y)) * length)


def blocks_of(lines: Iterable[Line], size: Size) -> tuple[Block, ...]:
    """The legible text in reading order. Icons, which are read as stray characters, are dropped."""
    cleaned = (replace(it, text=_without_icon(it.text)) for it in lines if it.confidence >= _SURE)
    legible = [it for it in cleaned if _is_text(it.text)]
    usual = median(_type_size(it, size) for it in legible) if legible else 0.0
    groups: list[list[Line]] = []
    for line in sorted(legible, key=lambda it: it.box.y):
        above = next((it for it in reversed(groups) if _continues(it, line, size, usual)), None)
        if above is None:
            groups.append([line])
        else:
            above.append(line)
    blocks = [_block(group, size) for group in groups]
    row = median(it.size for it in legible) if legible else 1.0
    return tuple(sorted(blocks, key=lambda it: (round(it.box.y / row), it.box.x)))


def _without_icon(text: str) -> str:
    """An icon beside Latin letters is often read as one Chinese character."""
    is_stray = len(_IDEOGRAPH.findall(text)) == 1 and re.search("[A-Za-z]{2}", text)
    return _IDEOGRAPH.sub("", text).strip() if is_stray else text


def _is_text(text: str) -> bool:
    return len(re.findall(r"[^\W_]", text)) > 1 or text.isdigit() or text in ("A", "I", "&")


def _type_size(line: Line, size: Size) -> float:
    """By both the height and the letters' width, since a line's height depends on its tails."""
    width, height = size
    tall = line.size * height
    wide = max(line.box.width * width, line.box.height * height) / (len(line.text) + 1)
    return math.sqrt(tall * min(wide / _LETTER_WIDTH, 2 * tall) / (width * height))


def _continues(group: Sequence[Line], line: Line, size: Size, usual: float) -> bool:
    last = group[-1]
    if _is_sideways(last, size) or _is_sideways(line, size):
        return False
    smaller, larger = sorted(_type_size(it, size) for it in (last, line))
    tall = min(last.size, line.size)
    gap = (line.box.y - last.box.bottom) / tall
    # A longer line under a title is its subtitle.
    is_title = smaller > _TITLE_TYPE * usual and last.box.width > line.box.width
    if larger > _SAME_SIZE * smaller or not -0.7 < gap < _LINE_GAP or line.text[0] in _BULLETS:
        return False
    words = last.text.split()
    is_prose = len(words) >= _WORDS_OF_PROSE
    is_open = words[-1] in OPEN_ENDED or last.text.endswith((",", ":", "-"))
    has_letters = all(any(map(str.isalpha, it.text)) for it in (last, line))
    begins_anew = is_prose and words[-1].islower() and line.text[0].isupper()
    if ((begins_anew and not is_title) or not has_letters) and not is_open:
        return False
    slack = tall * size[1] / size[0]
    off_centre = abs(line.box.centre[0] - last.box.centre[0])
    if abs(line.box.x - last.box.x) > slack / 2:
        is_flush_right = abs(line.box.right - last.box.right) < min(slack / 4, off_centre)
        return off_centre < slack and not is_flush_right
    # A line wraps only when the next word would not fit on it, which is not so in a list.
    next_word = line.box.width * len(line.text.split()[0]) / len(line.text)
    is_full = last.box.width + next_word > 0.93 * max(it.box.width for it in (*group, line))
    is_display = is_title or smaller > _DISPLAY_TYPE
    return (is_open and is_prose) or (
        is_full and (is_prose or is_display or _runs_on(last.text, line.text))
    )


def _runs_on(text: str, following: str) -> bool:
    return text[0].isupper() and following.split()[0].isalpha() and following.split()[0].islower()


def _block(lines: Sequence[Line], size: Size) -> Block:
    left, right = min(it.box.x for it in lines), max(it.box.right for it in lines)
    top, bottom = lines[0].box.y, lines[-1].box.bottom
    type_size = median(_type_size(it, size) for it in lines)
    box = Box(left, top, right - left, bottom - top)
    return Block(tuple(it.text for it in lines), box, type_size, _is_sideways(lines[0], size))


def _is_sideways(line: Line, size: Size) -> bool:
    return line.box.height * size[1] > 1.5 * line.box.width * size[0]

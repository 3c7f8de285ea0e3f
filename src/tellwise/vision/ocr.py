"""Finds and reads the lines of text in a picture, with RapidOCR's PP-OCR."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from tellwise.arrays import Floats
from tellwise.boxes import Box, Size

if TYPE_CHECKING:
    from tellwise.vision.networks.ppocr import Network

_STRIDE = 32  # the detector's sides are multiples of this
_SURE_OF_LINE = 0.5
_GLANCE_SIDE = 384
_WORD_SHAPE = 1.5  # length to height; the detector takes any round or square thing for a letter
_LEAST_SIDE, _MOST_ENLARGED = 640, 3
_MOST_WIDTH = 1600
_STRIP_HEIGHT, _STRIP_OVERLAP, _MOST_STRIPS = 1280, 128, 4
_LINE_HEIGHT, _MARGIN, _WIDTH_STEP = 48, 16, 64
# Reading costs in proportion to the lines' length, here in line heights: a full page of a book.
_MOST_LENGTH = 1000
_LONGEST_LINE = 80
_ON_ITS_SIDE = 1.5  # from this height to width, RapidOCR turns a line's crop


@dataclass(frozen=True)
class Line:
    text: str
    box: Box
    """In shares of the picture's sides."""
    size: float
    """The height of its type, in shares of the picture's height; a slanted line's box is taller."""
    confidence: float
    """The mean probability of its characters."""


class TextReader:
    """Each of its two networks is loaded when it is first needed."""

    def prepare(self) -> None:
        _ = self._detector, self._recogniser

    def sees_text(self, picture: Image.Image) -> bool:
        """A glance at a small copy, which finds a photo's signs but not a page's small print."""
        scale = _GLANCE_SIDE / max(picture.size)
        small = picture.resize(_detectable(picture.size, scale))
        chances = self._detector(_pixels(small))
        if chances.max() < _SURE_OF_LINE:  # which spares a first caption RapidOCR's slow import
            return False
        outlines, _ = self._outliner(chances, small.size[::-1])
        return any(max(it) >= _WORD_SHAPE * min(it) for it in map(_sides, outlines))

    def read(self, picture: Image.Image) -> tuple[Line, ...]:
        """Its lines from top to bottom. Where there are too many, the largest and the first."""
        from rapidocr.utils.process_img import get_rotate_crop_image

        whole, length = np.asarray(picture), 0.0
        crops: list[tuple[Image.Image, Any]] = []
        for corners in sorted(self._outlines(picture), key=_reading_priority):
            crop = Image.fromarray(get_rotate_crop_image(whole, corners.copy()))
            length += crop.width / crop.height
            if length > _MOST_LENGTH and crops:
                break
            crops.append((crop, corners))
        # In order of length, since the network makes its kernels anew whenever that changes.
        crops.sort(key=lambda it: it[0].width / it[0].height)
        lines = (self._line(crop, corners, picture.size) for crop, corners in crops)
        return tuple(sorted((it for it in lines if it.text), key=lambda it: (it.box.y, it.box.x)))

    def _line(self, crop: Image.Image, corners: Floats, size: Size) -> Line:
        across, down = _sides(corners)
        # Text on its side runs down a book's spine, but up a chart's axis.
        turns = [crop, crop.rotate(180)] if down >= _ON_ITS_SIDE * across else [crop]
        text, confidence = max(map(self._recognise, turns), key=lambda it: it[1])
        (left, top), (right, bottom) = (it.tolist() for it in (corners.min(0), corners.max(0)))
        width, height = size
        box = Box(left / width, top / height, (right - left) / width, (bottom - top) / height)
        return Line(text, box, crop.height / height, confidence)

    def _outlines(self, picture: Image.Image) -> Iterator[Floats]:
        """Each line's four corners, in pixels. A long page is searched in overlapping strips."""
        width, height = picture.size
        step = _STRIP_HEIGHT - _STRIP_OVERLAP
        scale = min(
            min(max(_LEAST_SIDE / max(width, height), 1), _MOST_ENLARGED),
            _MOST_WIDTH / width,
            (_MOST_STRIPS * step + _STRIP_OVERLAP) / height,
        )
        scaled = picture.resize(_detectable(picture.size, scale))
        back = np.array([width / scaled.width, height / scaled.height], np.float32)
        strips = max(math.ceil((scaled.height - _STRIP_OVERLAP) / step), 1)
        for index in range(strips):
            top = index * step
            strip = scaled.crop((0, top, scaled.width, min(top + _STRIP_HEIGHT, scaled.height)))
            outlines, _ = self._outliner(self._detector(_pixels(strip)), strip.size[::-1])
            first = _STRIP_OVERLAP / 2 if index else -math.inf
            last = step + _STRIP_OVERLAP / 2 if index < strips - 1 else math.inf
            for outline in outlines:
                corners = ((outline + np.array([0, top])) * back).astype(np.float32)
                if first <= outline[:, 1].mean() < last and min(_sides(corners)) >= 2:
                    yield corners

    def _recognise(self, crop: Image.Image) -> tuple[str, float]:
        length = min(crop.width / crop.height, _LONGEST_LINE)
        width = max(round(length * _LINE_HEIGHT), 1)
        pixels = _pixels(crop.resize((width, _LINE_HEIGHT), Image.Resampling.BILINEAR))
        padded = np.pad(
            pixels, ((0, 0), (0, 0), (0, 0), (0, _MARGIN + -(width + _MARGIN) % _WIDTH_STEP))
        )
        ((text, confidence),), _ = self._speller(self._recogniser(padded))
        return " ".join(text.split()), float(confidence)

    @cached_property
    def _detector(self) -> "Network":
        from tellwise.vision.networks import ppocr

        return ppocr.Network(ppocr.DETECTION, "text finder")

    @cached_property
    def _recogniser(self) -> "Network":
        from tellwise.vision.networks import ppocr

        return ppocr.Network(ppocr.RECOGNITION, "text reader")

    @cached_property
    def _outliner(self) -> Any:
        from rapidocr.ch_ppocr_det.utils import DBPostProcess

        return DBPostProcess(
            thresh=0.3, box_thresh=_SURE_OF_LINE, unclip_ratio=1.6, use_dilation=True
        )

    @cached_property
    def _speller(self) -> Any:
        from rapidocr.ch_ppocr_rec.utils import CTCLabelDecode

        return CTCLabelDecode(character=list(self._recogniser.characters))


@cache
def default_text_reader() -> TextReader:
    return TextReader()


def _detectable(size: tuple[int, int], scale: float) -> tuple[int, int]:
    width, height = (max(round(side * scale / _STRIDE), 1) * _STRIDE for side in size)
    return width, height


def _pixels(picture: Image.Image) -> Floats:
    blue_first = np.asarray(picture, np.float32)[..., ::-1]
    return np.ascontiguousarray(blue_first.transpose(2, 0, 1)[None] / np.float32(127.5) - 1)


def _sides(corners: Floats) -> list[float]:
    return [math.dist(corners[0], corners[1]), math.dist(corners[0], corners[3])]


def _reading_priority(corners: Floats) -> tuple[int, float]:
    """Larger type first, and within about one size, from the top."""
    return -round(math.log(min(_sides(corners)), 1.5)), float(corners[:, 1].min())

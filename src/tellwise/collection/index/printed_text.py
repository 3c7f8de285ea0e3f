"""Which pictures are worth reading for the index, and what they say."""

from PIL import Image

from tellwise.arrays import Floats
from tellwise.vision.match import Matcher

_WITH_TEXT = (
    "a screenshot", "a chart", "a diagram with labels", "a scanned document with text",
    "a book cover or poster with a title", "a receipt",
)  # fmt: skip
_WITHOUT = (
    "a photo", "a photo of an animal", "a photo of people", "a painting or drawing",
    "a product photo",
)  # fmt: skip
_LEAST_CONFIDENCE = 0.6


def is_likely(matcher: Matcher, embedding: Floats) -> bool:
    with_text, without = (matcher.logits(embedding, it).max() for it in (_WITH_TEXT, _WITHOUT))
    return bool(with_text > without)


def read(image: Image.Image) -> str:
    from tellwise.vision.ocr import default_text_reader

    lines = default_text_reader().read(image)
    return "\n".join(line.text for line in lines if line.confidence >= _LEAST_CONFIDENCE)

"""A stand-in for SigLIP, to which a picture means its colour, and a white one is a document."""

import numpy as np
from PIL import Image

COLOURS = {
    "teal": (0, 128, 128),
    "tan": (210, 180, 140),
    "plum": (221, 160, 221),
    "red": (255, 0, 0),
    "navy": (0, 0, 128),
    "receipt": (255, 255, 255),
}


def paint(path, colour, seed=0, size=(96, 64)):
    """Save a picture of that colour, with a pattern that the seed decides."""
    path.parent.mkdir(parents=True, exist_ok=True)
    pattern = np.random.default_rng(seed).integers(-12, 12, (4, 6, 1))
    pixels = (np.array(COLOURS[colour]).clip(12, 243) + pattern).astype(np.uint8)
    Image.fromarray(pixels).resize(size, Image.Resampling.BICUBIC).save(path)
    return path


class FakeMatcher:
    """`during` runs while it has a picture."""

    def __init__(self):
        self.encoded = self.pages_read = 0
        self.during = lambda: None

    def embed_image(self, image):
        self.during()
        self.encoded += 1
        mean = np.asarray(image).mean((0, 1))
        nearest = np.linalg.norm(np.array(list(COLOURS.values())) - mean, axis=1).argmin()
        return np.eye(len(COLOURS) + 1, dtype=np.float32)[nearest]

    def embed_texts(self, texts):
        named = np.array([[name in text.lower().split() for name in COLOURS] for text in texts])
        rows = np.column_stack([named, ~named.any(1)]).astype(np.float32)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    def logits(self, embedding, texts):
        return self.logits_of(self.embed_texts(texts) @ embedding)

    def logits_of(self, cosines):
        return cosines * 15 - 15

    def read(self, _image):
        self.pages_read += 1
        return "Sang Kee Cheras\nTotal 12.50"

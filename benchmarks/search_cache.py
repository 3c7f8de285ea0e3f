"""Keeps every embedding and reading on disk, so that a benchmark makes each once."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
from PIL import Image

from tellwise.arrays import Floats
from tellwise.collection.index import printed_text
from tellwise.storage import cache_folder, replacing
from tellwise.vision import match
from tellwise.vision.match import SIGLIP, Matcher

FOLDER = cache_folder() / "search-benchmark"
"""Delete it after a change to an encoder or to the OCR."""


class CachedMatcher(Matcher):
    def __init__(self) -> None:
        super().__init__(SIGLIP.folder(), SIGLIP.name)

    def embed_image(self, image: Image.Image) -> Floats:
        return cached(self.tile(image).tobytes(), lambda: Matcher.embed_image(self, image))

    def _encode_tokens(self, tokens: tuple[int, ...]) -> Floats:
        return cached(repr(tokens).encode(), lambda: Matcher._encode_tokens(self, tokens))


@contextmanager
def caching() -> Iterator[None]:
    """Any index that is opened meanwhile uses the cache."""
    read = printed_text.read

    def read_once(image: Image.Image) -> str:
        return str(cached(b"printed" + image.tobytes(), lambda: np.array(read(image))))

    with (
        patch.object(match, "default_matcher", lambda _device: CachedMatcher()),
        patch.object(printed_text, "read", read_once),
    ):
        yield


def cached(key: bytes, compute: Callable[[], Floats]) -> Floats:
    name = hashlib.sha256(SIGLIP.name.encode() + key).hexdigest()[:32]
    file = FOLDER / f"{name}.npy"
    if not file.exists():
        with replacing(file) as draft, draft.open("wb") as out:
            np.save(out, compute())
    return np.load(file)

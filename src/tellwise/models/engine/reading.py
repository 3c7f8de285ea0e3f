"""A picture as the default engine holds it."""

from collections.abc import Callable
from functools import cached_property

from PIL import Image

from tellwise.arrays import Pixels
from tellwise.models.engine.base import Features
from tellwise.models.engine.context import Context
from tellwise.models.engine.reader import Reader

Encoder = Callable[[Pixels], Features]


class Reading:
    """The encoder's features and the decoder's prefix, each computed when it is first used."""

    def __init__(self, picture: Image.Image, reader: Reader, encoder: Encoder) -> None:
        self._picture = picture
        self._reader = reader
        self._encoder = encoder

    @cached_property
    def features(self) -> Features:
        return self._encoder(self._reader.base.pixels(self._picture))

    @cached_property
    def context(self) -> Context:
        return self._reader.image(self.features.tokens)

    @property
    def has_features(self) -> bool:
        return "features" in vars(self)

    def read_with(self, encoder: Encoder) -> None:
        """Compute both now. Unlike the properties in Python 3.11, this holds no lock."""
        self.features = encoder(self._reader.base.pixels(self._picture))
        self.context = self._reader.image(self.features.tokens)

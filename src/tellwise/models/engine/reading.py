"""A picture as the default engine holds it, and the encoder that reads pictures."""

import os
from collections.abc import Sequence
from functools import cached_property

from PIL import Image

from tellwise.arrays import Pixels
from tellwise.models.engine.backend import BatchEncoder
from tellwise.models.engine.base import BaseModel, Features
from tellwise.models.engine.batches import fitted, in_batches
from tellwise.models.engine.context import Context
from tellwise.models.engine.reader import Reader
from tellwise.models.engine.runtimes import open_batch_encoder
from tellwise.models.side_by_side import side_by_side


class Reading:
    """The encoder's features and the decoder's prefix, each computed when it is first used."""

    def __init__(self, picture: Image.Image, encoder: "ImageEncoder") -> None:
        self.picture = picture
        self.encoder = encoder
        self.quick: Reading | None = None
        """The same picture through the quick encoder, once that has been asked for."""

    @cached_property
    def features(self) -> Features:
        return self.encoder(self.encoder.base.pixels(self.picture))

    @cached_property
    def context(self) -> Context:
        return self.encoder.reader.image(self.features.tokens)

    @property
    def has_features(self) -> bool:
        return "features" in vars(self)


class ImageEncoder:
    """A base model's encoder on a device. It is loaded when it is first used."""

    def __init__(self, base: BaseModel, device: str, reader: Reader) -> None:
        self.base = base
        self.reader = reader
        self._device = device

    def __call__(self, pixels: Pixels) -> Features:
        return fitted(self.reader.backend, self._alone, [pixels])[0]

    def read(self, readings: Sequence[Reading]) -> None:
        """Compute their features and prefixes now: in batches on a GPU, side by side on a CPU."""
        backend = self.reader.backend
        encode = self._shared if backend.streams > 1 else self._alone

        def read(some: Sequence[Reading]) -> list[None]:
            pictures = [each.picture for each in some]
            features = encode(side_by_side(self.base.pixels, pictures, os.cpu_count() or 1))
            contexts = self.reader.images([each.tokens for each in features])
            for reading, own, context in zip(some, features, contexts, strict=True):
                reading.features, reading.context = own, context
            return []

        in_batches(backend, read, readings)

    @cached_property
    def _alone(self) -> BatchEncoder:
        return open_batch_encoder(self.base, self._device)

    @cached_property
    def _shared(self) -> BatchEncoder:
        vars(self).pop("_alone", None)  # each holds its own 150 MB, and it reopens in a moment
        return open_batch_encoder(self.base, self._device, shared=True)

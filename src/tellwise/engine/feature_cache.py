"""Image tokens on disk, so that training and evaluation encode each photo once."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from tellwise.engine.base import BaseModel, Floats, Pixels
from tellwise.errors import DataError, ImageError
from tellwise.images import load_image
from tellwise.progress import tracked
from tellwise.storage import cache_folder, replacing

# Raise this with any change to an encoder's output, its int8 ranges included.
_VERSION = 1


class FeatureCache:
    """Keyed by a file's content, the base model and the back end, whose rounding differs."""

    def __init__(self, base: BaseModel, device: str, encode: Callable[[Pixels], Floats]) -> None:
        self._base = base
        self._encode = encode
        backend = "openvino" if device == "cpu" else "torch"
        model = hashlib.sha256(base.name.encode()).hexdigest()[:16]
        self.folder = cache_folder() / "features" / f"{model}-{backend}-{_VERSION}"

    def __getitem__(self, photo: Path) -> Floats:
        try:
            with photo.open("rb") as file:
                entry = self.folder / f"{hashlib.file_digest(file, 'sha256').hexdigest()}.npy"
        except OSError as error:
            raise ImageError(f"{photo}: {error.strerror}") from error
        with suppress(OSError, EOFError, ValueError):  # not there yet, or damaged
            return np.asarray(np.load(entry), np.float32)
        image = load_image(photo, min_side=self._base.encoder.image_size)
        features = self._encode(self._base.pixels(image)).astype(np.float16)
        with replacing(entry) as draft:
            np.save(draft, features)
        return features.astype(np.float32)

    def fill(self, photos: Sequence[Path], *, visible: bool = True) -> None:
        """Encode every photo now, so that unreadable ones are named before the long work."""
        unreadable = []
        for photo in tracked("Encoding photos", photos, visible=visible):
            try:
                self[photo]
            except ImageError as error:
                unreadable.append(str(error))
        if unreadable:
            raise DataError(f"unreadable photos ({len(unreadable)}): {'; '.join(unreadable[:5])}")

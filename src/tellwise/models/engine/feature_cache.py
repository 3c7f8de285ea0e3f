"""Image tokens on disk, so that training and evaluation encode each photo once."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from tellwise.arrays import Pixels
from tellwise.errors import DataError, ImageError
from tellwise.images import load_image
from tellwise.models.engine.base import BaseModel, Features
from tellwise.progress import tracked
from tellwise.storage import cache_folder, replacing

# Raise this with any change to decoding or to an encoder's output, its int8 ranges included.
_VERSION = 4


class FeatureCache:
    """Keyed by a file's content, the base model and the back end, whose rounding differs.

    Patches take twelve times the room of tokens, so they are left empty unless asked for.
    """

    def __init__(
        self,
        base: BaseModel,
        device: str,
        encode: Callable[[Pixels], Features],
        *,
        patches: bool = False,
    ) -> None:
        self._endings = (".npy", ".patches.npy") if patches else (".npy",)
        self._base = base
        self._encode = encode
        backend = "openvino" if device == "cpu" else "torch"
        model = hashlib.sha256(base.name.encode()).hexdigest()[:16]
        self.folder = cache_folder() / "features" / f"{model}-{backend}-{_VERSION}"

    def __getitem__(self, photo: Path) -> Features:
        try:
            with photo.open("rb") as file:
                key = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise ImageError(f"{photo}: {error.strerror}") from error
        entries = [self.folder / f"{key}{ending}" for ending in self._endings]
        try:
            kept = [np.load(entry) for entry in entries]
        except (OSError, EOFError, ValueError):  # not there yet, or damaged
            image = load_image(photo, min_side=self._base.encoder.image_size)
            features = self._encode(self._base.pixels(image))
            kept = [np.asarray(part, np.float16) for part in (features.tokens, features.patches)]
            kept = kept[: len(entries)]
            for entry, part in zip(entries, kept, strict=True):
                with replacing(entry) as draft:
                    np.save(draft, part)
        tokens, *patches = (part.astype(np.float32) for part in kept)
        return Features(tokens, patches[0] if patches else np.zeros((0, 0, 0), np.float32))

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

"""Image tokens on disk, so that training and evaluation encode each photo once."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import numpy as np

from tellwise.engine.base import BaseModel, Floats, Pixels
from tellwise.errors import ImageError
from tellwise.images import load_image
from tellwise.storage import cache_folder, replacing


class FeatureCache:
    """Keyed by a file's content, the base model and the back end, whose rounding differs."""

    def __init__(self, base: BaseModel, device: str, encode: Callable[[Pixels], Floats]) -> None:
        self._base = base
        self._encode = encode
        backend = "openvino" if device == "cpu" else "torch"
        model = hashlib.sha256(base.name.encode()).hexdigest()[:16]
        self.folder = cache_folder() / "features" / f"{model}-{backend}"

    def __getitem__(self, photo: Path) -> Floats:
        try:
            with photo.open("rb") as file:
                entry = self.folder / f"{hashlib.file_digest(file, 'sha256').hexdigest()}.npy"
        except OSError as error:
            raise ImageError(f"{photo}: {error.strerror}") from error
        if not entry.is_file():
            image = load_image(photo, min_side=self._base.encoder.image_size)
            with replacing(entry) as draft:
                np.save(draft, self._encode(self._base.pixels(image)).astype(np.float16))
        return np.asarray(np.load(entry), np.float32)

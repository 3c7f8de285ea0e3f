"""How well a text fits an image, by SigLIP (Zhai et al. 2023)."""

import string
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Protocol

import numpy as np
from PIL import Image
from safetensors import safe_open
from tokenizers import Tokenizer

from tellwise.arrays import Floats
from tellwise.hub import Pinned
from tellwise.vision.layouts import Encoder

SIGLIP = Pinned(
    "google/siglip-base-patch16-224",
    "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    ("config.json", "tokenizer.json", "model.safetensors"),
    "0.8 GB",
)

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_PAD = 1  # "</s>", which also ends a text
# A text costs a third of an image however short it is, and names such as "a dog" keep coming back.
_TEXTS_REMEMBERED = 2048


class _Networks(Protocol):
    def image_encoder(self) -> Encoder:
        """Pixels [side, side, 3] to the embedding [width]."""

    def patch_encoder(self, layers: int) -> Encoder:
        """Pixels to the patches [rows, columns, width] after this many layers, normalised."""

    def text_encoder(self) -> Encoder:
        """Embedded tokens [context, width] to the embedding [width]."""


class Matcher:
    """A folder that holds a SigLIP checkpoint. `name` tells it apart in caches.

    Each encoder is loaded when it is first needed.
    """

    def __init__(self, folder: Path, name: str, device: str = "cpu") -> None:
        self.folder = folder
        self.name = name
        self._device = device
        self._checkpoint = folder / "model.safetensors"
        with safe_open(self._checkpoint, "np") as file:
            self._scale = float(np.exp(file.get_tensor("logit_scale").item()))
            self._bias = float(file.get_tensor("logit_bias").item())
            positions = file.get_slice("text_model.embeddings.position_embedding.weight")
            self._context, self._width = positions.get_shape()
            patches = file.get_slice("vision_model.embeddings.position_embedding.weight")
            kernel = file.get_slice("vision_model.embeddings.patch_embedding.weight")
            self._side = round(patches.get_shape()[0] ** 0.5) * kernel.get_shape()[-1]
        self._embed_tokens = lru_cache(_TEXTS_REMEMBERED)(self._encode_tokens)
        self._patch_encoders: dict[int, Encoder] = {}

    def embed_image(self, image: Image.Image) -> Floats:
        """[width], of unit length."""
        return _unit(self._image_encoder(np.array(self.tile(image))))

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        """[texts, width], each of unit length. Tokens past the model's context are not read."""
        embeddings = [self._embed_tokens(self._tokens(text)) for text in texts]
        return np.array(embeddings, np.float32).reshape(len(texts), self._width)

    def logits(self, image_embedding: Floats, texts: Sequence[str]) -> Floats:
        """For each text, the log-odds that it is this image's caption."""
        return self.logits_of(self.embed_texts(texts) @ image_embedding)

    def logits_of(self, cosines: Floats) -> Floats:
        """The same, from the cosines between texts and images."""
        return np.asarray(cosines * self._scale + self._bias, np.float32)

    def tile(self, image: Image.Image) -> Image.Image:
        """The square that the image encoder sees."""
        size = (self._side, self._side)
        return image.convert("RGB").resize(size, Image.Resampling.BICUBIC, reducing_gap=3.0)

    def patches(self, image: Image.Image, layers: int) -> Floats:
        """What the first `layers` layers make of each patch: [rows, columns, width]."""
        if layers not in self._patch_encoders:
            self._patch_encoders[layers] = self._networks.patch_encoder(layers)
        return self._patch_encoders[layers](np.array(self.tile(image)))

    def _tokens(self, text: str) -> tuple[int, ...]:
        """As in SigLIP's training: lower case, no punctuation, padded to the whole context.

        The pads cannot be skipped or merged: the model uses them as working memory.
        """
        words = text.encode(errors="replace").decode().lower().translate(_NO_PUNCTUATION)
        tokens = self._tokenizer.encode(words, add_special_tokens=False).ids[: self._context - 1]
        return (*tokens, *[_PAD] * (self._context - len(tokens)))

    def _encode_tokens(self, tokens: tuple[int, ...]) -> Floats:
        # Reading single rows keeps the table, 100 MB, out of memory.
        with safe_open(self._checkpoint, "np") as file:
            table = file.get_slice("text_model.embeddings.token_embedding.weight")
            rows = np.concatenate([table[token : token + 1] for token in tokens])
        return _unit(self._text_encoder(rows))

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer.from_file(str(self.folder / "tokenizer.json"))

    @cached_property
    def _networks(self) -> _Networks:
        if self._device == "cpu":
            from tellwise.vision.networks.siglip import Siglip

            return Siglip(self.folder, self.name)
        from tellwise.vision.torch_networks.siglip import Siglip as TorchSiglip

        return TorchSiglip(self.folder, self._device)

    @cached_property
    def _image_encoder(self) -> Encoder:
        return self._networks.image_encoder()

    @cached_property
    def _text_encoder(self) -> Encoder:
        return self._networks.text_encoder()


def default_matcher(device: str = "cpu") -> Matcher:
    return Matcher(SIGLIP.folder(), SIGLIP.name, device)


def _unit(vector: Floats) -> Floats:
    return np.asarray(vector / np.linalg.norm(vector), np.float32)

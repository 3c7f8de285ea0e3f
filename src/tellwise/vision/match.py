"""How well a text fits an image, by SigLIP (Zhai et al. 2023)."""

import string
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image
from safetensors import safe_open
from tokenizers import Tokenizer

from tellwise.arrays import Floats
from tellwise.hub import Pinned

SIGLIP = Pinned(
    "google/siglip-base-patch16-224",
    "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    ("config.json", "tokenizer.json", "model.safetensors"),
    "0.8 GB",
)

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_PAD = "</s>"
_STAND_INS = 64
# Attention's cost grows with the square of the rows in a pass.
_ROWS_A_PASS = 192
_UNSEEN = -1e9


class Matcher:
    """A folder that holds a SigLIP checkpoint. `name` tells it apart in caches.

    Each encoder is loaded when it is first needed.
    """

    def __init__(self, folder: Path, name: str) -> None:
        self.folder = folder
        self.name = name
        self._checkpoint = folder / "model.safetensors"
        with safe_open(self._checkpoint, "np") as file:
            self._scale = float(np.exp(file.get_tensor("logit_scale").item()))
            self._bias = float(file.get_tensor("logit_bias").item())
            self._positions = file.get_tensor("text_model.embeddings.position_embedding.weight")
            patches = file.get_slice("vision_model.embeddings.position_embedding.weight")
            kernel = file.get_slice("vision_model.embeddings.patch_embedding.weight")
            self._side = round(patches.get_shape()[0] ** 0.5) * kernel.get_shape()[-1]

    def embed_image(self, image: Image.Image) -> Floats:
        """[width], of unit length."""
        return _unit(self._encode(image)[0][0])

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        """[texts, width], each of unit length. Tokens past the model's context are not read."""
        distinct = {text: index for index, text in enumerate(dict.fromkeys(texts))}
        if not distinct:
            return np.zeros((0, self._positions.shape[1]), np.float32)
        embeddings = [self._embed_pass(some) for some in _passes(map(self._rows, distinct))]
        return _unit(np.concatenate(embeddings))[[distinct[text] for text in texts]]

    def logits(self, image_embedding: Floats, texts: Sequence[str]) -> Floats:
        """For each text, the log-odds that it is this image's caption."""
        return self.embed_texts(texts) @ image_embedding * self._scale + self._bias

    def _encode(self, image: Image.Image) -> tuple[Floats, ...]:
        size = (self._side, self._side)
        tile = image.convert("RGB").resize(size, Image.Resampling.BICUBIC, reducing_gap=3.0)
        return self._image_encoder(np.array(tile))

    def _rows(self, text: str) -> tuple[Floats, Floats]:
        """The encoder's input for a text, and how many positions each row stands for."""
        words = text.encode(errors="replace").decode().lower().translate(_NO_PUNCTUATION)
        context = len(self._positions)
        tokens = self._tokenizer.encode(words, add_special_tokens=False).ids[: context - 1]
        pads = np.arange(len(tokens), context - 1)
        runs = [run for run in np.array_split(pads, _STAND_INS) if len(run)]
        runs = [*np.arange(len(tokens))[:, None], *runs, np.array([context - 1])]
        tokens += [self._tokenizer.token_to_id(_PAD)] * (len(runs) - len(tokens))
        with safe_open(self._checkpoint, "np") as file:
            table = file.get_slice("text_model.embeddings.token_embedding.weight")
            rows = np.concatenate([table[token : token + 1] for token in tokens])
        rows += [self._positions[run].mean(axis=0) for run in runs]
        return rows, np.array([len(run) for run in runs], np.float32)

    def _embed_pass(self, texts: list[tuple[Floats, Floats]]) -> Floats:
        rows, counts = (np.concatenate(parts) for parts in zip(*texts, strict=True))
        lengths = [len(own) for own, _ in texts]
        owners = np.repeat(np.arange(len(texts)), lengths)
        bias = np.where(owners[:, None] == owners, np.log(counts), np.float32(_UNSEEN))
        return self._text_encoder(rows, bias, np.cumsum(lengths) - 1)[0]

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer.from_file(str(self.folder / "tokenizer.json"))

    @cached_property
    def _image_encoder(self) -> Callable[..., tuple[Floats, ...]]:
        from tellwise.vision.networks.siglip import image_encoder

        return image_encoder(self.folder, self.name)

    @cached_property
    def _text_encoder(self) -> Callable[..., tuple[Floats, ...]]:
        from tellwise.vision.networks.siglip import text_encoder

        return text_encoder(self.folder, self.name)


def default_matcher() -> Matcher:
    return Matcher(SIGLIP.folder(), SIGLIP.name)


def _passes(texts: Iterator[tuple[Floats, Floats]]) -> Iterator[list[tuple[Floats, Floats]]]:
    some: list[tuple[Floats, Floats]] = []
    for text in texts:
        if sum(len(rows) for rows, _ in some) >= _ROWS_A_PASS:
            yield some
            some = []
        some.append(text)
    yield some


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32)

"""The frozen vision-language model: its files, sizes and weights."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from tokenizers import Tokenizer

from tellwise.arrays import Floats, Ints, Pixels, interpolation
from tellwise.hub import Pinned
from tellwise.models.engine.weights import Table, read_weight

SMOLVLM = Pinned(
    "HuggingFaceTB/SmolVLM-500M-Instruct",
    "753c1752602b5e739af7a7fa6947a635051897a3",
    ("config.json", "tokenizer.json", "model.safetensors"),
    "1.0 GB",
)

VISION = "model.vision_model"
TEXT = "model.text_model"


@dataclass(frozen=True)
class Features:
    """What the encoder makes of one tile."""

    tokens: Floats  # [tokens, decoder width], row by row
    patches: ArrayLike
    """[side, side, encoder width]: finer, for pooling regions from. A GPU keeps them until read."""


@dataclass(frozen=True)
class EncoderShape:
    layers: int
    width: int
    heads: int
    image_size: int
    patch_size: int
    shuffle: int  # this many cells a side of the grid become one image token
    grid_side: int  # the patches are stretched to a grid of this side, if they are fewer
    epsilon: float

    @property
    def patches_per_side(self) -> int:
        return self.image_size // self.patch_size

    @property
    def tokens_per_side(self) -> int:
        return self.grid_side // self.shuffle

    @property
    def stretch(self) -> Floats:
        """[grid side, patches a side]"""
        places = (np.arange(self.grid_side) + 0.5) / self.grid_side
        return interpolation(places, self.patches_per_side)


@dataclass(frozen=True)
class DecoderShape:
    layers: int
    width: int
    heads: int
    key_heads: int
    head_width: int
    mlp_width: int
    rope_base: float
    epsilon: float

    @property
    def projections(self) -> dict[str, tuple[int, int]]:
        """The input and output width of each of a layer's four (fused) projections."""
        attended = self.heads * self.head_width
        return {
            "qkv": (self.width, attended + 2 * self.key_heads * self.head_width),
            "out": (attended, self.width),
            "gate_up": (self.width, 2 * self.mlp_width),
            "down": (self.mlp_width, self.width),
        }

    @property
    def rope_frequencies(self) -> Floats:
        exponents = np.arange(0, self.head_width, 2) / self.head_width
        return np.tile(self.rope_base**-exponents, 2).astype(np.float32)


_DECODER_PARTS = {
    "qkv": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "out": ("self_attn.o_proj",),
    "gate_up": ("mlp.gate_proj", "mlp.up_proj"),
    "down": ("mlp.down_proj",),
}
_ENCODER_PARTS = {
    "qkv": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "out": ("self_attn.out_proj",),
    "up": ("mlp.fc1",),
    "down": ("mlp.fc2",),
}


class BaseModel:
    """A folder that holds an Idefics3 checkpoint. `name` tells it apart in caches and adapters."""

    def __init__(self, folder: Path, name: str) -> None:
        self.folder = folder
        self.name = name
        self._checkpoint = folder / "model.safetensors"
        self._pieces: dict[int, str] = {}
        config = json.loads((folder / "config.json").read_bytes())
        vision, text = config["vision_config"], config["text_config"]
        self.encoder = EncoderShape(
            layers=vision["num_hidden_layers"],
            width=vision["hidden_size"],
            heads=vision["num_attention_heads"],
            image_size=vision["image_size"],
            patch_size=vision["patch_size"],
            shuffle=config["scale_factor"],
            grid_side=vision["image_size"] // vision["patch_size"],
            epsilon=vision["layer_norm_eps"],
        )
        self.decoder = DecoderShape(
            layers=text["num_hidden_layers"],
            width=text["hidden_size"],
            heads=text["num_attention_heads"],
            key_heads=text["num_key_value_heads"],
            head_width=text["head_dim"],
            mlp_width=text["intermediate_size"],
            rope_base=text["rope_theta"],
            epsilon=text["rms_norm_eps"],
        )

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer.from_file(str(self.folder / "tokenizer.json"))

    def tokens(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def piece(self, token: int) -> str:
        """A token's text; empty for a special one."""
        if token not in self._pieces:
            self._pieces[token] = self.tokenizer.decode([token])
        return self._pieces[token]

    def pixels(self, image: Image.Image) -> Pixels:
        """The one square tile that the encoder sees: [side, side, 3]."""
        side = self.encoder.image_size
        return np.array(image.resize((side, side), Image.Resampling.LANCZOS, reducing_gap=3.0))

    def weight(self, name: str) -> Floats:
        return read_weight(self._checkpoint, name)

    @cached_property
    def _embeddings(self) -> Table:
        return Table(self._checkpoint, f"{TEXT}.embed_tokens.weight", self.name)

    def embed(self, tokens: Ints | list[int]) -> Floats:
        rows = np.array(list(map(self._embeddings.row, np.ravel(tokens).tolist())), np.float32)
        return rows.reshape(*np.shape(tokens), self.decoder.width)

    @cached_property
    def connector(self) -> Floats:
        """From a square of patches, flattened, to an image token."""
        return self.weight("model.connector.modality_projection.proj.weight")

    def readout(self) -> Floats:
        """The output layer, less its mean row: that changes no probability and rounds better."""
        weight = self.weight("lm_head.weight")
        weight -= weight.mean(axis=0)
        return weight

    def decoder_projection(self, layer: int, projection: str) -> Floats:
        names = (f"{TEXT}.layers.{layer}.{part}" for part in _DECODER_PARTS[projection])
        return np.concatenate([self.weight(f"{name}.weight") for name in names])

    def encoder_projection(self, layer: int, projection: str) -> tuple[Floats, Floats]:
        names = [f"{VISION}.encoder.layers.{layer}.{part}" for part in _ENCODER_PARTS[projection]]
        return (
            np.concatenate([self.weight(f"{name}.weight") for name in names]),
            np.concatenate([self.weight(f"{name}.bias") for name in names]),
        )

    def patch_embedding(self) -> tuple[Floats, Floats]:
        """Weight and bias (positions included) over raw bytes ordered row, column, channel."""
        kernel = self.weight(f"{VISION}.embeddings.patch_embedding.weight")
        weight = kernel.transpose(0, 2, 3, 1).reshape(len(kernel), -1)
        bias = self.weight(f"{VISION}.embeddings.patch_embedding.bias")
        positions = self.weight(f"{VISION}.embeddings.position_embedding.weight")
        # The model expects pixels as byte / 127.5 - 1.
        return weight / np.float32(127.5), positions + bias - weight.sum(axis=1)


def default_base() -> BaseModel:
    return BaseModel(SMOLVLM.folder(), SMOLVLM.name)

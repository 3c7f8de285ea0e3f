"""SigLIP's image and text encoders as OpenVINO graphs, built straight from the checkpoint."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import openvino as ov
import openvino.opset13 as ops
from safetensors import safe_open

from tellwise.arrays import Floats
from tellwise.graphs.nodes import Node, floats, frozen, project, reshape
from tellwise.graphs.prepare import has_fast_integers, prepared
from tellwise.vision.layouts import Encoder, siglip_config

# Raise this with any change to these graphs, so that prepared ones are rebuilt.
_VERSION = 3


class Siglip:
    """Opens the encoders of the checkpoint in a folder. `name` tells it apart in the cache."""

    def __init__(self, folder: Path, name: str) -> None:
        self._name = name
        self._tower = partial(_Tower, folder)

    def image_encoder(self) -> Encoder:
        return self._encoder("image matcher", lambda: _image_graph(self._tower("vision")))

    def patch_encoder(self, layers: int) -> Encoder:
        name = f"patch encoder-{layers}"
        return self._encoder(name, lambda: _patch_graph(self._tower("vision"), layers))

    def text_encoder(self) -> Encoder:
        return self._encoder("text matcher", lambda: _text_graph(self._tower("text")))

    def _encoder(self, name: str, build: Callable[[], ov.Model]) -> Encoder:
        model = prepared(self._name, f"{name}-{_VERSION}", build)
        # A request serves one call at a time, so threads cannot share one.
        return lambda given: model.create_infer_request().infer(given)[0]


class _Tower:
    """The parts that both encoders are made of. States are [1, rows, width]."""

    def __init__(self, folder: Path, kind: str) -> None:
        config = siglip_config(folder, kind)
        self.layers = [f"encoder.layers.{n}" for n in range(int(config["num_hidden_layers"]))]
        self._heads = int(config["num_attention_heads"])
        self._epsilon = config["layer_norm_eps"]
        self._checkpoint = folder / "model.safetensors"
        self._prefix = f"{kind}_model"

    def weight(self, name: str) -> Floats:
        with safe_open(self._checkpoint, "np") as checkpoint:
            return np.asarray(checkpoint.get_tensor(f"{self._prefix}.{name}"), np.float32)

    def affine(self, *names: str) -> tuple[Floats, Floats]:
        """The weight and bias of one layer, or of several stacked."""
        return (
            np.concatenate([self.weight(f"{name}.weight") for name in names]),
            np.concatenate([self.weight(f"{name}.bias") for name in names]),
        )

    def normal(self, hidden: Node) -> Node:
        return ops.mvn(hidden, [-1], True, self._epsilon, "inside_sqrt")

    def norm(self, hidden: Node, name: str) -> Node:
        gain, shift = self.affine(name)
        return ops.add(ops.multiply(self.normal(hidden), floats(gain)), floats(shift))

    def attend(self, query: Node, key: Node, value: Node) -> Node:
        parts = (
            ops.transpose(reshape(part, 1, 0, self._heads, -1), [0, 2, 1, 3])
            for part in (query, key, value)
        )
        attended = ops.scaled_dot_product_attention(*parts)
        return reshape(ops.transpose(attended, [0, 2, 1, 3]), 1, 0, -1)

    def layer(self, hidden: Node, name: str, *, last_row: bool = False) -> Node:
        """The next states, of every row or only of the last."""
        weight, bias = self.affine(*(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        qkv = _linear(self.norm(hidden, f"{name}.layer_norm1"), weight, bias)
        query, key, value = ops.split(qkv, 2, 3).outputs()
        attended = self.attend(query, key, value)
        if last_row:
            hidden, attended = (ops.gather(node, [-1], 1) for node in (hidden, attended))
        out = _linear(attended, *self.affine(f"{name}.self_attn.out_proj"), one_row=last_row)
        hidden = ops.add(hidden, out)
        refined = self.mlp(self.norm(hidden, f"{name}.layer_norm2"), name, one_row=last_row)
        return ops.add(hidden, refined)

    def mlp(self, hidden: Node, name: str, *, one_row: bool = False) -> Node:
        wide = _linear(hidden, *self.affine(f"{name}.mlp.fc1"), one_row=one_row)
        return _linear(_gelu(wide), *self.affine(f"{name}.mlp.fc2"), one_row=one_row)


def _linear(hidden: Node, weight: Floats, bias: Floats, *, one_row: bool = False) -> Node:
    """For one row, integers would save nothing worth their rounding."""
    product = frozen(hidden, weight, integers=has_fast_integers() and not one_row)
    return ops.add(product, floats(bias))


def _gelu(node: Node) -> Node:
    """The usual tanh form, written with a sigmoid, which AVX2 computes three times as fast."""
    slope = ops.add(ops.multiply(ops.multiply(node, node), floats(0.044715)), floats(1))
    inner = ops.multiply(ops.multiply(node, slope), floats((8 / np.pi) ** 0.5))
    return ops.multiply(node, ops.sigmoid(inner))


def _image_graph(tower: _Tower) -> ov.Model:
    pixels, hidden = _patches(tower, len(tower.layers))
    return ov.Model([_pooled(tower, tower.norm(hidden, "post_layernorm"))], [pixels])


def _patch_graph(tower: _Tower, layers: int) -> ov.Model:
    pixels, hidden = _patches(tower, layers)
    side = math.isqrt(hidden.shape[1])
    return ov.Model([reshape(tower.normal(hidden), side, side, -1)], [pixels])


def _patches(tower: _Tower, layers: int) -> tuple[Node, Node]:
    """The input, and its states after this many layers."""
    kernel, bias = tower.affine("embeddings.patch_embedding")
    positions = tower.weight("embeddings.position_embedding.weight")
    side, patch = math.isqrt(len(positions)), kernel.shape[-1]
    pixels = ops.parameter([side * patch, side * patch, 3], np.uint8)
    scaled = ops.subtract(ops.divide(ops.convert(pixels, np.float32), floats(127.5)), floats(1))
    squares = ops.transpose(reshape(scaled, side, patch, side, -1), [0, 2, 1, 3])
    weight = floats(kernel.transpose(0, 2, 3, 1).reshape(len(kernel), -1))
    hidden = ops.add(
        project(reshape(squares, 1, side * side, -1), weight), floats(positions + bias)
    )
    for name in tower.layers[:layers]:
        hidden = tower.layer(hidden, name)
    return pixels, hidden


def _pooled(tower: _Tower, patches: Node) -> Node:
    """One learned query attends to the patches."""
    weight, bias = (tower.weight(f"head.attention.in_proj_{part}") for part in ("weight", "bias"))
    width = weight.shape[1]
    query = floats(tower.weight("head.probe") @ weight[:width].T + bias[:width])
    key, value = ops.split(_linear(patches, weight[width:], bias[width:]), 2, 2).outputs()
    attended = tower.attend(query, key, value)
    pooled = _linear(attended, *tower.affine("head.attention.out_proj"), one_row=True)
    refined = tower.mlp(tower.norm(pooled, "head.layernorm"), "head", one_row=True)
    return reshape(ops.add(pooled, refined), -1)


def _text_graph(tower: _Tower) -> ov.Model:
    positions = tower.weight("embeddings.position_embedding.weight")
    tokens = ops.parameter(list(positions.shape), np.float32)
    hidden = ops.add(tokens, floats(positions[None]))
    for name in tower.layers:
        hidden = tower.layer(hidden, name, last_row=name == tower.layers[-1])
    final = tower.norm(hidden, "final_layer_norm")
    return ov.Model([reshape(_linear(final, *tower.affine("head"), one_row=True), -1)], [tokens])

"""SigLIP's image and text encoders in torch, with the interface of `networks.siglip`."""

from functools import partial
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from tellwise.arrays import Floats, Pixels
from tellwise.vision.layouts import Encoder, siglip_config
from tellwise.vision.torch_networks.checkpoint import Checkpoint, attend


class Siglip:
    def __init__(self, folder: Path, device: str) -> None:
        self._vision, self._text = (_Tower(folder, kind, device) for kind in ("vision", "text"))

    def image_encoder(self) -> Encoder:
        return self._vision.embed_image

    def patch_encoder(self, layers: int) -> Encoder:
        return partial(self._vision.patches, layers=layers)

    def text_encoder(self) -> Encoder:
        return self._text.embed_text


class _Tower:
    """One of the two encoders: `kind` is "vision" or "text". States are [rows, width]."""

    def __init__(self, folder: Path, kind: str, device: str) -> None:
        config = siglip_config(folder, kind)
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self._weights = Checkpoint(folder, device, config["layer_norm_eps"], f"{kind}_model.")

    def embed_image(self, pixels: Pixels | Floats) -> Floats:
        """One learned query attends to the patches."""
        weights = self._weights
        patches = weights.norm(self._states(self._embedded(pixels), self._layers), "post_layernorm")
        parts = zip(
            (weights["head.probe"][0], patches, patches),
            weights["head.attention.in_proj_weight"].chunk(3),
            weights["head.attention.in_proj_bias"].chunk(3),
            strict=True,
        )
        attended = attend(self._heads, *(functional.linear(*each) for each in parts))
        pooled = weights.linear(attended, "head.attention.out_proj")
        return (pooled + self._mlp(weights.norm(pooled, "head.layernorm"), "head"))[0].cpu().numpy()

    def patches(self, pixels: Pixels | Floats, layers: int) -> Floats:
        states = self._weights.normal(self._states(self._embedded(pixels), layers))
        side = round(len(states) ** 0.5)
        return states.reshape(side, side, -1).cpu().numpy()

    def embed_text(self, embedded: Pixels | Floats) -> Floats:
        weights = self._weights
        last = self._states(torch.tensor(embedded, device=weights.device), self._layers)[-1]
        return weights.linear(weights.norm(last, "final_layer_norm"), "head").cpu().numpy()

    def _embedded(self, pixels: Pixels | Floats) -> Tensor:
        weights, name = self._weights, "embeddings.patch_embedding"
        planes = torch.tensor(pixels, device=weights.device).permute(2, 0, 1) / 127.5 - 1
        side = weights[f"{name}.weight"].shape[-1]
        return weights.linear(functional.unfold(planes, side, stride=side).T, name)

    def _states(self, hidden: Tensor, layers: int) -> Tensor:
        weights = self._weights
        hidden = hidden + weights["embeddings.position_embedding.weight"]
        for name in (f"encoder.layers.{index}" for index in range(layers)):
            normal = weights.norm(hidden, f"{name}.layer_norm1")
            hidden = hidden + weights.attention(f"{name}.self_attn", self._heads, *[normal] * 3)
            hidden = hidden + self._mlp(weights.norm(hidden, f"{name}.layer_norm2"), name)
        return hidden

    def _mlp(self, hidden: Tensor, name: str) -> Tensor:
        wide = functional.gelu(self._weights.linear(hidden, f"{name}.mlp.fc1"), approximate="tanh")
        return self._weights.linear(wide, f"{name}.mlp.fc2")

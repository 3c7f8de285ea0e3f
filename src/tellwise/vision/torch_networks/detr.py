"""DETR (Carion et al. 2020) in torch, with the interface of `networks.detr`."""

import json
from itertools import count, takewhile
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from tellwise.arrays import Floats, Pixels
from tellwise.vision import layouts
from tellwise.vision.torch_networks.checkpoint import Checkpoint


class Detr:
    def __init__(self, folder: Path, device: str) -> None:
        self._config = json.loads((folder / "config.json").read_bytes())
        self.labels = {int(index): str(label) for index, label in self._config["id2label"].items()}
        self._weights = Checkpoint(folder, device, layouts.EPSILON)
        self._backbone = Checkpoint(folder, device, layouts.EPSILON, layouts.DETR_BACKBONE)

    def __call__(self, pixels: Pixels) -> tuple[Floats, Floats]:
        """Each query's probabilities [queries, labels] and box (centre, then sides, in shares)."""
        weights, config = self._weights, self._config
        planes = _resnet(pixels, self._backbone)
        cells = weights.linear(planes.flatten(1).T, "model.input_projection")
        waves = layouts.cell_positions(planes.shape[1], planes.shape[2], config["d_model"])
        positions = torch.tensor(waves[0], device=weights.device)
        for layer in (f"model.encoder.layers.{at}" for at in range(config["encoder_layers"])):
            cells = self._attend(cells, positions, cells, positions, f"{layer}.self_attn")
            cells = self._feed_forward(cells, layer)

        queries = weights["model.query_position_embeddings.weight"]
        found = torch.zeros_like(queries)
        for layer in (f"model.decoder.layers.{at}" for at in range(config["decoder_layers"])):
            found = self._attend(found, queries, found, queries, f"{layer}.self_attn")
            found = self._attend(found, queries, cells, positions, f"{layer}.encoder_attn")
            found = self._feed_forward(found, layer)
        found = weights.norm(found, "model.decoder.layernorm")

        scores = weights.linear(found, "class_labels_classifier").softmax(1)
        for index in (0, 1):
            found = weights.linear(found, f"bbox_predictor.layers.{index}").relu()
        boxes = weights.linear(found, "bbox_predictor.layers.2").sigmoid()
        return scores[:, :-1].cpu().numpy(), boxes.cpu().numpy()  # the last class is "nothing"

    def _attend(
        self, hidden: Tensor, at: Tensor, source: Tensor, source_at: Tensor, name: str
    ) -> Tensor:
        heads = self._config[f"{name.split('.')[1]}_attention_heads"]
        change = self._weights.attention(name, heads, hidden + at, source + source_at, source)
        return self._weights.norm(hidden + change, f"{name}_layer_norm")

    def _feed_forward(self, hidden: Tensor, layer: str) -> Tensor:
        weights = self._weights
        change = weights.linear(weights.linear(hidden, f"{layer}.fc1").relu(), f"{layer}.fc2")
        return weights.norm(hidden + change, f"{layer}.final_layer_norm")


def _resnet(pixels: Pixels, weights: Checkpoint) -> Tensor:
    """Bytes [height, width, 3] to features [channels, rows, columns]."""

    def convolve(planes: Tensor, name: str, stride: int = 1) -> Tensor:
        kernel, norm = weights[f"{name}.weight"], layouts.batch_norm_after(name)
        product = functional.conv2d(planes, kernel, stride=stride, padding=kernel.shape[-1] // 2)
        parts = ("running_mean", "running_var", "weight", "bias")
        mean, variance, gain, bias = (weights[f"{norm}.{part}"] for part in parts)
        return functional.batch_norm(product, mean, variance, gain, bias, eps=layouts.EPSILON)

    normal = (pixels - layouts.IMAGENET_MEAN) / layouts.IMAGENET_DEVIATION
    planes = torch.tensor(normal, device=weights.device).permute(2, 0, 1)[None]
    planes = functional.max_pool2d(convolve(planes, "conv1", 2).relu(), 3, 2, 1)
    for stage in (1, 2, 3, 4):
        blocks = (f"layer{stage}.{index}" for index in count())
        for block in takewhile(lambda name: f"{name}.conv1.weight" in weights, blocks):
            stride = 2 if stage > 1 and block.endswith(".0") else 1
            narrow = convolve(convolve(planes, f"{block}.conv1").relu(), f"{block}.conv2", stride)
            if f"{block}.downsample.0.weight" in weights:
                planes = convolve(planes, f"{block}.downsample.0", stride)
            planes = (planes + convolve(narrow.relu(), f"{block}.conv3")).relu()
    return planes[0]

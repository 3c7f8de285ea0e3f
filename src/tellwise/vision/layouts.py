"""Facts about the published checkpoints, which their OpenVINO and torch networks share."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from tellwise.arrays import Floats, Pixels

Encoder = Callable[[Pixels | Floats], Floats]

DETR_BACKBONE = "model.backbone.conv_encoder.model."
EPSILON = 1e-5
"""Of DETR's layer norms and ResNet's batch norms."""
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32) * 255

_LONGEST_WAVE = 10_000
# A configuration leaves out whatever is as in the base model.
_SIGLIP_DEFAULTS = {"num_hidden_layers": 12, "num_attention_heads": 12, "layer_norm_eps": 1e-6}


def siglip_config(folder: Path, kind: str) -> dict[str, Any]:
    """Of the "vision" or the "text" encoder."""
    return {
        **_SIGLIP_DEFAULTS,
        **json.loads((folder / "config.json").read_bytes())[f"{kind}_config"],
    }


def batch_norm_after(convolution: str) -> str:
    """By torchvision's names."""
    return convolution.replace("conv", "bn").replace("downsample.0", "downsample.1")


def cell_positions(rows: int, columns: int, width: int) -> Floats:
    """DETR's sines and cosines of each cell's row, then of its column: [1, cells, width]."""
    places = (np.indices((rows, columns)).reshape(2, -1).T + 1) / (rows, columns)
    frequencies = 2 * np.pi * _LONGEST_WAVE ** -np.linspace(0, 1, width // 4, endpoint=False)
    angles = places[:, :, None] * frequencies
    waves = np.stack([np.sin(angles), np.cos(angles)], axis=-1)
    return waves.reshape(1, -1, width).astype(np.float32)

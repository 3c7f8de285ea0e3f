"""Layers that run straight from a checkpoint's weights, by their names."""

from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional


class Checkpoint:
    """Each weight goes to the device when it is first used."""

    def __init__(self, folder: Path, device: str, epsilon: float, prefix: str = "") -> None:
        self.device = torch.device(device.removeprefix("torch-"))
        self._file, self._prefix, self._epsilon = folder / "model.safetensors", prefix, epsilon
        self._loaded: dict[str, Tensor] = {}
        with safe_open(self._file, "pt") as file:
            self._names = frozenset(file.keys())

    def __contains__(self, name: str) -> bool:
        return self._prefix + name in self._names

    def __getitem__(self, name: str) -> Tensor:
        if name not in self._loaded:
            with safe_open(self._file, "pt") as file:
                self._loaded[name] = file.get_tensor(self._prefix + name).float().to(self.device)
        return self._loaded[name]

    def linear(self, hidden: Tensor, name: str) -> Tensor:
        return functional.linear(hidden, self[f"{name}.weight"].flatten(1), self[f"{name}.bias"])

    def normal(self, hidden: Tensor) -> Tensor:
        return functional.layer_norm(hidden, hidden.shape[-1:], eps=self._epsilon)

    def norm(self, hidden: Tensor, name: str) -> Tensor:
        return self.normal(hidden) * self[f"{name}.weight"] + self[f"{name}.bias"]

    def attention(self, name: str, heads: int, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        """With its four projections, on [rows, width]."""
        given = {"q": query, "k": key, "v": value}
        projected = [self.linear(rows, f"{name}.{part}_proj") for part, rows in given.items()]
        return self.linear(attend(heads, *projected), f"{name}.out_proj")


def attend(heads: int, *parts: Tensor) -> Tensor:
    """From queries, keys and values, each [rows, width]."""
    query, key, value = (
        torch.unflatten(each, 1, (heads, -1)).transpose(0, 1)[None] for each in parts
    )
    return functional.scaled_dot_product_attention(query, key, value)[0].transpose(0, 1).flatten(1)

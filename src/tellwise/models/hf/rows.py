"""Runs a transformers network on many texts at once, each after a picture that was read once."""

import copy
import inspect
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import DynamicCache

from tellwise.errors import ModelError
from tellwise.models.interruption import checkpoint

_ATTENTION = {"full_attention", "sliding_attention"}


class Prefix(NamedTuple):
    """A picture that the network has read."""

    kv_cache: Any
    length: int
    next_position: int
    """Less than the length where a picture's tokens share positions, as in Qwen-VL."""


def can_stack(network: Any) -> bool:
    """Whether its memory is all keys and values, which can be padded to share a batch."""
    layers = getattr(network.config.get_text_config(), "layer_types", None)
    return set(layers or ()) <= _ATTENTION


def window_of(network: Any) -> float:
    """How many tokens back its narrowest layer attends. Padding inside a row counts as tokens."""
    return getattr(network.config.get_text_config(), "sliding_window", None) or math.inf


def prefill(network: Any, inputs: Any) -> Prefix:
    # Without a config the cache keeps every token, even in layers with a sliding window.
    kv_cache = DynamicCache(config=None if can_stack(network) else network.config)
    with _running():
        inputs = inputs.to(device=network.device, dtype=network.dtype)
        network(**inputs, **_caching(network, kv_cache), logits_to_keep=1)
    length = inputs["input_ids"].shape[1]
    shift = getattr(network.base_model, "rope_deltas", None)
    return Prefix(kv_cache, length, length + (0 if shift is None else int(shift.item())))


class Rows:
    """A batch of texts that grow together. It has a row for each prefix at first."""

    def __init__(self, network: Any, prefixes: Sequence[Prefix]) -> None:
        self._network, device = network, network.device
        longest = max(each.length for each in prefixes)
        with _running():
            self._kv_cache = _stacked(prefixes, longest)
        padding = torch.tensor([[longest - each.length] for each in prefixes], device=device)
        self._mask = (torch.arange(longest, device=device) >= padding).long()
        self._positions = torch.tensor([[each.next_position] for each in prefixes], device=device)

    def read(self, texts: Sequence[Sequence[int]], last: int = 1) -> Tensor:
        """Add tokens to each row. Gives what may follow its last ones: [rows, last, vocabulary]."""
        longest, device = max(map(len, texts)), self._network.device
        tokens = [[text[0]] * (longest - len(text)) + list(text) for text in texts]
        is_real = [[0] * (longest - len(text)) + [1] * len(text) for text in texts]
        mask = torch.tensor(is_real, device=device)
        positions = self._positions + mask.cumsum(1) - 1
        self._mask, self._positions = torch.cat([self._mask, mask], 1), positions[:, -1:] + 1
        with _running():
            logits: Tensor = self._network(
                input_ids=torch.tensor(tokens, device=device),
                attention_mask=self._mask,
                position_ids=positions,
                logits_to_keep=last,
                **_caching(self._network, self._kv_cache),
            ).logits
            return logits[:, -last:].float().log_softmax(-1)

    def keep(self, rows: Sequence[int]) -> None:
        """Go on with these, of which some may be named twice."""
        if list(rows) == list(range(len(self._mask))):
            return
        chosen = torch.tensor(rows, device=self._network.device)
        with _running():
            self._kv_cache.reorder_cache(chosen)
        self._mask, self._positions = self._mask[chosen], self._positions[chosen]


def _caching(network: Any, kv_cache: Any) -> dict[str, Any]:
    """transformers is renaming this keyword."""
    name = (
        "cache" if "cache" in inspect.signature(network.forward).parameters else "past_key_values"
    )
    return {name: kv_cache, "use_cache": True}


def _stacked(prefixes: Sequence[Prefix], length: int) -> Any:
    if len(prefixes) == 1:
        return copy.deepcopy(prefixes[0].kv_cache)
    stacked = DynamicCache()
    for at, layers in enumerate(zip(*(each.kv_cache.layers for each in prefixes), strict=True)):
        keys, values = (
            torch.cat([_padded(getattr(layer, part), length) for layer in layers])
            for part in ("keys", "values")
        )
        stacked.update(keys, values, at)
    return stacked


def _padded(states: Tensor, length: int) -> Tensor:
    """[1, heads, tokens, head width], padded before its first token."""
    return torch.nn.functional.pad(states, (0, 0, length - states.shape[2], 0))


@contextmanager
def _running() -> Iterator[None]:
    checkpoint()
    try:
        with torch.no_grad():
            yield
    except torch.OutOfMemoryError as error:
        raise ModelError(
            "the GPU's memory ran out; use a smaller model, or --device cpu"
        ) from error

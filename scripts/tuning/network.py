"""The decoder over whole batches: many photos, each with several sentences after one prefix."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tellwise.images import load_image
from tellwise.models.engine import controls, prompt
from tellwise.models.engine.adapter import Adapter
from tellwise.models.engine.backend import HIDDEN, Tokens
from tellwise.models.engine.base import TEXT, BaseModel
from tellwise.models.engine.controls import Controls
from tellwise.models.engine.feature_cache import FeatureCache
from tellwise.models.engine.runtimes import open_encoder
from tellwise.models.engine.torch_backend.decoder import Decoder
from tellwise.models.engine.torch_backend.encoder import Encoder
from tellwise.models.engine.torch_backend.layers import Frozen, FrozenInt8
from tellwise.search.rules import FULL_STOPS

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")

_ON_GPU = DEVICE.type == "cuda"
_ENCODED_AT_ONCE = 32
_MOST_WORDS = 160


class Row(NamedTuple):
    """Tokens that follow a prefix. With no controls, the adapter is off."""

    tokens: Sequence[int]
    controls: Controls | None


@dataclass(frozen=True)
class Prefixes:
    memory: Tensor  # [layers, 2, photos, key heads, tokens, head width]
    is_real: Tensor  # [photos, tokens]; the rest is padding

    def __getitem__(self, photos: slice) -> "Prefixes":
        return Prefixes(self.memory[:, :, photos], self.is_real[photos])


def half() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=_ON_GPU)


def image_tokens(base: BaseModel, photos: Sequence[Path], kept: Path) -> dict[Path, Tensor]:
    """Each photo's tokens. On a GPU, those in the file `kept` are not encoded again."""
    if not _ON_GPU:
        cache = FeatureCache(base, "cpu", open_encoder(base, "cpu"))
        return {path: torch.from_numpy(cache[path].tokens).half() for path in photos}
    known = torch.load(kept, DEVICE, weights_only=True) if kept.exists() else {}
    if missing := sorted({str(path) for path in photos} - known.keys()):
        encoder, side = Encoder(base, torch.float16).to(DEVICE), base.encoder.image_size
        with ThreadPoolExecutor() as threads, torch.no_grad():
            tiles = threads.map(lambda path: base.pixels(load_image(path, min_side=side)), missing)
            for at in range(0, len(missing), _ENCODED_AT_ONCE):
                some = missing[at : at + _ENCODED_AT_ONCE]
                tokens, _ = encoder(_tensor(np.stack(list(islice(tiles, len(some))))))
                known.update(zip(some, tokens.bfloat16(), strict=True))
        torch.save(known, draft := kept.with_suffix(f".{id(known)}"))
        draft.replace(kept)
    return {path: known[str(path)] for path in photos}


class Network:
    def __init__(self, base: BaseModel, adapter: Adapter, *, int8: bool = not _ON_GPU) -> None:
        self.base = base
        torch.set_float32_matmul_precision("high")
        frozen = FrozenInt8 if int8 and FrozenInt8.is_supported() else Frozen
        dtype = torch.bfloat16 if _ON_GPU else torch.float32
        self.decoder = Decoder(base, adapter, frozen, dtype).to(DEVICE)
        self.decoder.readout.float()
        self.set_adapter(adapter)
        self._table = _tensor(base.weight(f"{TEXT}.embed_tokens.weight"))
        (self.opener,) = base.tokens(prompt.OPENER)
        pieces = [base.piece(token) for token in range(len(self._table))]
        self._is_space = np.array([piece == " " for piece in pieces])
        self._opens_word = np.array([it[:1] == " " and bool(it.strip()) for it in pieces])
        self._stops = np.array([piece in FULL_STOPS for piece in pieces])

    def set_adapter(self, adapter: Adapter) -> None:
        """In float32, which small steps need."""
        self.decoder.set_adapter(adapter)
        self.decoder.adapter.float().load_state_dict(
            {name: torch.tensor(weight) for name, weight in adapter.weights.items()}
        )

    @torch.no_grad()
    def prefixes(self, images: Sequence[Tensor], questions: Sequence[str] | None) -> Prefixes:
        """Each image and its question; with None, the images alone."""
        empty = np.zeros((0, self.base.decoder.width), np.float32)
        lead = prompt.prefix_tokens(self.base, empty).embeddings[0, : prompt.image_start(self.base)]
        parts = [_tensor(lead).expand(len(images), -1, -1), torch.stack(list(images)).float()]
        lengths = np.full(len(images), len(lead) + len(images[0]))
        if questions is not None:
            asked = [self.base.tokens(prompt.asking(question)) for question in questions]
            parts.append(self._table[_tensor(_padded(asked))])
            lengths += [len(tokens) for tokens in asked]
        embeddings = torch.cat(parts, 1)
        positions = torch.arange(embeddings.shape[1], device=DEVICE).expand(len(images), -1)
        off = embeddings.new_zeros(*positions.shape, controls.WIDTH)
        bias = _bias(positions[:, :, None] >= positions[:, None])
        with half():
            _, memory = self.decoder(Tokens(embeddings, positions, off, bias), None)
        return Prefixes(memory, positions < _tensor(lengths)[:, None])

    def states(self, prefixes: Prefixes, groups: Sequence[Sequence[Row]]) -> Tensor:
        """The final state of every token of every row, one after another: [tokens, width]."""
        ids = _tensor(_padded([[it for row in rows for it in row.tokens] for rows in groups]))
        depths = _padded([[at for row in rows for at in range(len(row.tokens))] for rows in groups])
        owners = _tensor(
            _padded(
                [[at + 1 for at, row in enumerate(rows) for _ in row.tokens] for rows in groups]
            )
        )
        features = np.zeros((*ids.shape, controls.WIDTH), np.float32)
        for group, rows in enumerate(groups):
            own = np.concatenate([self._features(row) for row in rows])
            features[group, : len(own)] = own
        is_sibling = (owners[:, :, None] == owners[:, None]).tril()
        sees = torch.cat([prefixes.is_real[:, None].expand(-1, ids.shape[1], -1), is_sibling], 2)
        positions = prefixes.is_real.sum(1, keepdim=True) + _tensor(depths)
        tokens = Tokens(self._table[ids], positions, _tensor(features), _bias(sees))
        with half():
            return self.decoder(tokens, prefixes.memory)[0][owners > 0]

    def logits(self, states: Tensor) -> Tensor:
        return self.decoder.readout(states)

    def logprobs(
        self, prefixes: Prefixes, groups: Sequence[Sequence[Row]], temperature: float = 1.0
    ) -> Tensor:
        """Of each row as an answer, token by token: [tokens]."""
        logits = self.logits(self.states(prefixes, self.shifted(groups))) / temperature
        return -functional.cross_entropy(logits, flat_tokens(groups), reduction="none")

    def shifted(self, groups: Sequence[Sequence[Row]]) -> list[list[Row]]:
        """What is read while each row is written."""
        return [[Row([self.opener, *it.tokens[:-1]], it.controls) for it in own] for own in groups]

    @torch.no_grad()
    def sample(
        self,
        prefixes: Prefixes,
        steering: Sequence[Sequence[Controls | None]],
        temperature: float,
        most_tokens: int,
        stop: int | None = None,
    ) -> list[list[Row]]:
        """A row for each of the controls, as many for every photo. It ends at `stop`, or else at
        a full stop. At a temperature of 0 it takes the likeliest token."""
        count, width = len(steering), len(steering[0])
        table = np.stack([[_feature_table(each) for each in own] for own in steering])
        photo, row = np.indices((count, width))
        shape, length = prefixes.memory.shape, prefixes.is_real.shape[1]
        memory = prefixes.memory.new_empty(*shape[:4], length + width * most_tokens, shape[5])
        memory[..., :length, :] = prefixes.memory
        sees = prefixes.is_real[:, None].expand(-1, width, -1)
        itself = torch.eye(width, dtype=torch.bool, device=DEVICE).expand(count, -1, -1)
        positions = prefixes.is_real.sum(1, keepdim=True).expand(-1, width)
        last, begun = np.full((count, width), self.opener), np.zeros((count, width), np.int64)
        written, lengths, is_open = [], begun.copy(), np.ones((count, width), bool)
        while is_open.any() and len(written) < most_tokens:
            held, sees = sees.shape[2], torch.cat([sees, itself], 2)
            features = _tensor(table[photo, row, np.minimum(begun, _MOST_WORDS - 1)])
            step = Tokens(self._table[_tensor(last)], positions, features, _bias(sees))
            with half():
                states, memory[..., held : held + width, :] = self.decoder(
                    step, memory[..., :held, :]
                )
            logits = self.logits(states)
            if temperature:
                logits = logits / temperature - torch.empty_like(logits).exponential_().log()
            before, last = last, logits.argmax(2).cpu().numpy()
            begun += self._opens_word[last] | self._is_space[before]
            written.append(last)
            lengths += is_open
            is_open &= ~self._stops[last] if stop is None else last != stop
            positions = positions + 1
        tokens = np.stack(written, 2)
        return [
            [Row(tokens[at, k, : lengths[at, k]].tolist(), each) for k, each in enumerate(own)]
            for at, own in enumerate(steering)
        ]

    def text(self, row: Row) -> str:
        return self.base.tokenizer.decode(list(row.tokens)).strip()

    def _features(self, row: Row) -> np.ndarray:
        tokens = np.array(row.tokens)
        begins = self._opens_word[tokens]
        begins[1:] |= self._is_space[tokens[:-1]]
        return _feature_table(row.controls)[np.minimum(begins.cumsum(), _MOST_WORDS - 1)]


def flat_tokens(groups: Sequence[Sequence[Row]]) -> Tensor:
    return _tensor(np.array([it for rows in groups for row in rows for it in row.tokens]))


def by_row(values: Tensor, groups: Sequence[Sequence[Row]]) -> Tensor:
    """Sums of the tokens' values: [rows]."""
    lengths = [len(row.tokens) for rows in groups for row in rows]
    rows = _tensor(np.repeat(np.arange(len(lengths)), lengths))
    return values.new_zeros(len(lengths)).index_add(0, rows, values)


@cache
def _feature_table(steering: Controls | None) -> np.ndarray:
    """By the number of words begun."""
    if steering is None:
        return np.zeros((_MOST_WORDS, controls.WIDTH), np.float32)
    last = min(steering.words[1] if steering.words else 0, _MOST_WORDS - 1)
    table = np.stack([steering.features(begun) for begun in range(last + 1)])
    return table[np.minimum(np.arange(_MOST_WORDS), last)]


def _padded(lists: Sequence[Sequence[int]]) -> np.ndarray:
    table = np.zeros((len(lists), max(map(len, lists))), np.int64)
    for at, own in enumerate(lists):
        table[at, : len(own)] = own
    return table


def _bias(sees: Tensor) -> Tensor:
    return torch.where(sees, 0.0, HIDDEN)


def _tensor(array: np.ndarray) -> Tensor:
    return torch.as_tensor(array, device=DEVICE)

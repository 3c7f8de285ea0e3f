"""BERT's layers (Devlin et al. 2019), and the pretrained models that fill them, chosen by name."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from tellwise.hub import Pinned

_FILES = ("tokenizer.json", "model.safetensors")
_EPSILON = 1e-12
_PUBLISHED_NAMES = {
    "attended": "attention.output.dense",
    "attended_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "norm": "output.LayerNorm",
}


@dataclass(frozen=True)
class Bert:
    source: Pinned
    width: int
    layers: int
    heads: int = 12


BERTS = {
    "minilm": Bert(
        Pinned(
            "sentence-transformers/all-MiniLM-L6-v2",
            "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
            _FILES,
            "90 MB",
        ),
        width=384,
        layers=6,
    ),
    "bert-base": Bert(
        Pinned(
            "google-bert/bert-base-uncased",
            "86b5e0934494bd15c9632b12f734a8a67f723594",
            _FILES,
            "440 MB",
        ),
        width=768,
        layers=12,
    ),
}


def layer_norm(width: int) -> nn.LayerNorm:
    return nn.LayerNorm(width, _EPSILON)


class Layer(nn.Module):
    def __init__(self, bert: Bert, dropout: float = 0.0) -> None:
        super().__init__()
        width, self.heads = bert.width, bert.heads
        self.query_key_value = nn.Linear(width, 3 * width)
        self.attended, self.attended_norm = nn.Linear(width, width), layer_norm(width)
        self.widen, self.narrow = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.norm, self.dropout = layer_norm(width), nn.Dropout(dropout)

    def forward(self, states: Tensor, bias: Tensor | None = None) -> Tensor:
        """States are [rows, tokens, width], and attention's bias [rows, 1, tokens, tokens]."""
        parts = self.query_key_value(states).unflatten(-1, (3, self.heads, -1))
        query, key, value = parts.permute(2, 0, 3, 1, 4)
        # Written out: on a CPU, the fused kernel's backward pass is slow on rows this short.
        scores = (query * query.shape[-1] ** -0.5) @ key.mT
        attended = (scores if bias is None else scores + bias.to(scores)).softmax(-1) @ value
        change = self.attended(attended.transpose(1, 2).flatten(2))
        states = self.attended_norm(states + self.dropout(change))
        change = self.narrow(functional.gelu(self.widen(states)))
        refined: Tensor = self.norm(states + self.dropout(change))
        return refined


class Pretrained:
    def __init__(self, bert: Bert) -> None:
        self.bert, self._folder = bert, bert.source.folder()

    @cached_property
    def weights(self) -> dict[str, Tensor]:
        def modern(name: str) -> str:
            return name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias")

        return {modern(k): v for k, v in load_file(self._folder / "model.safetensors").items()}

    def fill(self, module: nn.Module, name: str) -> None:
        module.load_state_dict({it: self.weights[f"{name}.{it}"] for it in ("weight", "bias")})

    def fill_layer(self, layer: Layer, index: int) -> None:
        prefix = f"encoder.layer.{index}"
        for ours, theirs in _PUBLISHED_NAMES.items():
            self.fill(layer.get_submodule(ours), f"{prefix}.{theirs}")
        names = [f"{prefix}.attention.self.{part}" for part in ("query", "key", "value")]
        layer.query_key_value.load_state_dict(
            {
                part: torch.cat([self.weights[f"{name}.{part}"] for name in names])
                for part in ("weight", "bias")
            }
        )

    def table(self, kind: str) -> Tensor:
        return self.weights[f"embeddings.{kind}_embeddings.weight"]

    def pieces(self, words: Sequence[str]) -> list[list[int]]:
        """Each word's, between [CLS] and [SEP]."""
        tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(16)
        return [tokenizer.encode(word).ids for word in words]

    def word_embeddings(self, words: Sequence[str]) -> Tensor:
        """A word of several pieces gets their mean."""
        table = self.table("word")
        return torch.stack([table[own[1:-1] or own].mean(0) for own in self.pieces(words)])

    @torch.no_grad()
    def word_vectors(self, words: Sequence[str]) -> Tensor:
        """Each word read alone by the whole model, as a sentence is; of unit length."""
        norm = layer_norm(self.bert.width)
        layers = [Layer(self.bert) for _ in range(self.bert.layers)]
        self.fill(norm, "embeddings.LayerNorm")
        for index, layer in enumerate(layers):
            self.fill_layer(layer, index)
        pieces, by_length = self.pieces(words), defaultdict(list)
        for row, own in enumerate(pieces):
            by_length[len(own)].append(row)
        vectors = torch.empty(len(words), self.bert.width)
        for length, alike in by_length.items():
            for rows in torch.split(torch.tensor(alike), 1024):
                states = self.table("word")[torch.tensor([pieces[row] for row in rows.tolist()])]
                states = norm(
                    states + self.table("position")[:length] + self.table("token_type")[0]
                )
                for layer in layers:
                    states = layer(states)
                vectors[rows] = states.mean(1)
        return functional.normalize(vectors)


def word_vectors(words: Sequence[str]) -> Tensor:
    return Pretrained(BERTS["minilm"]).word_vectors(words)

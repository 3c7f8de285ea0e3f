"""What the frozen model has read before a sentence begins, and texts laid out to follow it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from tellwise.arrays import Floats, Ints
from tellwise.language.plain_text import as_plain_text
from tellwise.language.tagging import count_words
from tellwise.models.engine import controls
from tellwise.models.engine.backend import HIDDEN, Backend, Memory, Tokens
from tellwise.models.engine.base import BaseModel
from tellwise.models.engine.prompt import OPENER


@dataclass(frozen=True, eq=False)
class Context:
    memory: Memory
    bias: Floats
    """Added to the attention that later tokens pay to each of these."""

    @property
    def length(self) -> int:
        return len(self.bias)


@dataclass(frozen=True)
class Passage:
    """Tokens that follow a context."""

    embeddings: Floats  # [tokens, width]
    bias: Floats
    """On the memory. It sees none of the memory that lies beyond this."""
    features: Floats | None = None
    """The controls of each token; with none, the adapter is off."""


def stacked(backend: Backend, contexts: Sequence[Context], slots: int) -> Memory:
    """One memory with a group for each context, padded with zeros."""
    layers, _, _, key_heads, _, head_width = contexts[0].memory.shape
    memory = backend.zeros((layers, 2, len(contexts), key_heads, slots, head_width))
    for group, context in enumerate(contexts):
        memory[:, :, group : group + 1, :, : context.length] = context.memory
    return memory


def together(groups: Sequence[Tokens]) -> Tokens:
    """Single groups as one batch, each padded to the most tokens and the longest memory."""
    if len(groups) == 1:
        return groups[0]
    count = max(each.bias.shape[1] for each in groups)
    slots = max(each.bias.shape[2] - each.bias.shape[1] for each in groups)
    batch = Tokens(
        np.zeros((len(groups), count, groups[0].embeddings.shape[2]), np.float32),
        np.zeros((len(groups), count), np.int64),
        np.zeros((len(groups), count, controls.WIDTH), np.float32),
        np.full((len(groups), count, slots + count), HIDDEN, np.float32),
    )
    for at, own in enumerate(groups):
        new = own.bias.shape[1]
        on_memory, on_new = np.split(own.bias[0], [-new], 1)
        batch.embeddings[at, :new] = own.embeddings[0]
        batch.positions[at, :new] = own.positions[0]
        batch.controls[at, :new] = own.controls[0]
        batch.bias[at, :new, : on_memory.shape[1]] = on_memory
        batch.bias[at, :new, slots : slots + new] = on_new
    return batch


def sentence_passage(
    base: BaseModel, context: Context, text: str, steering: controls.Controls | None
) -> tuple[Passage, Ints]:
    """A sentence as the model reads it while writing it, and the token that follows each."""
    tokens = base.tokens(f" {as_plain_text(text)}")
    begun = (count_words(base.tokenizer.decode(tokens[:count])) for count in range(len(tokens)))
    features = np.stack([steering.features(words) for words in begun]) if steering else None
    embeddings = base.embed([*base.tokens(OPENER), *tokens[:-1]])
    return Passage(embeddings, context.bias, features), np.array(tokens, np.int64)


def pack(passages: Sequence[Passage], remembered: int) -> tuple[Tokens, list[Ints]]:
    """Lay passages in one row, blind to each other, and say where each one's tokens went.

    Passages that begin alike share those tokens, which halves the work on a beam's captions.
    """
    places: dict[Hashable, int] = {}
    embeddings: list[Floats] = []
    positions, features, paths = [], [], []
    for passage in passages:
        steering = passage.features
        if steering is None:
            steering = np.zeros((len(passage.embeddings), controls.WIDTH), np.float32)
        before: Hashable = passage.bias.tobytes()
        path = []
        for depth, (embedding, feature) in enumerate(
            zip(passage.embeddings, steering, strict=True)
        ):
            before = places.setdefault(
                (before, embedding.tobytes(), feature.tobytes()), len(places)
            )
            if before == len(embeddings):
                embeddings.append(embedding)
                positions.append(len(passage.bias) + depth)
                features.append(feature)
            path.append(before)
        paths.append(np.array(path, np.int64))

    bias = np.full((len(places), remembered + len(places)), HIDDEN, np.float32)
    for passage, rows in zip(passages, paths, strict=True):
        bias[rows, : len(passage.bias)] = passage.bias
        bias[np.ix_(rows, remembered + rows)] = np.triu(np.full((len(rows),) * 2, HIDDEN), 1)
    packed = Tokens(
        np.stack(embeddings)[None],
        np.array([positions], np.int64),
        np.stack(features)[None],
        bias[None],
    )
    return packed, paths

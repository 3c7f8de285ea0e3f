"""The encoder-decoder with attention (Eqs. 3 to 5) that turns regions' texts into one sentence."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from tellwise.models.papers.densecaptionnet.recipe import Recipe
from tellwise.models.papers.network import TiedWords, padded, teacher_forced
from tellwise.models.papers.vocabulary import START


class Source(NamedTuple):
    states: Tensor  # [texts, tokens, width]
    keys: Tensor  # the same, projected for the score
    padding: Tensor  # [texts, 1, tokens]


class FusionNetwork(nn.Module):
    def __init__(self, recipe: Recipe, words: int) -> None:
        super().__init__()
        width, layers = recipe.fusion_width, recipe.fusion_layers
        between = recipe.fusion_dropout if layers > 1 else 0.0
        self.words = TiedWords(words, width)
        self.encoder = nn.LSTM(width, width, layers, batch_first=True, dropout=between)
        self.decoder = nn.ModuleList(
            nn.LSTMCell(width if layer else 2 * width, width) for layer in range(layers)
        )
        self.score = nn.Linear(width, width, bias=False)
        self.combine = nn.Linear(2 * width, width, bias=False)
        self.dropout = nn.Dropout(recipe.fusion_dropout)

    def encode(self, texts: Sequence[Sequence[int]]) -> tuple[Source, list[Tensor]]:
        """The decoder starts from the encoder's last state, and an attention vector of zeros."""
        # Padded on the left, so that every text ends at the last step.
        tokens = padded([text[::-1] for text in texts], START, self.score.weight.device).flip(1)
        states, last = self.encoder(self.dropout(self.words(tokens)))
        by_layer = [part.float() for pair in zip(*last, strict=True) for part in pair]
        source = Source(states, self.score(states), (tokens == START)[:, None])
        return source, [torch.zeros_like(by_layer[0]), *by_layer]

    def step(self, source: Source, state: Sequence[Tensor], word: Tensor) -> list[Tensor]:
        """The state is the attention vector, then each layer's hidden state and cell."""
        below, layers = torch.cat([word, state[0]], -1), []
        for index, cell in enumerate(self.decoder):
            layers += cell(self.dropout(below), (state[1 + 2 * index], state[2 + 2 * index]))
            below = layers[-2]
        return [self.attend(source, below), *layers]

    def attend(self, source: Source, hidden: Tensor) -> Tensor:
        scores = (hidden[:, None] @ source.keys.mT).masked_fill(source.padding, -torch.inf)
        context = (scores.softmax(-1) @ source.states)[:, 0]
        return torch.tanh(self.combine(torch.cat([context, hidden], -1)))

    def logits(self, attention_vectors: Tensor) -> Tensor:
        # The vectors lie within ±1, too near zero for a table that also embeds.
        return self.words.logits(4 * self.dropout(attention_vectors))

    def read(self, source: Source, state: Sequence[Tensor], tokens: Tensor) -> Tensor:
        vectors = []
        state = [part.expand(len(tokens), -1) for part in state]
        for word in self.words(tokens).unbind(1):
            state = self.step(source, state, word)
            vectors.append(state[0])
        return self.logits(torch.stack(vectors, 1))

    def forward(self, sources: Sequence[Sequence[int]], targets: Sequence[Sequence[int]]) -> Tensor:
        tokens, wanted = teacher_forced(targets, self.score.weight.device)
        logits = self.read(*self.encode(sources), tokens)
        return nn.functional.cross_entropy(logits.flatten(0, 1), wanted.flatten())

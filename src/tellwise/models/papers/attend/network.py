"""An LSTM that spreads one softmax over the grid's cells and the objects before every word."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from tellwise.models.papers.attend.recipe import Recipe
from tellwise.models.papers.network import Inputs, Network, TiedWords, teacher_forced
from tellwise.models.papers.vocabulary import Vocabulary


class Memory(NamedTuple):
    keys: Tensor  # [photos, cells + objects, attention width]
    values: list[Tensor]  # the grid's and the objects', each [photos, places, its own width]


class Attend(Network[Recipe]):
    architecture, recipe_type = "attend", Recipe

    def __init__(
        self, recipe: Recipe, widths: Mapping[str, int], vocabularies: Sequence[Vocabulary]
    ) -> None:
        super().__init__(recipe, widths, vocabularies)
        state, word = recipe.state_width, recipe.word_width
        attended = {"grid": self.reduce("grid", recipe.grid_width)}
        if recipe.objects:
            attended["regions"] = self.reduce("regions", recipe.object_width)
        context = sum(attended.values())
        self.words = TiedWords(len(vocabularies[0]), word)
        self.first_state = nn.Linear(self.reduce("summary", recipe.summary_width), 2 * state)
        self.keys = nn.ModuleDict(
            {name: nn.Linear(width, recipe.attention_width) for name, width in attended.items()}
        )
        self.query = nn.Linear(state, recipe.attention_width, bias=False)
        self.energy = nn.Linear(recipe.attention_width, 1, bias=False)
        self.gate = nn.Linear(state, 1)
        self.cell = nn.LSTMCell(word + context, state)
        self.output = nn.Linear(state + context, word)
        self.dropout = nn.Dropout(recipe.dropout)

    def look(self, inputs: Inputs) -> tuple[Memory, Sequence[Tensor]]:
        """What there is to attend to, and the first hidden state and cell."""
        values = [inputs[name].flatten(1, -2) for name in self.keys]
        keys = [layer(own) for layer, own in zip(self.keys.values(), values, strict=True)]
        hidden, cell = self.first_state(self.dropout(inputs["summary"])).float().chunk(2, -1)
        return Memory(torch.cat(keys, 1), values), (hidden.tanh(), cell)

    def step(
        self, memory: Memory, state: Sequence[Tensor], word: Tensor
    ) -> tuple[Sequence[Tensor], Tensor, Tensor]:
        """The next state, the context vector and the attention. One photo may serve many rows."""
        hidden = state[0]
        energies = self.energy(torch.tanh(memory.keys + self.query(hidden)[:, None]))
        attention = energies.mT.softmax(-1)
        shares = attention.split([own.shape[1] for own in memory.values], -1)
        parts = [share @ own for share, own in zip(shares, memory.values, strict=True)]
        context = self.dropout(torch.cat(parts, -1)[:, 0] * self.gate(hidden).sigmoid())
        return self.cell(torch.cat([word, context], -1), tuple(state)), context, attention[:, 0]

    def logits(self, hidden: Tensor, context: Tensor) -> Tensor:
        deep = self.output(torch.cat([self.dropout(hidden), context], -1))
        return self.words.logits(deep)

    def read(self, inputs: Inputs, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """After each token: the logits, and the attention that led to them."""
        memory, state = self.look(inputs)
        state = [part.expand(len(tokens), -1) for part in state]
        steps = []
        for word in self.dropout(self.words(tokens)).unbind(1):
            state, context, attention = self.step(memory, state, word)
            steps.append((state[0], context, attention))
        hidden, context, attention = (torch.stack(part, 1) for part in zip(*steps, strict=True))
        return self.logits(hidden, context), attention

    def forward(self, inputs: Inputs, captions: Sequence[Sequence[int]]) -> Tensor:
        tokens, wanted = teacher_forced(captions, self.device)
        logits, _ = self.read(inputs, tokens)
        return nn.functional.cross_entropy(logits.flatten(0, 1), wanted.flatten())

"""Captions and attention maps from a trained `attend`."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from tellwise.arrays import Floats
from tellwise.language.lexicon import Lexicon
from tellwise.models.papers import decoding
from tellwise.models.papers.attend.network import Attend
from tellwise.models.papers.backbones import SIDE, coverage
from tellwise.models.papers.model import PaperModel
from tellwise.models.papers.network import Inputs, logprobs_of, stacked, teacher_forced
from tellwise.models.papers.vocabulary import words_in
from tellwise.models.protocol import Job
from tellwise.search.beams import Proposal


class Model(PaperModel):
    network_type = Attend
    network: Attend

    def sentences(self, job: Job[Inputs], count: int, lexicon: Lexicon) -> list[Proposal]:
        network = self.network
        memory, start = network.look(stacked([job.start]))

        def step(state: decoding.State, tokens: Tensor) -> tuple[Tensor, decoding.State]:
            state, context, _ = network.step(memory, state, network.words(tokens))
            return network.logits(state[0], context).log_softmax(-1), state

        decoder = decoding.Decoder(network.vocabularies[0], start, step)
        return decoding.propose(decoder, job.request, count, network.recipe.beam_width, lexicon)

    def likelihood(self, job: Job[Inputs], sentences: Sequence[str]) -> list[Floats]:
        logits, _, wanted = self._read(job.start, sentences)
        return logprobs_of(logits, wanted)

    def attention(self, encoded: Inputs, text: str, spans: Sequence[tuple[int, int]]) -> Floats:
        """An object's share is spread over the cells of its box."""
        by_word = self._read(encoded, [text])[1][0].cpu().numpy()
        cells, objects = np.split(by_word, [SIDE * SIDE], axis=1)
        if objects.size:
            cells = cells + objects @ coverage(encoded["boxes"].cpu().numpy())
        maps = []
        for start, end in spans:
            first = max(len(words_in(text[: start + 1], commas=True)) - 1, 0)
            maps.append(cells[first : max(len(words_in(text[:end], commas=True)), first + 1)])
        return np.array([own.mean(axis=0) for own in maps], np.float32).reshape(-1, SIDE, SIDE)

    def _read(self, encoded: Inputs, texts: Sequence[str]) -> tuple[Tensor, Tensor, Tensor]:
        network = self.network
        numbers = [network.vocabularies[0].numbers(words_in(text, commas=True)) for text in texts]
        tokens, wanted = teacher_forced(numbers, network.device)
        return *network.read(stacked([encoded]), tokens), wanted

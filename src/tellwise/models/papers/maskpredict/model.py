"""Captions from a trained `maskpredict`."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice, takewhile
from typing import NamedTuple

import torch
from torch import Tensor

from tellwise.arrays import Floats
from tellwise.language.lexicon import Lexicon
from tellwise.models.papers.decoding import banned_tokens, substitute_tokens
from tellwise.models.papers.maskpredict.network import POSITIONS, Canvas, MaskPredict, band_of
from tellwise.models.papers.maskpredict.refinement import PASSES, end_damping, refine
from tellwise.models.papers.model import PaperModel, pool_of
from tellwise.models.papers.network import Inputs, stacked
from tellwise.models.papers.vocabulary import END, MASK, sentence_of, words_in
from tellwise.models.protocol import Job
from tellwise.request import BANDS
from tellwise.search.beams import Proposal
from tellwise.search.ladder import climb
from tellwise.search.limits import check

_USUAL_BAND, _USUAL_LEVEL = 1, 3
_NOISE = 0.6  # the temperature of the first pass, where several candidates are wanted


class _Rung(NamedTuple):
    lengths: Sequence[int | None]
    noise: float = 0.0
    relaxed: bool = False


class Model(PaperModel):
    network_type = MaskPredict
    network: MaskPredict

    def sentences(self, job: Job[Inputs], count: int, lexicon: Lexicon) -> list[Proposal]:
        """The paper's sentence; if that misses a limit, the best of some at fixed lengths.

        The level only sets the embedding: it is Eq. 1's, so our own measure must not choose.
        """
        lengths = _lengths(job)
        shorter = range(max(lengths[0] - 3, len(job.frame.stand_in.split()) + 2), lengths[0])
        rungs = [_Rung([None]), _Rung(lengths), _Rung([*shorter, *lengths * 2], _NOISE)]
        (found,) = climb(
            [rungs],
            lambda asked: [self.write(job, it.lengths, lexicon, it.noise) for _, it in asked],
        )
        first = found[0]
        if count > 1:
            found += self.write(job, list(islice(cycle(lengths), 2 * count)), lexicon, _NOISE)
        return [
            replace(each, checked=check(each.sentence, job.request, job.frame, lexicon))
            for each in pool_of(first, found, count)
        ]

    def write(
        self, job: Job[Inputs], lengths: Sequence[int | None], lexicon: Lexicon, noise: float = 0.0
    ) -> list[Proposal]:
        """A sentence of each length; at None, the model ends where it likes within its band."""
        network, vocabulary, request = self.network, self.network.vocabularies[0], job.request
        opening = vocabulary.numbers(words_in(job.frame.stand_in))[: POSITIONS - 2]
        band, level = _band(job), request.level or _USUAL_LEVEL
        top = min(max(network.top_of(band), len(opening) + 2, *filter(None, lengths), 0), POSITIONS)
        start = torch.full((len(lengths), top), MASK)
        end_bias = end_damping(top).repeat(len(lengths), 1)
        end_bias[:, : len(opening) + 1] = -math.inf
        for row, length in enumerate(lengths):
            if length:
                start[row, length:], end_bias[row] = END, -math.inf
        start[:, : len(opening)] = torch.tensor(opening)
        inputs, inherited = stacked([job.start]), substitute_tokens(vocabulary, request)
        banned = banned_tokens(vocabulary, request)
        chance = torch.Generator().manual_seed(0)

        def predict(tokens: Tensor) -> Tensor:
            canvases = [Canvas(row, band, level) for row in tokens.tolist()]
            logprobs = network.logits(network.read_each(inputs, canvases)).log_softmax(-1).cpu()
            for word, substitute in inherited.items():
                logprobs[..., substitute] = logprobs[..., substitute].logaddexp(logprobs[..., word])
            logprobs[..., banned] = -math.inf
            logprobs[..., END] += end_bias
            if noise and tokens is start:
                gumbel = -torch.empty_like(logprobs).exponential_(generator=chance).log()
                drawn = (logprobs + noise * gumbel).argmax(-1, keepdim=True)
                only_drawn = torch.full_like(logprobs, -math.inf)
                return only_drawn.scatter(-1, drawn, logprobs.gather(-1, drawn))
            return logprobs

        passes = PASSES[band_of(network.top_of(band))]
        proposals = []
        for row, confidence in zip(*refine(predict, start, passes), strict=True):
            own = list(takewhile(lambda token: token != END, row[len(opening) :].tolist()))
            sentence = sentence_of(
                [*job.frame.stand_in.split(), *(vocabulary.words[it] for it in own)]
            )
            checked = check(sentence, replace(request, level=None), job.frame, lexicon)
            score = float(confidence[len(opening) : len(opening) + len(own)].mean())
            proposals.append(Proposal(checked, score, sentence))
        return proposals

    def likelihood(self, job: Job[Inputs], sentences: Sequence[str]) -> list[Floats]:
        """Of each word given all the others, since this model has no order of writing."""
        network, band, chances = self.network, _band(job), []
        level = job.request.level or _USUAL_LEVEL
        for sentence in sentences:
            words = network.vocabularies[0].numbers(words_in(sentence))[:POSITIONS]
            whole = words + [END] * (network.top_of(band) - len(words))
            places = range(len(words))
            masked = [Canvas([*whole[:at], MASK, *whole[at + 1 :]], band, level) for at in places]
            states = network.read_each(stacked([job.start]), masked)[places, places]
            chances.append(network.logits(states).log_softmax(-1)[places, words].cpu().numpy())
        return chances


def _aim(job: Job[Inputs]) -> tuple[int, int]:
    """How many words of the model's own the limits leave."""
    usual = BANDS[_USUAL_BAND]
    aim = job.attempts[0].aim
    if aim is None:
        spare = len(job.frame.stand_in.split()) + 2
        return max(usual[0], spare), max(usual[1], spare)
    return aim


def _band(job: Job[Inputs]) -> int:
    """Of those that hold the most lengths that would do, the nearest to the usual one."""
    low, high = _aim(job)
    bands = [band_of(length) for length in range(low, high + 1) if BANDS[0][0] <= length]
    if _USUAL_BAND in bands and low <= BANDS[_USUAL_BAND][0] + 1:
        return _USUAL_BAND
    return max(bands, key=bands.count, default=0)


def _lengths(job: Job[Inputs]) -> list[int]:
    low, high = _aim(job)
    return [length for length in range(low, high + 1) if band_of(length) == _band(job)][-5:]

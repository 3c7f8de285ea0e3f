"""Regions and sentences from a trained `densecaptionnet`."""

import re
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from tellwise.arrays import Floats
from tellwise.boxes import Box
from tellwise.language.grammar import indefinite_article
from tellwise.language.lexicon import Lexicon
from tellwise.language.noun_phrases import noun_phrases
from tellwise.metrics import named_objects
from tellwise.models.papers import decoding
from tellwise.models.papers.densecaptionnet import geometry, text
from tellwise.models.papers.densecaptionnet.network import DenseCaptionNet
from tellwise.models.papers.model import PaperModel
from tellwise.models.papers.network import Inputs, logprobs_of, stacked, teacher_forced
from tellwise.models.papers.vocabulary import ADJECTIVE, Vocabulary
from tellwise.models.protocol import Described, Job, Said
from tellwise.request import Request
from tellwise.results import Caption, Region
from tellwise.search.beams import Proposal
from tellwise.search.frame import Frame
from tellwise.search.limits import check

_BEAM_WIDTH = 10


class Model(PaperModel):
    network_type = DenseCaptionNet
    network: DenseCaptionNet

    def sentences(self, job: Job[Inputs], count: int, lexicon: Lexicon) -> list[Proposal]:
        return self._fused(self._said(job), job.request, count, lexicon)

    def likelihood(self, job: Job[Inputs], sentences: Sequence[str]) -> list[Floats]:
        """An adjective counts as its tag."""
        fusion, vocabulary = self.network.fusion, self.network.vocabularies[1]
        numbers = [vocabulary.numbers(text.tagged(sentence)) for sentence in sentences]
        tokens, wanted = teacher_forced(numbers, self.network.device)
        encoded = fusion.encode([self._source(self._said(job))])
        return logprobs_of(fusion.read(*encoded, tokens), wanted)

    def regions(
        self, encoded: Inputs, boxes: Sequence[Box], request: Request, most: int | None = None
    ) -> list[Described]:
        network, photo = self.network, stacked([encoded])
        if boxes:
            given = geometry.centred(list(boxes)).to(network.device)
            codes, scores = network.regions.recognise(photo, given[None])[0][0], [1.0] * len(boxes)
        else:
            ((found, chances, codes),) = network.regions.find(
                photo, most or network.recipe.regions_fused
            )
            boxes, scores = list(map(geometry.as_box, found)), chances.tolist()
        return list(zip(boxes, scores, network.say(codes, request), strict=True))

    def describe_regions(
        self, encoded: Inputs, boxes: Sequence[Box], request: Request, lexicon: Lexicon
    ) -> tuple[Caption, list[Region]]:
        described = self.regions(encoded, boxes, request)
        (fused,) = self._fused([said for _, _, said in described], request, 1, lexicon)
        source = "user" if boxes else "detector"
        return fused.checked.caption, [_region(*it, source) for it in described if it[0].area]

    def _said(self, job: Job[Inputs]) -> list[Said]:
        return [said for _, _, said in self.regions(job.start, (), job.request)]

    def _source(self, said: Sequence[Said]) -> list[int]:
        return self.network.vocabularies[1].numbers(text.source_of(*zip(*said, strict=True)))

    def _fused(
        self, said: Sequence[Said], request: Request, count: int, lexicon: Lexicon
    ) -> list[Proposal]:
        frame = Frame.of(request)
        proposals = []
        for each in decoding.propose(self._decoder(said), request, count, _BEAM_WIDTH, lexicon):
            sentence = frame.stand_in + _with_articles(frame.own_words(each.sentence))
            checked = check(sentence, request, frame, lexicon)
            proposals.append(replace(each, sentence=sentence, checked=checked))
        return proposals

    def _decoder(self, said: Sequence[Said]) -> decoding.Decoder:
        """The tag is offered as each of the source's adjectives, which its noun must follow."""
        fusion, vocabulary = self.network.fusion, self.network.vocabularies[1]
        source, start = fusion.encode([self._source(said)])
        pairs = text.restorable(part for each in said for part in each)
        size, device = len(vocabulary), self.network.device
        nouns = vocabulary.numbers(noun for _, noun in pairs)
        nouns_tensor = torch.tensor(nouns, dtype=torch.long, device=device)

        def step(state: decoding.State, tokens: Tensor) -> tuple[Tensor, decoding.State]:
            is_adjective = tokens >= size
            state = fusion.step(
                source, state, fusion.words(tokens.masked_fill(is_adjective, ADJECTIVE))
            )
            logprobs = fusion.logits(state[0]).log_softmax(-1)
            # One step ahead: an adjective is as likely as the tag and then its noun.
            tags = torch.full_like(tokens, ADJECTIVE)
            ahead = fusion.logits(fusion.step(source, state, fusion.words(tags))[0]).log_softmax(-1)
            adjectives = logprobs[:, [ADJECTIVE]] + ahead[:, nouns_tensor]
            logprobs = torch.cat([logprobs, adjectives], 1)
            for row in is_adjective.nonzero()[:, 0].tolist():
                logprobs[row] = decoding.NEVER
                logprobs[row, nouns[tokens[row] - size]] = 0.0
            return logprobs, state

        extended = Vocabulary([*vocabulary.words, *(adjective for adjective, _ in pairs)])
        return decoding.Decoder(extended, start, step)


def _with_articles(words: str) -> str:
    def fitted(found: re.Match[str]) -> str:
        return f"{found[1]}{indefinite_article(found[2])[1:]} {found[2]}"

    return re.sub(r"\b([Aa])n? (\w+)", fitted, words)


def _region(box: Box, score: float, said: Said, source: str) -> Region:
    things, described = noun_phrases(said.phrase), noun_phrases(said.attribute)
    name = things[0].name if things else said.phrase
    label = next(iter(named_objects(name)), name)
    # The attribute LSTM may speak of a part: "red shirt", of a man.
    is_own = described and described[0].name == name and described[0].attributes
    attributes = described[0].attributes if is_own else (said.attribute,)
    return Region(box, label, round(score, 4), said.phrase, attributes, source=source)

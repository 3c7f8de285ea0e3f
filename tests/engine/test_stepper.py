from dataclasses import replace

import numpy as np
import pytest
import torch

from tellwise.engine.controls import Controls
from tellwise.engine.model import Engine
from tellwise.engine.stepper import Lane, run_searches
from tellwise.engine.torch_backend.decoder import Decoder
from tellwise.search.beams import BeamSearch
from tellwise.search.rules import Rules
from tellwise.training.examples import Example, pack


class RecordingSearch(BeamSearch):
    """Keeps the beams that were alive last."""

    def advance(self, log_chances):
        self.last = self.beams
        super().advance(log_chances)


class AnyWords(Rules):
    def allows(self, text, piece, log_chance):
        return (
            piece.strip().isascii() and piece.strip().isalpha() and len(text) < 3 * self.most_words
        )

    def allows_stop(self, text, piece, log_chance):
        return False


def lane(engine, seed, words, width, level, guidance=0.0):
    image_tokens = np.random.default_rng(seed).standard_normal((4, 64), np.float32)
    rules = AnyWords(words, words)
    search = RecordingSearch(engine.base, rules, width, check=None)
    return Lane(engine.read(image_tokens).prefix, Controls((words, words), level), search, guidance)


def test_beams_get_the_probabilities_that_training_computes(tiny_base, tiny_adapter, monkeypatch):
    """Growing memory, shared ancestors and lanes that end early all change nothing."""
    engine = Engine(tiny_base, tiny_adapter, "torch-cpu")
    lanes = [
        lane(engine, 0, 4, 2, 1),
        lane(engine, 1, 14, 3, None, guidance=0.5),
        lane(engine, 2, 9, 1, 5),
    ]
    run_searches(tiny_base, engine._backend, lanes)

    decoder, encode = Decoder(tiny_base, tiny_adapter), tiny_base.tokens
    for each in lanes:
        # A beam may spell its words in other tokens than the tokenizer would.
        spelled = {f" {beam.text}": list(beam.tokens) for beam in each.search.last}
        monkeypatch.setattr(
            tiny_base, "tokens", lambda text, s=spelled: s.get(text) or encode(text)
        )
        beams = list({beam.text: beam for beam in each.search.last}.values())
        examples = [Example(beam.text, each.controls) for beam in beams]
        tokens, targets = pack(tiny_base, examples, each.prefix.shape[-2])
        log_chances = decoder.readout(decoder(tokens, each.prefix)[0][0]).log_softmax(-1)
        unadapted = decoder(replace(tokens, controls=tokens.controls * 0), each.prefix)[0][0]
        guide = decoder.readout(unadapted).log_softmax(-1).clamp(min=-8)
        log_chances = (log_chances + each.guidance * guide).log_softmax(-1)
        totals = log_chances[torch.arange(len(targets)), targets].view(len(beams), -1).sum(1)
        assert totals.tolist() == pytest.approx([beam.log_chance for beam in beams], abs=1e-3)

import numpy as np
import pytest

from tellwise.arrays import log_softmax
from tellwise.models.engine.context import pack, sentence_passage
from tellwise.models.engine.controls import Controls
from tellwise.models.engine.model import Engine
from tellwise.models.engine.stepper import Lane, run_searches
from tellwise.search.beams import BeamSearch
from tellwise.search.rules import Rules


class RecordingSearch(BeamSearch):
    """Keeps the beams that were alive last."""

    def advance_among(self, rows):
        self.last = self.beams
        super().advance_among(rows)


class AnyWords(Rules):
    def allows(self, text, piece, logprob):
        return (
            piece.strip().isascii() and piece.strip().isalpha() and len(text) < 3 * self.most_words
        )

    def allows_stop(self, text, piece, logprob):
        return False


def lane(engine, seed, words, width, level, guidance=0.0):
    image_tokens = np.random.default_rng(seed).standard_normal((4, 64), np.float32)
    rules = AnyWords(words, words)
    search = RecordingSearch(engine.base, rules, width, check=None)
    context = engine.reader.image(image_tokens)
    dimmed = engine.reader.weighted(context, -seed * np.eye(2, dtype=np.float32))
    return Lane(dimmed, Controls((words, words), level), search, guidance)


def test_beams_get_the_probabilities_that_training_computes(tiny_base, tiny_adapter, monkeypatch):
    """Growing and reused memory, shared ancestors and lanes that end early all change nothing."""
    monkeypatch.setattr("tellwise.models.engine.beam_memory._SLOTS_ADDED", 2)
    engine = Engine(tiny_base, tiny_adapter, "torch-cpu")
    lanes = [
        lane(engine, 0, 4, 2, 1),
        lane(engine, 1, 14, 3, None, guidance=0.5),
        lane(engine, 2, 9, 1, 5),
    ]
    backend, encode = engine.reader.backend, tiny_base.tokens
    run_searches(tiny_base, backend, lanes)

    def read(context, text, steering):
        passage, targets = sentence_passage(tiny_base, context, text, steering)
        (states,), _ = backend.decode(pack([passage], context.length)[0], context.memory)
        return log_softmax(backend.logits(states)), targets

    for each in lanes:
        for beam in each.search.last:
            # A beam may spell its words in other tokens than the tokenizer would.
            spelled = {f" {beam.text}": list(beam.tokens)}
            monkeypatch.setattr(tiny_base, "tokens", lambda it, s=spelled: s.get(it) or encode(it))
            adapted, targets = read(each.context, beam.text, each.controls)
            guide = np.maximum(read(each.context, beam.text, None)[0], -8)
            chances = log_softmax(adapted + each.guidance * guide)[range(len(targets)), targets]
            assert chances.sum() == pytest.approx(beam.logprob, abs=1e-3)

"""What is learned and unlearned from a reader's marks on the adapter's own drafts."""

from pathlib import Path

import numpy as np
import pytest
import torch

from benchmarks.marked import Marked
from scripts.train_unlikelihood import UnlikelihoodLoss, judged
from tellwise.models.engine.base import Features
from tellwise.models.engine.torch_backend.decoder import Decoder
from tellwise.models.engine.torch_backend.layers import Frozen
from tellwise.training.courses import Lesson

TRUE = "A dog is lying on a couch."


def lessons(base, marked, **more):
    row = {"words": (5, 9), "level": 3, "unnatural": False} | more
    return list(judged(row, Marked.parse(Path(), marked), base))


@pytest.mark.parametrize(
    ("marked", "more", "learned"),
    [
        (TRUE, {}, [TRUE]),
        ("A dog is lying on a {couch}.", {}, []),
        ("A dog is lying on a [bed].", {"corrected": TRUE}, []),
        ("A dog is lying on couch.", {"corrected": TRUE, "unnatural": True}, [TRUE]),
        (TRUE, {"level": 5}, []),
    ],
)
def test_only_true_drafts_and_mended_wording_are_learned(tiny_base, marked, more, learned):
    assert [it.example.text for it in lessons(tiny_base, marked, **more) if not it.false] == learned


def test_a_step_makes_a_false_word_less_likely(tiny_base, tiny_adapter):
    (draft,) = lessons(tiny_base, "A [dog] is lying on a couch.", corrected=TRUE)
    assert draft.false == [len(tiny_base.tokens(" A"))]
    model = UnlikelihoodLoss(tiny_base, Decoder(tiny_base, tiny_adapter, Frozen))
    features = Features(np.ones((4, 64), np.float32), np.zeros((0, 0, 0), np.float32))

    def surprise():
        return model.by_sentence(features, [Lesson([draft.example])])[0][draft.false].item()

    before = surprise()
    model([(features, [draft])]).backward()
    torch.optim.Adam(model.decoder.adapter.values(), 1e-4).step()
    assert surprise() > before

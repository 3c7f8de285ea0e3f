"""The batched network that trains the shipped adapters, and the judge that rewards them."""

from collections import Counter

import numpy as np
import pytest
import torch

from scripts.tuning.cider import Cider
from scripts.tuning.judge import Evidence
from scripts.tuning.labels import Labels
from scripts.tuning.network import DEVICE, Network, Row
from tellwise.claims.parsing import statements
from tellwise.models.engine.controls import Controls
from tellwise.models.engine.prompt import QUESTION
from tellwise.models.engine.reader import Reader
from tellwise.models.engine.torch_backend.runtime import TorchBackend


@pytest.fixture(scope="module")
def network(tiny_base, tiny_adapter):
    return Network(tiny_base, tiny_adapter, int8=False)


@pytest.fixture
def images():
    return torch.randn(2, 4, 64, generator=torch.Generator().manual_seed(0)).to(DEVICE)


def test_a_batch_reads_sentences_as_the_engine_does(network, images, tiny_base, tiny_adapter):
    reader = Reader(tiny_base, TorchBackend.open(tiny_base, tiny_adapter, "torch-cpu"))
    texts, steering = ["A dog is near 2 people.", "Two horses."], Controls((4, 6), 3)
    rows = [Row(tiny_base.tokens(f" {text}"), steering) for text in texts]
    prefixes = network.prefixes(list(images), [QUESTION, "A longer question, to pad the first."])
    batched = network.logprobs(prefixes, [rows, rows * 2]).detach().cpu().numpy()
    alone = np.concatenate(reader.logprobs(reader.image(images[0].cpu().numpy()), texts, steering))
    assert batched[: len(alone)] == pytest.approx(alone, abs=0.15)


def test_sampling_takes_the_tokens_that_reading_finds_likeliest(network, images):
    prefixes = network.prefixes(list(images), [QUESTION, "Why?"])
    groups = network.sample(prefixes, [[Controls((2, 3), 5), None]] * 2, 0, 6)
    logits = network.logits(network.states(prefixes, network.shifted(groups)))
    best = logits.log_softmax(1).amax(1)
    assert network.logprobs(prefixes, groups).tolist() == pytest.approx(best.tolist(), abs=0.1)


def test_the_judge_tells_what_labels_back_from_what_they_gainsay():
    labels = Labels(
        people=["A guy rides a horse."] * 2,
        facts=["1 brown horse", "red shirt"],
        objects=Counter(person=1, horse=1),
    )
    evidence = Evidence.of(labels)
    claims = statements("A man in a red shirt is riding two white horses near a dog.")
    assert {it.value: evidence.class_of(it) for it in claims} == {
        "man": "thing: said",
        "red": "colour: said",
        "shirt": "thing: said",
        "riding": "action: said",
        "two": "count: unsaid",
        "white": "colour: gainsaid",
        "horses": "thing: said",
        "near": "relation: nearness",
        "dog": "thing: not boxed",
    }


def test_the_reward_s_cider_is_the_standard_one():
    from pycocoevalcap.cider.cider import Cider as Standard

    references = [["a dog on a bed", "a dog asleep"], ["two cats on a sofa"], ["a red bus"]]
    captions = ["a dog on a sofa", "two cats two cats", "a bus"]
    _, expected = Standard().compute_score(
        dict(enumerate(references)), {at: [it] for at, it in enumerate(captions)}
    )
    assert list(map(Cider(references), captions, references)) == pytest.approx(expected)

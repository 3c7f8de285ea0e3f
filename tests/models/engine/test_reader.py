"""Reading prompts and sentences: doing many in one pass must change nothing."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tellwise.boxes import WHOLE, Box
from tellwise.models.engine.backend import HIDDEN
from tellwise.models.engine.context import Passage, pack
from tellwise.models.engine.controls import Controls
from tellwise.models.engine.model import Engine
from tellwise.models.engine.regions import coverage, pooled_tokens

SENTENCES = ["A dog is sitting.", "A dog is riding a horse.", "A dog is sitting.", "Two people."]
PIXELS = np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)


@pytest.fixture(scope="module")
def engine(tiny_base, tiny_adapter):
    return Engine(tiny_base, tiny_adapter, "torch-cpu")


@pytest.fixture(scope="module")
def image(engine):
    return engine.reader.image(engine.encoder(PIXELS).tokens)


@pytest.mark.parametrize("steering", [None, Controls((4, 9), 3)])
def test_sentences_score_the_same_together_as_alone(engine, image, steering):
    together = engine.reader.logprobs(image, SENTENCES, steering)
    for text, chances in zip(SENTENCES, together, strict=True):
        (alone,) = engine.reader.logprobs(image, [text], steering)
        np.testing.assert_allclose(chances, alone, atol=1e-4)


def test_passages_share_only_what_begins_alike(engine, image):
    bias, embed = image.bias, engine.reader.embed
    passages = [
        Passage(embed(" A dog is"), bias),
        Passage(embed(" A cat is"), bias),
        Passage(embed(" A dog is"), bias - 1),
    ]
    _, (dog, cat, dimmed) = pack(passages, image.length)
    assert dog[0] == cat[0] and dog[-1] != cat[-1] and not set(dog) & set(dimmed)


def test_prompts_leave_the_same_context_together_as_alone(engine, image):
    reader = engine.reader
    prompts = [reader.after_image(image, reader.embed(text)) for text in (" A red", " A red kite")]
    for prompt, context in zip(prompts, reader.continued(image, prompts), strict=True):
        np.testing.assert_allclose(
            context.memory, reader.continued(image, [prompt])[0].memory, atol=1e-4
        )


def test_questions_get_the_same_answers_together_as_alone(engine, image):
    questions = [("Is there a dog?", ("red", "blue")), ("Is there a cat?", ("1", "2", "3"))]
    together = engine.reader.answers(image, questions)
    for question, answers in zip(questions, together, strict=True):
        assert answers == pytest.approx(engine.reader.answers(image, [question])[0], abs=0.05)
        assert np.exp(answers).sum() == pytest.approx(1) and np.ptp(answers) > 0


def test_hidden_image_tokens_have_no_say(engine, image):
    reader = engine.reader
    hidden = reader.weighted(image, np.full((2, 2), HIDDEN, np.float32))
    before = reader.logprobs(hidden, SENTENCES[:1], None)
    assert not np.allclose(before, reader.logprobs(image, SENTENCES[:1], None), atol=1e-3)
    scrambled = type(hidden)(hidden.memory.clone(), hidden.bias)
    scrambled.memory[..., reader.image_span, :] *= -2
    np.testing.assert_allclose(reader.logprobs(scrambled, SENTENCES[:1], None), before, atol=1e-4)


def test_back_ends_attend_alike(engine, image, tiny_model, tiny_adapter):
    other = Engine(tiny_model, tiny_adapter, "cpu").reader
    passage = Passage(other.embed(" A dog is"), image.bias)
    (exact,) = engine.reader.attention(image, [passage])
    (ours,) = other.attention(other.image(engine.encoder(PIXELS).tokens), [passage])
    np.testing.assert_allclose(exact.sum((-1, -2)), 1, atol=1e-5)
    assert np.abs(ours - exact).mean() < 0.1 * np.abs(exact - 0.25).mean()


def test_pooling_the_whole_image_gives_its_own_tokens(engine, tiny_base):
    features = engine.encoder(PIXELS)
    pooled = pooled_tokens(tiny_base, features.patches, WHOLE, side=2)
    np.testing.assert_allclose(pooled, features.tokens, atol=1e-4)
    corner = pooled_tokens(tiny_base, features.patches, Box(0.5, 0, 0.5, 0.5), side=1)
    np.testing.assert_allclose(corner[0], features.tokens[1], atol=1e-4)


@given(*[st.floats(0, 0.5)] * 4)
def test_coverage_adds_up_to_the_box(x, y, width, height):
    assert coverage(Box(x, y, width, height), 8).mean() == pytest.approx(width * height, abs=1e-5)

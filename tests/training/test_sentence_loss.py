import numpy as np
import torch

from tellwise.models.engine.base import Features
from tellwise.models.engine.controls import Controls
from tellwise.models.engine.torch_backend.decoder import Decoder
from tellwise.training.adapter import SentenceLoss
from tellwise.training.courses import Lesson
from tellwise.training.examples import Example

ANSWERS = {"Is a dog": ["A dog is red.", "A cat."], "Is a blue horse near": ["A dog is blue."]}


@torch.no_grad()
def test_prompts_that_share_a_photos_memory_cost_what_each_would_alone(tiny_base, tiny_adapter):
    loss = SentenceLoss(tiny_base, Decoder(tiny_base, tiny_adapter))
    shape = tiny_base.encoder.tokens_per_side**2, tiny_base.decoder.width
    tokens = np.random.default_rng(0).standard_normal(shape, np.float32)
    lessons = [
        Lesson.answering(asked, [Example(it, Controls()) for it in own])
        for asked, own in ANSWERS.items()
    ]
    together = loss.by_sentence(Features(tokens, tokens), lessons)
    contexts = loss.reader.prompted(loss.reader.image(tokens), list(ANSWERS))
    alone = [
        each
        for context, own in zip(contexts, ANSWERS.values(), strict=True)
        for each in loss.reader.logprobs(context, own, Controls())
    ]
    for one, other in zip(together, alone, strict=True):
        np.testing.assert_allclose(one, -other, atol=1e-4)

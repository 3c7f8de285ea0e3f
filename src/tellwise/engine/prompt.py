"""The fixed prompt around an image, which the frozen model reads once for all its captions."""

import numpy as np

from tellwise.arrays import Floats
from tellwise.engine import controls
from tellwise.engine.backend import HIDDEN, Tokens
from tellwise.engine.base import BaseModel

# The base model's chat template around one tile. Changing it would break every trained adapter.
QUESTION = "Caption this image."
_BEFORE = "<|im_start|>User:<fake_token_around_image><global-img>"
_AFTER = f"<fake_token_around_image>{QUESTION}<end_of_utterance>\nAssistant"

OPENER = ":"
"""The template's last token counts as the caption's first, so controls reach the first word."""


def prefix_tokens(base: BaseModel, image_tokens: Floats) -> Tokens:
    """One image's prefix, as a group of its own with no memory."""
    embeddings = np.concatenate(
        [base.embed(base.tokens(_BEFORE)), image_tokens, base.embed(base.tokens(_AFTER))]
    )
    length = len(embeddings)
    return Tokens(
        embeddings=embeddings[None],
        positions=np.arange(length, dtype=np.int64)[None],
        controls=np.zeros((1, length, controls.WIDTH), np.float32),
        bias=np.triu(np.full((length, length), HIDDEN, np.float32), 1)[None],
    )

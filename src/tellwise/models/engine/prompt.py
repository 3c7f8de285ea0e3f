"""The fixed prompt around an image, which the frozen model reads once for all its captions."""

from collections.abc import Sequence

import numpy as np

from tellwise.arrays import Floats
from tellwise.language.plain_text import as_plain_text
from tellwise.models.engine import controls
from tellwise.models.engine.backend import HIDDEN, Tokens
from tellwise.models.engine.base import BaseModel

# The base model's chat template around one tile. Changing it would break every trained adapter.
QUESTION = "Caption this image."
IMAGE_EDGE = "<fake_token_around_image>"
_BEFORE = f"<|im_start|>User:{IMAGE_EDGE}<global-img>"

OPENER = ":"
"""The template's last token counts as the caption's first, so controls reach the first word."""


def image_start(base: BaseModel) -> int:
    """Where the image's tokens begin in a prefix."""
    return len(base.tokens(_BEFORE))


def asking(question: str) -> str:
    """What follows an image's tokens, up to the answer. The question may hold a user's words."""
    return f"{IMAGE_EDGE}{as_plain_text(question)}<end_of_utterance>\nAssistant"


def questioning(question: str, answers: Sequence[str]) -> str:
    """The same, right up to a one-word answer."""
    return asking(question) + OPENER + " " * answers[0].isdigit()  # a digit's token holds no space


def first_tokens(base: BaseModel, answer: str) -> list[int]:
    """Of its two spellings. A digit's are the same, which doubles every digit alike."""
    forms = [answer] * 2 if answer.isdigit() else [f" {answer}", f" {answer.title()}"]
    return [base.tokens(form)[0] for form in forms]


def prefix_tokens(base: BaseModel, image_tokens: Floats) -> Tokens:
    """One image's prefix, as a group of its own with no memory."""
    before, after = (base.embed(base.tokens(text)) for text in (_BEFORE, asking(QUESTION)))
    embeddings = np.concatenate([before, image_tokens, after])
    length = len(embeddings)
    return Tokens(
        embeddings=embeddings[None],
        positions=np.arange(length, dtype=np.int64)[None],
        controls=np.zeros((1, length, controls.WIDTH), np.float32),
        bias=np.triu(np.full((length, length), HIDDEN, np.float32), 1)[None],
    )

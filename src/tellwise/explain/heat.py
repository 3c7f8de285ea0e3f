"""Heat maps over the image for a caption's noun phrases, and the places that they mark."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from tellwise.arrays import Floats
from tellwise.boxes import Box, Point, between
from tellwise.explain.fitted import fitted
from tellwise.language.noun_phrases import NounPhrase
from tellwise.models.engine.base import BaseModel
from tellwise.models.engine.context import Passage
from tellwise.models.engine.prompt import OPENER
from tellwise.models.protocol import Ability
from tellwise.scene import Scene

_FINE_SIDE = 64
_WARM = 0.4


def attention_by_head(scene: Scene, text: str, phrases: Sequence[NounPhrase]) -> Floats:
    """[phrases, 2, layers, heads, rows, columns], from the token before a noun and its last one.

    The adapter is off, so that the same heads serve every adapter.
    """
    reader = scene.models.engine.reader
    tokens, spans = _tokenised(reader.base, text, phrases)
    passage = Passage(reader.base.embed(tokens), scene.context.bias)
    (attention,) = reader.attention(scene.context, [passage])
    return np.stack([attention[[start - 1, end - 1]] for start, end in spans])


def attention_heat(scene: Scene, text: str, phrases: Sequence[NounPhrase]) -> list[Floats]:
    if scene.models.can(Ability.ATTENTION):
        names = [(phrase.nouns[0].start, phrase.head.end) for phrase in phrases]
        return list(map(_peaking_at_one, scene.models.writer.attention(scene.encoded, text, names)))
    by_head = attention_by_head(scene, text, phrases)
    if fitted().base == scene.models.engine.base.name:
        token, layer, head = zip(*fitted().heads, strict=True)
        by_head = by_head[:, token, layer, head]
    maps = by_head.reshape(len(phrases), -1, *by_head.shape[-2:]).mean(axis=1)
    return list(map(_peaking_at_one, maps))


def grad_cam_heat(scene: Scene, text: str, phrases: Sequence[NounPhrase]) -> list[Floats]:
    tokens, spans = _tokenised(scene.models.engine.base, text, phrases)
    return list(map(_peaking_at_one, scene.models.grad_cam(scene.features.tokens, tokens, spans)))


def peak(heat: Floats) -> Point:
    row, column = divmod(int(_fine(heat).argmax()), _FINE_SIDE)
    return (column + 0.5) / _FINE_SIDE, (row + 0.5) / _FINE_SIDE


def warm_box(heat: Floats) -> Box:
    """Around the warm patch that holds the peak."""
    import cv2

    fine = _fine(heat)
    warm = (fine >= _WARM * fine.max()).astype(np.uint8)
    _, patches = cv2.connectedComponents(warm)
    rows, columns = np.nonzero(patches == patches.flat[fine.argmax()])
    corners = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])
    return between(*corners / _FINE_SIDE)


def _fine(heat: Floats) -> Floats:
    return np.asarray(Image.fromarray(heat).resize((_FINE_SIDE,) * 2, Image.Resampling.BICUBIC))


def _peaking_at_one(heat: Floats) -> Floats:
    return np.asarray(heat / max(heat.max(), 1e-20), np.float32)


def _tokenised(
    base: BaseModel, text: str, phrases: Sequence[NounPhrase]
) -> tuple[list[int], list[tuple[int, int]]]:
    """The text as the model reads it, and the tokens that spell each phrase's name."""
    opener = base.tokens(OPENER)
    # Every special token begins with "<". A space in its place moves no other character.
    encoding = base.tokenizer.encode(f" {text.replace('<', ' ')}", add_special_tokens=False)
    ends = [end - 1 for _, end in encoding.offsets]
    spans = [
        (
            len(opener) + int(np.searchsorted(ends, phrase.nouns[0].start, "right")),
            len(opener) + int(np.searchsorted(ends, phrase.head.end)) + 1,
        )
        for phrase in phrases
    ]
    return [*opener, *encoding.ids], spans

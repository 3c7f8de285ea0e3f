"""An image's candidate captions, with all that the models have to say about them."""

from dataclasses import dataclass

from tellwise.results import Caption
from tellwise.vision.detection import Detection


@dataclass(frozen=True)
class Entry:
    caption: Caption
    logprob: float
    """Of the whole sentence, under the captioning model."""
    tokens: int
    match: float | None = None
    """SigLIP's logit for this text and the image; None if the ranker has no use for it."""


@dataclass(frozen=True)
class Pool:
    """One picture's candidates, with the evidence that rankers order them by."""

    entries: tuple[Entry, ...]
    """The first is the caption that one gets without asking for candidates."""
    detections: tuple[Detection, ...] | None = None
    """Doubtful ones too; None if the ranker has no use for them."""

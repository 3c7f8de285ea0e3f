"""What a detector finds."""

from dataclasses import dataclass

from tellwise.boxes import Box


@dataclass(frozen=True)
class Detection:
    label: str
    """One of COCO's 80 classes."""
    score: float
    box: Box
    """In shares of the image's sides."""

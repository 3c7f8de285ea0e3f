"""What every layout is read into."""

from dataclasses import dataclass
from pathlib import Path

from tellwise.boxes import Box


@dataclass(frozen=True)
class Reference:
    """A photo's caption, with its imageability level (1 to 5) if the file gives one."""

    text: str
    level: int | None = None
    model_labelled: bool = False


@dataclass(frozen=True)
class Photo:
    """A captioned photo. Its `id` is its COCO id if it has one, else its relative file name."""

    id: str
    path: Path
    captions: tuple[Reference, ...]


@dataclass(frozen=True)
class LabelledRegion:
    """A box in pixels, and every phrase that was written for it."""

    box: Box
    phrases: tuple[str, ...]


@dataclass(frozen=True)
class RegionPhoto:
    """A photo with phrases on its regions."""

    id: str
    path: Path
    regions: tuple[LabelledRegion, ...]


@dataclass(frozen=True)
class Entry:
    """What one row of a file says about a photo, before rows are merged and photos are found."""

    file_name: str
    captions: tuple[Reference, ...]
    coco_id: str | None = None
    split: str | None = None

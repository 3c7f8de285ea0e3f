"""Image captions at the length and imageability that you ask for.

The names in `__all__` are the public interface. Every submodule is private and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tellwise.boxes import Box
from tellwise.errors import (
    DataError,
    DoubtfulClaimWarning,
    ImageError,
    ModelError,
    RequestError,
    TellwiseError,
    UnmetLimitWarning,
)
from tellwise.results import (
    Candidate,
    Caption,
    Cell,
    Claim,
    Description,
    Explanation,
    Grid,
    Grounding,
    Hit,
    Region,
    Relation,
    Score,
    Tag,
    Tags,
    WordScore,
)
from tellwise.version import __version__ as __version__

if TYPE_CHECKING:
    from tellwise.captioner import Captioner, Seen
    from tellwise.collection.index.photo_index import PhotoIndex
    from tellwise.language.scoring import imageability, score
    from tellwise.ranking.feedback import Feedback
    from tellwise.ranking.taste import Leanings, Taste

__all__ = [
    "Box",
    "Candidate",
    "Caption",
    "Captioner",
    "Cell",
    "Claim",
    "DataError",
    "Description",
    "DoubtfulClaimWarning",
    "Explanation",
    "Feedback",
    "Grid",
    "Grounding",
    "Hit",
    "ImageError",
    "Leanings",
    "ModelError",
    "PhotoIndex",
    "Region",
    "Relation",
    "RequestError",
    "Score",
    "Seen",
    "Tag",
    "Tags",
    "Taste",
    "TellwiseError",
    "UnmetLimitWarning",
    "WordScore",
    "imageability",
    "score",
]

# Imported on first use, which keeps `tellwise --help` quick.
_HOMES = {
    "Captioner": "captioner",
    "Seen": "captioner",
    "PhotoIndex": "collection.index.photo_index",
    "Feedback": "ranking.feedback",
    "Leanings": "ranking.taste",
    "Taste": "ranking.taste",
    "imageability": "language.scoring",
    "score": "language.scoring",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__

"""The settings of `maskpredict`."""

from dataclasses import dataclass, field

from tellwise.models.papers import network
from tellwise.models.papers.bert import BERTS
from tellwise.models.papers.features import Sight


@dataclass(frozen=True)
class Recipe(network.Recipe):
    objects: int = field(default=10, metadata={"most": 100})
    detector_cells: int = 120
    object_width: int = 256
    bert: str = field(default="minilm", metadata={"choices": BERTS})
    layers: int = field(default=3, metadata={"most": 12})
    """The first of BERT's, or all if it has fewer."""
    length_embedding: bool = True
    """Without it, the paper's imageability-only variant."""
    augmented_captions: int = 20
    """A photo's own captions are made up to this many."""
    dropout: float = field(default=0.0, metadata={"least": 0, "most": 0.9})
    steps: int = 4000
    photos_per_step: int = 12
    captions_per_photo: int = 5
    """With more than one, they share a pass over the regions, which then cannot see the words."""
    learning_rate: float = 1e-3
    warm_up_steps: int = 1000
    """Of the published schedule, which then falls along a cosine."""
    label_smoothing: float = field(default=0.1, metadata={"least": 0, "most": 0.9})
    end_weight: float = 0.5

    @property
    def sight(self) -> Sight:
        return Sight(self.backbone, self.objects, self.detector_cells)


RECIPES = {
    "cpu": Recipe(),
    "paper": Recipe(
        backbone="resnet-50",
        published_schedule=True,
        objects=100,
        detector_cells=850,
        object_width=2048,
        bert="bert-base",
        layers=12,
        dropout=0.1,
        steps=100_000,
        photos_per_step=256,
        captions_per_photo=1,
        learning_rate=5e-5,
    ),
}

"""The settings of `attend`."""

from dataclasses import dataclass, field

from tellwise.models.papers import network
from tellwise.models.papers.features import Sight


@dataclass(frozen=True)
class Recipe(network.Recipe):
    objects: int = field(default=10, metadata={"least": 0, "most": 100})
    """With 0, the grid-only baseline."""
    detector_cells: int = 120
    grid_width: int = 128
    object_width: int = 128
    summary_width: int = 256
    word_width: int = 256
    state_width: int = 256
    attention_width: int = 32
    pretrained_words: bool = True
    dropout: float = field(default=0.2, metadata={"least": 0, "most": 0.9})
    epochs: float = 5.0
    captions_per_step: int = 64
    learning_rate: float = 3e-3
    beam_width: int = 20

    @property
    def sight(self) -> Sight:
        return Sight(self.backbone, self.objects, self.detector_cells)


RECIPES = {
    "cpu": Recipe(),
    "paper": Recipe(
        backbone="resnet-50",
        published_schedule=True,
        detector_cells=850,
        grid_width=2048,
        object_width=2048,
        summary_width=2048,
        word_width=512,
        state_width=512,
        attention_width=512,
        pretrained_words=False,
        dropout=0.5,
        epochs=30.0,
        captions_per_step=32,
        learning_rate=4e-4,
    ),
}

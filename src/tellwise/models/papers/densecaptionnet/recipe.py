"""The settings of `densecaptionnet`."""

from dataclasses import dataclass, field

from tellwise.models.papers import network

_SHARE = {"least": 0, "most": 0.9}


@dataclass(frozen=True)
class Recipe(network.Recipe):
    least_count: int = 3
    grid_width: int = 128
    proposal_width: int = 128
    pooled_side: int = field(default=3, metadata={"least": 2})
    code_width: int = 256
    context_width: int = field(default=128, metadata={"least": 0})
    """Of the whole photo's features, which join each region's code. The paper has none."""
    phrase_width: int = 192
    code_at_every_word: bool = True
    """Otherwise an LSTM reads the code once, as published, and is slow to learn to keep it."""
    samples: int = field(default=64, metadata={"least": 2})
    """Proposals a photo in training; at most half are positive."""
    phrases_per_photo: int = 4
    """At most this many of the positive ones teach each LSTM."""
    regions_from_captions: bool = True
    """Also teach the regions from the captioned photos, on the detector's boxes."""
    pretrained_words: bool = True
    region_dropout: float = field(default=0.3, metadata=_SHARE)
    region_steps: int = 6000
    photos_per_step: int = 12
    region_learning_rate: float = 2e-3
    regions_fused: int = field(default=4, metadata={"most": 50})
    targets_per_photo: int = 3
    """How many of a photo's captions are learned: those most like its regions' phrases."""
    attributes_from_captions: bool = False
    """Teach the fusion on the target's attributes, as published, not on the attribute LSTM's."""
    fusion_width: int = 200
    fusion_layers: int = field(default=2, metadata={"most": 8})
    fusion_dropout: float = field(default=0.2, metadata=_SHARE)
    fusion_steps: int = 2000
    sentences_per_step: int = 64
    fusion_learning_rate: float = 3e-3
    """Of Adam, or with the published schedule of plain SGD."""


RECIPES = {
    "cpu": Recipe(),
    "paper": Recipe(
        backbone="resnet-50",
        published_schedule=True,
        least_count=15,
        grid_width=512,
        proposal_width=512,
        pooled_side=7,
        code_width=4096,
        context_width=0,
        phrase_width=512,
        code_at_every_word=False,
        samples=256,
        phrases_per_photo=128,
        regions_from_captions=False,
        pretrained_words=False,
        region_dropout=0.5,
        region_steps=50_000,
        photos_per_step=1,
        region_learning_rate=1e-5,
        regions_fused=10,
        targets_per_photo=1,
        attributes_from_captions=True,
        fusion_steps=20_000,
        sentences_per_step=128,
        fusion_learning_rate=1.0,
    ),
}

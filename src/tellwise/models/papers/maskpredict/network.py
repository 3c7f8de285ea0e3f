"""BERT over a photo's regions (Eq. 4) and a partly masked caption (Eq. 5)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from tellwise.models.papers.bert import BERTS, Layer, Pretrained, layer_norm
from tellwise.models.papers.maskpredict.recipe import Recipe
from tellwise.models.papers.network import IGNORED, Inputs, Network, padded
from tellwise.models.papers.vocabulary import END, MASK, SPECIAL, Vocabulary
from tellwise.request import BANDS, LEVELS

POSITIONS = 64
_PLACE_WIDTH = 5


class Canvas(NamedTuple):
    """A caption's tokens, padded with END to the top of its band."""

    tokens: Sequence[int]
    band: int
    """An index into BANDS."""
    level: int


def band_of(words: int) -> int:
    return next((band for band, (_, top) in enumerate(BANDS) if words <= top), len(BANDS) - 1)


class MaskPredict(Network[Recipe]):
    architecture, recipe_type = "maskpredict", Recipe

    def __init__(
        self, recipe: Recipe, widths: Mapping[str, int], vocabularies: Sequence[Vocabulary]
    ) -> None:
        super().__init__(recipe, widths, vocabularies)
        bert, classes = BERTS[recipe.bert], widths["classes"]
        width = bert.width
        self.summary = nn.Linear(self.reduce("summary", recipe.object_width), width, bias=False)
        self.regions = nn.Linear(self.reduce("regions", recipe.object_width), width, bias=False)
        self.class_norm, self.place_norm = nn.LayerNorm(classes, 1e-3), nn.LayerNorm(_PLACE_WIDTH)
        self.class_and_place = nn.Linear(classes + _PLACE_WIDTH, width, bias=False)
        self.visual = nn.Parameter(torch.zeros(width))
        self.region_norm = layer_norm(width)
        self.words = nn.Embedding(len(vocabularies[0]), width)
        self.positions = nn.Embedding(POSITIONS, width)
        self.lengths = nn.Embedding(len(BANDS), width) if recipe.length_embedding else None
        self.levels = nn.Embedding(len(LEVELS), width)
        self.word_norm, self.dropout = layer_norm(width), nn.Dropout(recipe.dropout)
        depth = min(recipe.layers, bert.layers)
        self.layers = nn.ModuleList(Layer(bert, recipe.dropout) for _ in range(depth))
        self.head = nn.Sequential(nn.Linear(width, width), nn.GELU(), layer_norm(width))
        self.word_bias = nn.Parameter(torch.zeros(len(vocabularies[0])))

    @torch.no_grad()
    def start_from(self, bert: Pretrained) -> None:
        words = ["[SEP]", "[CLS]", "[UNK]", "[MASK]", "[UNK]"]
        self.words.weight.copy_(
            bert.word_embeddings([*words, *self.vocabularies[0].words[len(SPECIAL) :]])
        )
        self.positions.weight.copy_(
            bert.table("position")[1 : POSITIONS + 1] + bert.table("token_type")[0]
        )
        for control in filter(None, (self.lengths, self.levels)):
            control.weight.normal_(0, 0.02)
        for norm in (self.word_norm, self.region_norm):
            bert.fill(norm, "embeddings.LayerNorm")
        for index, layer in enumerate(self.layers):
            assert isinstance(layer, Layer)
            bert.fill_layer(layer, index)
        if "cls.predictions.transform.dense.weight" in bert.weights:
            bert.fill(self.head[0], "cls.predictions.transform.dense")
            bert.fill(self.head[2], "cls.predictions.transform.LayerNorm")

    def top_of(self, band: int) -> int:
        return BANDS[band if self.recipe.length_embedding else -1][1]

    def see(self, inputs: Inputs) -> Tensor:
        """Eq. 4 for each object, after the whole photo as a region of no class."""
        starts, sides = inputs["boxes"].chunk(2, -1)
        places = torch.cat([starts, starts + sides, sides.prod(-1, keepdim=True)], -1)
        known = torch.cat([self.class_norm(inputs["classes"]), self.place_norm(places)], -1)
        objects = self.regions(inputs["regions"]) + self.class_and_place(known)
        regions: Tensor = torch.cat([self.summary(inputs["summary"])[:, None], objects], 1)
        return regions + self.visual

    def embed(self, tokens: Tensor, positions: Tensor, bands: Tensor, levels: Tensor) -> Tensor:
        """Eq. 5."""
        words: Tensor = self.words(tokens) + self.positions(positions) + self.levels(levels - 1)
        return words if self.lengths is None else words + self.lengths(bands)

    def read(self, inputs: Inputs, rows: Sequence[Sequence[Canvas]]) -> Tensor:
        """Each photo's canvases, end to end and blind to each other: [photos, tokens, width]."""
        columns = [
            [
                (token, position, canvas.band, canvas.level, owner)
                for owner, canvas in enumerate(row, 1)
                for position, token in enumerate(canvas.tokens)
            ]
            for row in rows
        ]
        longest = max(map(len, columns))
        filled = [row + [(END, 0, 0, 1, -1)] * (longest - len(row)) for row in columns]
        *described, owners = torch.tensor(filled, device=self.device).unbind(-1)
        regions = self.region_norm(self.see(inputs)).expand(len(rows), -1, -1)
        states = self.dropout(torch.cat([regions, self.word_norm(self.embed(*described))], 1))
        owners = functional.pad(owners, (regions.shape[1], 0))
        viewer, viewed = owners[:, None, :, None], owners[:, None, None, :]
        visible = (viewer == viewed) | (viewed == 0)
        if self.recipe.captions_per_photo == 1:
            visible |= (viewer == 0) & (viewed > 0)
        bias = torch.where(visible, 0.0, -torch.inf)
        for layer in self.layers:
            states = layer(states, bias)
        words: Tensor = states[:, regions.shape[1] :]
        return words

    def logits(self, states: Tensor) -> Tensor:
        return functional.linear(self.head(states), self.words.weight, self.word_bias).float()

    def read_each(self, inputs: Inputs, canvases: Sequence[Canvas]) -> Tensor:
        """One photo's canvases, all as long: [canvases, tokens, width]."""
        return self.read(inputs, [[canvas] for canvas in canvases])

    def forward(
        self, inputs: Inputs, rows: Sequence[Sequence[Canvas]], truths: Sequence[Sequence[int]]
    ) -> Tensor:
        """Eq. 6. `truths` has the tokens of each row's canvases before they were masked."""
        states = self.read(inputs, rows).flatten(0, 1)
        shown = padded(
            [[it for each in row for it in each.tokens] for row in rows], END, self.device
        )
        wanted = padded(truths, END, self.device).masked_fill(shown != MASK, IGNORED).flatten()
        # Rounding the count up spares the CPU from compiling a kernel for every size.
        count = min(-(-int((wanted != IGNORED).sum()) // 32) * 32, len(wanted))
        wanted, places = wanted.topk(count)
        return masked_loss(self.logits(states[places]), wanted, self.recipe)


def masked_loss(logits: Tensor, wanted: Tensor, recipe: Recipe) -> Tensor:
    losses = functional.cross_entropy(
        logits, wanted, reduction="none", label_smoothing=recipe.label_smoothing
    )
    weights = torch.where(wanted == END, recipe.end_weight, 1.0) * (wanted != IGNORED)
    return (losses * weights).sum() / weights.sum()

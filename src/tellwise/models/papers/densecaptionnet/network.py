"""The region network and the fusion network, which are trained in turn and stored together."""

from collections.abc import Mapping, Sequence

from torch import Tensor

from tellwise.models.papers.decoding import banned_tokens, substitute_tokens
from tellwise.models.papers.densecaptionnet.fusion import FusionNetwork
from tellwise.models.papers.densecaptionnet.recipe import Recipe
from tellwise.models.papers.densecaptionnet.regions import RegionNetwork
from tellwise.models.papers.network import Network
from tellwise.models.papers.vocabulary import Vocabulary, joined
from tellwise.models.protocol import Said
from tellwise.request import Request


class DenseCaptionNet(Network[Recipe]):
    """Its vocabularies are the regions' and the fusion's."""

    architecture, recipe_type = "densecaptionnet", Recipe

    def __init__(
        self, recipe: Recipe, widths: Mapping[str, int], vocabularies: Sequence[Vocabulary]
    ) -> None:
        super().__init__(recipe, widths, vocabularies)
        of_regions, of_fusion = map(len, vocabularies)
        grid_width = self.reduce("grid", recipe.grid_width)
        context_width = recipe.context_width and self.reduce("summary", recipe.context_width)
        self.regions = RegionNetwork(recipe, grid_width, context_width, of_regions)
        self.fusion = FusionNetwork(recipe, of_fusion)

    def say(self, codes: Tensor, request: Request) -> list[Said]:
        vocabulary = self.vocabularies[0]
        rules = banned_tokens(vocabulary, request), substitute_tokens(vocabulary, request)
        phrases, attributes = (
            [joined(vocabulary.words[it] for it in text) for text in describer.write(codes, *rules)]
            for describer in (self.regions.phrases, self.regions.attributes)
        )
        return list(map(Said, phrases, attributes))

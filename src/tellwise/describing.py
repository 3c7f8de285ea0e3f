"""Which text a description gets: its own sentence, a paragraph, or a caption for a LoRA."""

from collections.abc import Sequence
from dataclasses import replace

from tellwise.boxes import Box
from tellwise.choosing import Chooser, Wish
from tellwise.dense.describe import describe
from tellwise.details.paragraph import beside_a_caption
from tellwise.language.lexicon import Lexicon
from tellwise.models.protocol import Ability
from tellwise.request import DENSE_WORDS, Request
from tellwise.results import Description
from tellwise.scene import Scene


def description_of(
    scene: Scene, boxes: Sequence[Box], request: Request, lexicon: Lexicon, with_paragraph: bool
) -> Description:
    choose, is_long = Chooser(lexicon), request.is_paragraph(DENSE_WORDS[1])
    can_focus = scene.models.can(Ability.FOCUS) and request.preset != "lora"
    caption = None
    if is_long or request.preset == "lora":
        (caption,) = choose([Wish(scene, request, boxes if can_focus else ())])
    description = describe(scene, boxes, request, lexicon, caption)
    if is_long:
        return replace(description, paragraph=description.caption)
    if not with_paragraph or not scene.models.can(Ability.PROMPT):
        return description
    (beside,) = choose([Wish(scene, beside_a_caption(request))])
    return replace(description, paragraph=beside.caption)

"""The job for a caption that knows the picture's kind, its printed text and its page."""

from tellwise.claims.printed import sources_of
from tellwise.contents import is_read
from tellwise.language.quoting import Sources
from tellwise.models.brief import Brief
from tellwise.models.engine.adapter import Role
from tellwise.models.protocol import UNADAPTED, Job
from tellwise.request import Request
from tellwise.scene import Scene
from tellwise.search.copying import copying_from, quoting_only
from tellwise.vision.kinds import GRAPHIC_KINDS
from tellwise.vision.printed import Block

# In a photo, smaller type than this share of its side is part of the background.
_TELLING_SIZE = 0.045
_FEWEST_LETTERS = 4


def briefed_job(scene: Scene, request: Request) -> Job | None:
    """None if the picture is not read, or if the user chose the weights that write."""
    if not is_read(scene, request) or not scene.genre:
        return None
    engine = scene.models.engine
    if scene.models.spec.name == UNADAPTED or engine.has_own(Role.CAPTION):
        return None
    blocks = scene.printed
    if scene.genre.kind == "photo":
        blocks = tuple(filter(_is_telling, blocks))
        # The caption adapter knows far more photos, and above all more levels of them.
        if not request.context and (not blocks or request.level):
            return scene.job(request, planner=quoting_only(sources_of(scene)))
    brief = Brief.of(scene.genre.name, blocks, request.context)
    sources = Sources(brief.text, brief.page, brief.titles if scene.genre.kind == "chart" else ())
    planner = copying_from(sources, is_graphic=scene.genre.kind in GRAPHIC_KINDS)
    return scene.job(request, planner=planner, prompt=brief.prompt, adapter=Role.ALT_TEXT)


def _is_telling(block: Block) -> bool:
    return block.size >= _TELLING_SIZE and sum(map(str.isalpha, block.text)) >= _FEWEST_LETTERS

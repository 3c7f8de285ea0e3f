"""The job for a caption that knows the picture's kind, its printed text and its page."""

from tellwise.claims.printed import sources_of
from tellwise.contents import is_read
from tellwise.models.engine.adapter import Role
from tellwise.models.protocol import UNADAPTED, Job
from tellwise.request import Request
from tellwise.scene import Scene
from tellwise.search.copying import quoting_only


def briefed_job(scene: Scene, request: Request) -> Job | None:
    """None if the picture is not read, or if the user chose the weights that write."""
    if not is_read(scene, request) or not scene.genre:
        return None
    engine = scene.models.engine
    if scene.models.spec.name == UNADAPTED or engine.has_own(Role.CAPTION):
        return None
    return scene.job(request, planner=quoting_only(sources_of(scene)))

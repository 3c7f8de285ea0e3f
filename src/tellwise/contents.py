"""A picture's kind and its printed text, as results carry them."""

from dataclasses import replace
from typing import TypeVar

from tellwise.request import Effort, Request
from tellwise.results import Caption
from tellwise.scene import Scene

_Result = TypeVar("_Result", bound=Caption)


def is_read(scene: Scene, request: Request) -> bool:
    """Whether its kind and text are looked for. Quick effort does so only to use a context."""
    is_wanted = request.effort is not Effort.QUICK or bool(request.context) or scene.is_blank
    return is_wanted and scene.genre is not None


def with_contents(result: _Result, scene: Scene, request: Request) -> _Result:
    if not is_read(scene, request) or not scene.genre:
        return result
    kind, printed = scene.genre.kind, tuple(it.text for it in scene.printed)
    candidates = tuple(replace(it, kind=kind, printed=printed) for it in result.candidates)
    return replace(result, kind=kind, printed=printed, candidates=candidates)

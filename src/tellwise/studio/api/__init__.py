"""Version 1 of the HTTP API. Routes only translate."""

from typing import Annotated, cast

from fastapi import Depends, Request

from tellwise.studio.workspace import Workspace


async def _workspace(request: Request) -> Workspace:
    return cast(Workspace, request.app.state.workspace)


Here = Annotated[Workspace, Depends(_workspace)]

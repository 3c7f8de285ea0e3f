"""Version 1 of the HTTP API. Routes only translate."""

from typing import Annotated

from fastapi import Depends, Request

from tellwise.studio.errors import OtherCollectionError
from tellwise.studio.workspace import Workspace

BINARY_BODY = {
    "requestBody": {
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
    }
}


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    # A tab may outlive its studio, and the next one on that port gives the ids to other photos.
    if request.headers.get("tellwise-collection", workspace.key) != workspace.key:
        raise OtherCollectionError("the studio at this address now shows another collection")
    return workspace


Here = Annotated[Workspace, Depends(_workspace)]

"""The routes for a photo's pixels."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Query, Response

from tellwise.boxes import Size
from tellwise.studio import pictures
from tellwise.studio.api import Here

router = APIRouter(tags=["photos"])

# Few, since a large photo takes hundreds of megabytes, and apart, so that no edit waits for them.
_decoders = ThreadPoolExecutor(min(os.cpu_count() or 1, 4), "pictures")
_JPEG: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {"image/jpeg": {}}}},
}
_Version = Annotated[str, Query(description="The photo's version, to let a browser keep it.")]
_Result = TypeVar("_Result")


@router.get("/photos/{photo}/size")
async def size(photo: int, here: Here) -> Size:
    """The upright image's width and height, which boxes refer to."""
    return await _apart(lambda: pictures.full_size(here.folder.file_of(photo)))


@router.get("/photos/{photo}/thumbnail", **_JPEG)
async def thumbnail(photo: int, here: Here, version: _Version = "") -> Response:
    return await _apart(lambda: _picture(pictures.thumbnail, here.folder.file_of(photo), version))


@router.get("/photos/{photo}/preview", **_JPEG)
async def preview(photo: int, here: Here, version: _Version = "") -> Response:
    """Upright, and at most 2,048 pixels a side."""
    return await _apart(lambda: _picture(pictures.preview, here.folder.file_of(photo), version))


async def _apart(work: Callable[[], _Result]) -> _Result:
    return await asyncio.wrap_future(_decoders.submit(work))


def _picture(make: Callable[[Path], bytes], file: Path, version: str) -> Response:
    lasts = version == pictures.version_of(file)
    headers = {"Cache-Control": "private, max-age=604800, immutable"} if lasts else None
    return Response(make(file), headers=headers, media_type="image/jpeg")

"""The API and the page, behind the guard."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles

from tellwise.studio.api import (
    collection,
    feedback,
    model,
    photos,
    pictures,
    search,
    sidecars,
    steps,
    tags,
)
from tellwise.studio.errors import EXPECTED, answer_to
from tellwise.studio.guard import Guard
from tellwise.studio.records import Problem
from tellwise.studio.workspace import Workspace

_STATIC = Path(__file__).with_name("static")


def create_app(workspace: Workspace, token: str | None = None) -> FastAPI:
    app = guarded_app("index.html", token)
    app.state.workspace = workspace
    for part in (model, feedback, photos, search, steps, pictures, sidecars, collection, tags):
        app.include_router(part.router, prefix="/api/v1")
    return app


def guarded_app(page_name: str, token: str | None = None) -> FastAPI:
    """The guard, the static files and one page, with no API yet."""
    app = FastAPI(
        title="Tellwise",
        version="1",
        summary="Captions at the length and imageability that you ask for.",
        docs_url=None,  # These two pages load their scripts from a CDN.
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        generate_unique_id_function=lambda route: route.name,
        responses={"default": {"model": Problem, "description": "A refusal, with its cause."}},
        exception_handlers=dict.fromkeys((*EXPECTED, Exception), answer_to),  # type: ignore[arg-type]
    )
    app.add_middleware(Guard, token=token)
    # Windows's registry may call them plain text, which a browser refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=_STATIC))

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(_STATIC / page_name)

    return app

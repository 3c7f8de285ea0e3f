"""Lets a route that takes JSON take a multipart form too, as `curl -F image=@photo.jpg` sends."""

import base64
import json
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, get_args, get_type_hints

from fastapi import Request, Response
from fastapi.routing import APIRoute
from starlette.datastructures import UploadFile
from starlette.types import Message

from tellwise.errors import RequestError
from tellwise.studio.guard import MOST_BYTES

_MULTIPART = "multipart/form-data"
_FILE_FIELDS = ("image", "like")
_MOST_FIELDS = 100


def is_form(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith(_MULTIPART)


async def file_in(request: Request) -> tuple[str, bytes]:
    """The name and the content of a form's one file."""
    async with request.form(max_files=1, max_fields=_MOST_FIELDS) as form:
        for value in form.values():
            if isinstance(value, UploadFile):
                return value.filename or "", await value.read()
    raise RequestError("the form holds no file")


class FormRoute(APIRoute):
    """A form's fields are the body's. One that cannot be a text is read as JSON."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        body = get_type_hints(self.endpoint).get("body")
        fields = body.model_fields if body else {}
        texts = {
            name for name, it in fields.items() if str in (it.annotation, *get_args(it.annotation))
        }

        async def handle_either(request: Request) -> Response:
            return await handle(await _as_json(request, texts) if is_form(request) else request)

        return handle_either


async def _as_json(request: Request, texts: set[str]) -> Request:
    given: dict[str, list[Any]] = {}
    limits = {"max_files": 1, "max_fields": _MOST_FIELDS, "max_part_size": MOST_BYTES}
    async with request.form(**limits) as form:
        for name, value in form.multi_items():
            given.setdefault(name, []).append(await _read(name, value, is_text=name in texts))
    content = json.dumps({name: it if it[1:] else it[0] for name, it in given.items()}).encode()
    unsent: list[Message] = [{"type": "http.request", "body": content}]

    async def receive() -> Message:
        return unsent.pop() if unsent else await request.receive()

    headers = [it for it in request.scope["headers"] if it[0] != b"content-type"]
    headers.append((b"content-type", b"application/json"))
    return Request({**request.scope, "headers": headers}, receive)


async def _read(name: str, value: str | UploadFile, *, is_text: bool) -> Any:
    if isinstance(value, UploadFile):
        if name not in _FILE_FIELDS:
            raise RequestError(f"a form's file must be named image, not {name}")
        return base64.b64encode(await value.read()).decode()
    if not is_text:
        with suppress(ValueError, RecursionError):  # The body's own check then names the field.
            return json.loads({"True": "true", "False": "false"}.get(value, value))
    return value

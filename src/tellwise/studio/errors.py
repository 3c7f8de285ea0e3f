"""The studio's own refusals, and the one shape that every error has over HTTP."""

import logging
import re
from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse

from tellwise.collection.scan.walk import cause_of
from tellwise.collection.store.collection import UnknownPhotoError
from tellwise.collection.store.database import CollectionError, storable
from tellwise.collection.store.edits import StaleEditError
from tellwise.errors import ImageError, ModelError, TellwiseError
from tellwise.studio.records import Problem

_log = logging.getLogger(__name__)
_ADVICE_WITH_A_FLAG = re.compile(r"(, or|;[^;,]*) --[a-z][^;]*$")


class BusyError(TellwiseError):
    """Too many calls are waiting for the model."""


class OutsideError(TellwiseError):
    """A photo's path leads out of the collection's folder."""


class OtherCollectionError(TellwiseError):
    """A request was meant for a collection that this studio does not show."""


_KINDS: tuple[tuple[type[Exception], int, str], ...] = (
    (StaleEditError, 409, "stale"),
    (OtherCollectionError, 409, "other_collection"),
    (UnknownPhotoError, 404, "not_found"),
    (OutsideError, 403, "forbidden"),
    (BusyError, 429, "busy"),
    (ModelError, 503, "model"),
    (ImageError, 422, "image"),
    (CollectionError, 423, "collection"),
    (TellwiseError, 400, "request"),
    (RequestValidationError, 400, "request"),
    (ClientDisconnect, 400, "request"),
    (OSError, 423, "collection"),
)
_CODES = {401: "token", 403: "forbidden", 404: "not_found", 413: "too_large"}
EXPECTED: tuple[type[Exception], ...] = (HTTPException, *(kind for kind, _, _ in _KINDS))


def refusal(status: int, message: str, code: str | None = None, **more: object) -> JSONResponse:
    code = code or _CODES.get(status, "request")
    problem = Problem.model_validate({"error": storable(message), "code": code, **more})
    headers = {429: {"Retry-After": "1"}, 401: {"WWW-Authenticate": "Bearer"}}.get(status)
    return JSONResponse(problem.model_dump(mode="json", exclude_unset=True), status, headers)


def answer_to(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail)
    for kind, status, code in _KINDS:
        if isinstance(error, kind):
            more = {}
            if isinstance(error, StaleEditError):
                more["current"] = request.app.state.workspace.record(error.current)
            return refusal(status, message_of(error), code, **more)
    return refusal(HTTPStatus.INTERNAL_SERVER_ERROR, message_of(error), "internal")


def without_flags(message: str) -> str:
    """The library's advice may end in a flag of the command line, which is of no use here."""
    return _ADVICE_WITH_A_FLAG.sub("", message)


def notes_of(causes: dict[str, str]) -> dict[str, str]:
    return {storable(path): storable(without_flags(cause)) for path, cause in causes.items()}


def message_of(error: Exception) -> str:
    if isinstance(error, RequestValidationError):
        if isinstance(error.body, bytes):
            return "the body must be JSON, sent with Content-Type: application/json"
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"][1:])) if first["type"] != "json_invalid" else ""
        return f"{where or 'the body'}: {first['msg'].removeprefix('Value error, ')}"
    if isinstance(error, OSError):
        return f"{error.filename}: {cause_of(error)}" if error.filename else cause_of(error)
    if isinstance(error, EXPECTED):
        return without_flags(str(error))
    _log.error("Unexpected failure", exc_info=error)
    return f"an unexpected {type(error).__name__}; the terminal has the details"

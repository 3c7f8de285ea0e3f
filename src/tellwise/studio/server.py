"""The socket, and the server on it."""

import socket
import warnings
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlencode

import uvicorn
from fastapi import FastAPI

from tellwise.collection.scan.walk import cause_of
from tellwise.errors import CaptionWarning, RequestError
from tellwise.studio.app import create_app
from tellwise.studio.workspace import Workspace

# The browser keeps unsent text for an address, so a restarted studio should have the same one.
USUAL_PORT = 8355
_ANY_PORT = 0
_SECONDS_TO_CLOSE = 2


def listen(host: str, port: int | None) -> socket.socket:
    """Without a port, on the usual one or else any that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None:
        with suppress(OSError, TypeError):
            return socket.create_server((host, USUAL_PORT), family=family)
    try:
        return socket.create_server((host, port or _ANY_PORT), family=family)
    except (OSError, TypeError) as error:  # The latter is for a name that cannot be encoded.
        cause = cause_of(error).partition(" (")[0] if isinstance(error, OSError) else error
        raise RequestError(f"cannot listen on {host}, port {port or 'any'}: {cause}") from None


def address_of(listener: socket.socket, token: str | None) -> str:
    host, port = listener.getsockname()[:2]
    name = socket.gethostname() if host in ("0.0.0.0", "::") else host
    query = f"?{urlencode({'token': token})}" if token else ""
    return f"http://{f'[{name}]' if ':' in name else name}:{port}/{query}"


def server_of(workspace: Workspace, token: str | None) -> uvicorn.Server:
    return serving(create_app(workspace, token), workspace.stop)


def serving(app: FastAPI, stop_model: Callable[[], None]) -> uvicorn.Server:
    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            stop_model()  # Otherwise it would wait for the calls that wait for the model.
            await super().shutdown(sockets)

    warnings.simplefilter("ignore", CaptionWarning)  # Each answer says so itself.
    config = uvicorn.Config(
        app,
        log_level="error",
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_SECONDS_TO_CLOSE,
    )
    return Server(config)

"""Who may ask, and how much. Any page in the user's browser can send requests to loopback."""

import ipaddress
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tellwise.errors import RequestError
from tellwise.studio.errors import refusal

MOST_BYTES = 100_000_000
_TOO_LARGE = "it is over 100 MB, the most that the studio takes"
_SHORTEST_TOKEN = 16
_COOKIE = "tellwise_token"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def token_for(address: str, chosen: str | None) -> str | None:
    """The token that a server on this address requires: the user's own, or a new one."""
    if not chosen:
        return None if is_loopback(address) else secrets.token_urlsafe(24)
    if len(chosen) < _SHORTEST_TOKEN or not all("!" <= each <= "~" for each in chosen):
        raise RequestError(f"TELLWISE_TOKEN must be {_SHORTEST_TOKEN} or more ASCII characters")
    return chosen


class Guard:
    """Refuses other sites' pages, wrong tokens and oversized bodies before any route runs."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MOST_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        early = self._early_answer(Request(scope)) if scope["type"] == "http" else None
        await (early or self._app)(scope, receive_within_limit, send_with_headers)

    def _early_answer(self, request: Request) -> Response | None:
        headers, is_page = request.headers, request.scope["path"] == "/"
        host = headers.get("host", "").lower()
        # A name that an outsider points at loopback brings no token with it.
        if not (self._token or is_loopback(_name_in(host))):
            return refusal(403, "the studio answers only to localhost")
        own_origins = (f"http://{host}", f"https://{host}")
        is_own = headers.get("sec-fetch-site", "none") in ("none", "same-origin") or is_page
        if not is_own or headers.get("origin", own_origins[0]).lower() not in own_origins:
            return refusal(403, "the studio answers no other site's page")
        if self._token and is_page and self._is_token(request.query_params.get("token", "")):
            welcome = RedirectResponse("./", 303)
            welcome.set_cookie(_COOKIE, self._token, httponly=True)
            return welcome
        shown = headers.get("authorization", "").partition(" ")[2], request.cookies.get(_COOKIE, "")
        if self._token and not any(map(self._is_token, shown)):
            return refusal(401, "open the address that `tellwise studio` printed, with its token")
        length = headers.get("content-length", "")
        if length.isdecimal() and float(length) > MOST_BYTES:
            return refusal(413, _TOO_LARGE)
        return None

    def _is_token(self, shown: str) -> bool:
        return secrets.compare_digest(shown.encode(errors="replace"), (self._token or "").encode())


def _name_in(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""

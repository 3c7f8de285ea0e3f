"""The entry of `URL#NAME` in the registry."""

import ipaddress
import re
from functools import partial
from urllib.parse import urlsplit

from tellwise.errors import RequestError
from tellwise.models.instructions import INSTRUCTED, LARGE_SIDE
from tellwise.models.protocol import Model, Spec

_EXAMPLE = "http://localhost:11434/v1#qwen3-vl"
ABILITIES = {"a server's model": INSTRUCTED}


def find(name: str) -> Spec | None:
    name = name.strip()
    if re.match(r"[\w.-]+:\d+(/[^#]*)?#", name):
        raise RequestError(f"a server's address begins with http:// or https://, as in {_EXAMPLE}")
    if not re.match("https?:/", name, re.IGNORECASE):
        return None
    url, _, model = name.partition("#")
    base = _base(url)
    known_as = f"{base}#{model}" if model else base
    host = urlsplit(base).hostname or ""
    plainly = ", unencrypted" if base.startswith("http:") else ""
    notice = f"Pictures leave this machine: they are sent to {host}{plainly}"
    return Spec(
        known_as,
        known_as,
        INSTRUCTED,
        partial(_load, base, model.strip(), _is_local(host)),
        LARGE_SIDE,
        is_remote=True,
        notice="" if _is_local(host) else notice,
    )


def _is_local(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def _base(url: str) -> str:
    """What "/chat/completions" is added to. No message repeats the URL, as it may hold a key."""
    try:
        parts = urlsplit(url)
        is_sound = bool(parts.hostname) and parts.port != 0 and not re.search(r"\s", url)
    except ValueError:
        is_sound = False
    if not is_sound:
        raise RequestError(f"the server's address is not a URL like {_EXAMPLE}")
    if "@" in parts.netloc or parts.query:
        raise RequestError(
            "the server's address would be stored, so it may hold no login or query; "
            "put the key in TELLWISE_API_KEY"
        )
    path = (
        parts.path.rstrip("/").removesuffix("/chat/completions") if parts.path.strip("/") else "/v1"
    )
    return f"{parts.scheme}://{parts.netloc.lower()}{path}"


def _load(base: str, model: str, is_local: bool, device: str) -> Model:
    from tellwise.models.server.client import Client
    from tellwise.models.server.model import ServerModel

    return ServerModel(Client(base, model, is_local=is_local))

"""Join a Ray cluster, or start one that talks to nothing outside this machine."""

import logging
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager
from unittest.mock import patch

from tellwise.collection.store.database import CollectionError
from tellwise.errors import RequestError

LOCAL = "local"

# Ray Data makes its own core print an error at every start.
_QUIET = {"RAY_BACKEND_LOG_LEVEL": "fatal"}
_ALWAYS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Under `uv run`, Ray would otherwise upload the working folder and install packages anew.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}
# Despite its name, on every system this keeps all servers on loopback, and stops Ray from
# finding the machine's address by connecting a socket to a public one.
_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
_OBJECT_STORE_BYTES = 2**28  # Only names and captions pass through it.


def checked_address(address: str) -> str:
    if not (address := address.strip()) or "://" in address:
        raise RequestError(
            f"--ray takes local, auto or HOST:PORT, not {address!r}; run it on one of the cluster's"
            " machines"
        )
    return LOCAL if address.lower() == LOCAL else address


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Ray reads some settings on import, so nothing may import it before this."""
    # With a token, the machine's other users cannot run code through Ray's ports.
    token = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
    settings = _QUIET | dict(os.environ) | _ALWAYS | (_LOOPBACK | token if address == LOCAL else {})
    with patch.dict(os.environ, settings):
        import ray

        try:
            # Ray puts the working folder, which may be anyone's, on its workers' module path.
            with chdir(os.path.dirname(sys.executable)):
                _start_alone() if address == LOCAL else _join(address)
            yield
        finally:
            ray.shutdown()


def _join(address: str) -> None:
    import ray

    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
        raise CollectionError(f"cannot join Ray at {address}: {_first_line(error)}") from error


def _start_alone() -> None:
    import ray
    from ray._private import node, ray_constants

    # Ray's API server asks cloud metadata addresses where it runs, even with usage statistics and
    # the dashboard off, and no option leaves it out. One machine needs no autoscaler either.
    unwanted = ("start_api_server", "start_monitor")
    is_known = all(hasattr(node.Node, name) for name in unwanted)
    if not is_known or getattr(ray_constants, "ENABLE_RAY_CLUSTER", True):
        raise CollectionError(
            f"Ray {ray.__version__} was not started, since it cannot be kept to this machine;"
            ' install the one that `pip install ".[cluster]"` picks'
        )
    with ExitStack() as stack:
        for name in unwanted:
            stack.enter_context(patch.object(node.Node, name))
        try:
            ray.init(
                LOCAL,
                resources={"TPU": 0},  # Ray asks Google's metadata address about a TPU it finds.
                include_dashboard=False,
                object_store_memory=_OBJECT_STORE_BYTES,
                logging_level=logging.ERROR,
                log_to_driver=False,
            )
        except Exception as error:  # On a very busy machine, it times out with a bare one.
            raise CollectionError(f"Ray did not start: {_first_line(error)}") from error


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]

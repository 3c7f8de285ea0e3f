"""Downloads that fail, with the real client and a server on this computer."""

import errno
import ssl
import sys
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import huggingface_hub
import pytest

from tellwise.errors import ModelError
from tellwise.hub import Pinned

MODEL = Pinned("someone/model", "0" * 40, ("config.json",), "1 MB")


@pytest.fixture
def server(monkeypatch, tmp_path):
    class Refusing(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(self.server.status)

        def log_message(self, *_):
            pass

    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        server.address = f"127.0.0.1:{server.server_port}"
        here = {"endpoint": f"http://{server.address}", "cache_dir": tmp_path, "token": False}
        download = partial(huggingface_hub.hf_hub_download, **here)
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
        huggingface_hub.close_session()  # It reads the proxy variables once.
        yield server
        huggingface_hub.close_session()
        server.shutdown()


def failure():
    with pytest.raises(ModelError, match=r"^cannot download someone/model: [^\n]*$") as caught:
        MODEL.folder()
    return str(caught.value)


@pytest.mark.parametrize(
    ("status", "advice"), [(401, "HF_TOKEN"), (403, "firewall"), (404, "HF_ENDPOINT")]
)
def test_a_refusal_names_its_status(server, status, advice):
    server.status = status
    assert f"answered {status}" in (message := failure())
    assert advice in message


def test_offline_mode(server, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    assert "unset HF_HUB_OFFLINE" in failure()


@pytest.mark.parametrize(("scheme", "advice"), [("socks5", "socksio"), ("socks", "socks5://")])
def test_a_socks_proxy_that_the_client_cannot_use(server, monkeypatch, scheme, advice):
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://me:secret@{server.address}")
    assert advice in (message := failure())
    assert "secret" not in message


@pytest.mark.parametrize(
    ("cause", "said"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), "the disk is full"),
        (PermissionError(errno.EACCES, "Permission denied", "cache"), "cache cannot be written"),
        (ssl.SSLCertVerificationError(), "SSL_CERT_FILE"),
        (OSError("Name or service\nnot known"), "Name or service not known; run `tellwise"),
        (OSError("no route to http://me:secret@proxy"), "no route to http://proxy;"),
    ],
)
def test_the_cause_is_found_under_the_clients_own_error(monkeypatch, cause, said):
    def download(*_, **__):
        raise FileNotFoundError("not in the cache") from cause

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    assert said in failure()

import pytest

from tellwise import Captioner
from tests.models.server.stand_in import running


@pytest.fixture
def pauses(monkeypatch):
    """How long the client would have slept, each time."""
    slept = []
    monkeypatch.setattr("tellwise.models.server.client._sleep", slept.append)
    return slept


@pytest.fixture
def server(pauses, monkeypatch):
    for name in ("TELLWISE_API_KEY", "OPENAI_API_KEY", "TELLWISE_REQUESTS", "TELLWISE_TIMEOUT"):
        monkeypatch.delenv(name, raising=False)
    with running() as served:
        yield served


@pytest.fixture
def caption(server, photos):
    return lambda **style: Captioner(server.model).caption(photos.paths[0], **style)

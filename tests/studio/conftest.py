import sys
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

sys.path.append(str(Path(__file__).parents[2]))
from tests.browser import axe, browser, tab  # noqa: F401
from tests.studio.serving import serving


@pytest.fixture(autouse=True)
def _own_cache_and_no_pause(tmp_path, monkeypatch, colours):
    monkeypatch.setenv("TELLWISE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("tellwise.studio.worker._SECONDS_OF_QUIET", 0)
    monkeypatch.setattr("tellwise.language.clip_tokens._tokens_in", lambda it: 1 + it.count(","))


@pytest.fixture
def folder(tmp_path):
    """Photos 1, 2 and 3, which their widths tell apart."""
    top = tmp_path / "album"
    (top / "trip").mkdir(parents=True)
    for name, width, colour in (
        ("a.jpg", 400, "teal"),
        ("b.png", 300, "tan"),
        ("trip/c.jpg", 200, "plum"),
    ):
        Image.new("RGB", (width, 200), colour).save(top / name)
    return top


@pytest.fixture
def studio(folder):
    with serving(folder) as served:
        yield served


@pytest.fixture
def api(studio):
    return studio.api


@pytest.fixture
def page(tab):  # noqa: F811
    """A wide tab, in which no script may fail and none may break the content policy."""
    expect.set_options(timeout=15_000)
    tab.set_viewport_size({"width": 1280, "height": 800})
    tab.emulate_media(reduced_motion="reduce")
    faults = []
    tab.on("pageerror", faults.append)
    tab.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    yield tab
    assert faults == []

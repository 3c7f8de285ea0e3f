import io
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from tellwise.pages.formats import read_text
from tellwise.pages.page import Page
from tellwise.results import Caption
from tests.browser import axe, browser, tab  # noqa: F401


def find_gaps(source, suffix):
    return read_text(source, Path(f"page{suffix}")).gaps


def is_open(gap):
    """Whether the model's text would be written there."""
    return not gap.obstacle and (gap.placeholder is None or gap.is_automatic)


def _photo(seed):
    grain = np.random.default_rng(seed).integers(0, 256, (24, 32, 3), np.uint8)
    file = io.BytesIO()
    Image.fromarray(grain).save(file, "PNG")
    return file.getvalue()


@pytest.fixture
def photo():
    """The bytes of a grainy PNG, another for each seed."""
    return _photo


@pytest.fixture
def model(monkeypatch):
    """Stands in for the captioner, and notes what it is asked."""
    fake = SimpleNamespace(
        text="A cat.", unmet=(), claims=(), seen=[], style=None, contexts=[], meanwhile=lambda: None
    )

    fake.read = {}

    class Captioner:
        def __init__(self, *_, **__):
            pass

        def stream(self, images, **style):
            fake.style = style
            for image in images:
                fake.seen.append(image)
                fake.contexts.append(style["context"])
                fake.meanwhile()
                text = fake.text.replace("#", str(len(fake.seen)))
                caption = Caption(
                    text, len(text.split()), 0.5, 3, not fake.unmet, fake.unmet, (), fake.claims
                )
                yield replace(caption, **fake.read)

    monkeypatch.setitem(sys.modules, "tellwise.captioner", SimpleNamespace(Captioner=Captioner))
    return fake


@pytest.fixture
def site(tmp_path, monkeypatch, model):
    """Writes files into the working folder, which starts with the photo a.png."""
    folder = tmp_path / "site"
    folder.mkdir()
    monkeypatch.chdir(folder)

    def write(name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    write("a.png", _photo(0))
    return write


@pytest.fixture(scope="session")
def filled():
    """A source with one text in every slot, whether or not its picture exists."""

    def fill(source, suffix, text="T"):
        gaps = [gap for gap in find_gaps(source, suffix) if is_open(gap)]
        return Page(Path(), {"": source}, gaps).filled(dict.fromkeys(gaps, text)).get("", source)

    return fill

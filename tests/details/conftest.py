import warnings
from types import SimpleNamespace

import pytest
from PIL import Image

from tellwise import Captioner
from tellwise.details.view import Trait, View
from tellwise.models.engine.model import Engine
from tellwise.models.engine.prompt import QUESTION

PICTURE = Image.linear_gradient("L").resize((200, 100))


@pytest.fixture
def model(answers, detections, monkeypatch):
    """A Captioner whose adapter gives what `says` has for a prompt, and that sees `view`.

    A token is a word here.
    """

    def search(_, jobs, lexicon):
        found = ((it, scripted.says.get(it.prompt or QUESTION, "None.")) for it in jobs)
        return [[job.proposal(text, -0.1, lexicon)] for job, text in found]

    detections.clear()
    traits = ("photo", "photo"), ("close-up", "a close-up"), ("indoors", "indoors")
    scripted = SimpleNamespace(says={}, view=View(*(Trait(*it, 0.9) for it in traits)))
    for name in ("propose", "search_once"):
        monkeypatch.setattr(Engine, name, search)
    for module in ("paragraph", "lora", "tags"):
        monkeypatch.setattr(f"tellwise.details.{module}.view_of", lambda *_: scripted.view)
    monkeypatch.setattr("tellwise.language.clip_tokens._tokens_in", lambda _: 1)
    captioner = Captioner(device="cpu")
    scripted.caption = lambda **style: captioner.caption(PICTURE, **style)
    scripted.tags = lambda **style: captioner.tags(PICTURE, **style)
    with warnings.catch_warnings(action="ignore"):
        yield scripted

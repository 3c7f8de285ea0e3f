"""Adding a model takes one file, and one line in the registry."""

import pytest

from tellwise.models import registry
from tests.models import parrot

MODEL = "parrot:A dog sleeps on a mat."


@pytest.fixture(autouse=True)
def _the_one_line(monkeypatch):
    monkeypatch.setattr(registry, "FAMILIES", [parrot, *registry.FAMILIES])


def test_a_new_model_is_framed_and_measured(cli, photos):
    done = cli("caption", photos.paths[0], "--model", MODEL, "--prefix=zwx,", "--words=9", "--json")
    assert done.records[0]["caption"] == "zwx, a dog sleeps on a mat."
    assert done.records[0]["unmet"] == ["7 words, not 9"]


def test_a_new_model_fills_a_collection(cli, photos):
    for path in photos.paths:
        path.with_suffix(".txt").unlink()
    assert cli("batch", photos.folder, "--model", MODEL, "--write", "txt").status == 0
    assert photos.paths[0].with_suffix(".txt").read_text().strip() == "A dog sleeps on a mat."
    assert MODEL in cli("status", photos.folder, "--json").out


@pytest.mark.parametrize(
    ("model", "flag", "message"),
    [
        (MODEL, "--imageability=3", "a parrot cannot set the imageability; use the default model"),
        (
            "base",
            "--language=de",
            "cannot write in another language; use a server's model",
        ),
        ("base", "--instruction=Rhyme", "cannot follow an instruction"),
    ],
)
def test_what_a_model_does_not_declare_is_refused(cli, photos, model, flag, message):
    done = cli("caption", photos.paths[0], "--model", model, flag)
    assert done.status == 2 and message in done.err

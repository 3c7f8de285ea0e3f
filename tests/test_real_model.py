"""The shipped model on real photos."""

import json
import re

import pytest
from PIL import Image, ImageDraw, ImageFont

from tellwise import Captioner, UnmetLimitWarning
from tellwise.language.score import names_colour_or_material

pytestmark = pytest.mark.real_model


@pytest.fixture(scope="module")
def captioner():
    return Captioner(device="cpu")


def test_captions_are_about_their_photos(captioner, examples):
    cat, coffee = captioner.caption([examples / "cat.jpg", examples / "coffee.jpg"], words=11)
    assert "cat" in cat.caption and "coffee" in coffee.caption
    assert cat.met and coffee.met and cat.words == coffee.words == 11


def test_grid_turns_both_dials(captioner, examples):
    cells = captioner.grid(examples / "coffee.jpg").cells
    assert len(cells) == 20 and sum(cell.met for cell in cells) >= 18
    assert all(cell.asked_words[0] <= cell.words <= cell.asked_words[1] for cell in cells)
    low, _, mid, _, high = cells[5:10]
    assert low.imageability < mid.imageability < high.imageability
    assert names_colour_or_material(high.caption) and not names_colour_or_material(low.caption)


def test_wording_options(captioner, examples):
    photo = examples / "astronaut.jpg"
    alt = captioner.caption(photo, preset="alt-text", avoid="flags")
    assert alt.met and not re.search(r"\b(wom[ae]n|female|she|her|flag)\b", alt.caption)
    named = captioner.caption(photo, subject="ohwx woman", suffix="(NASA)", words=12)
    assert named.met and re.fullmatch(r"An ohwx woman( \S+){8}\. \(NASA\)", named.caption)


def test_impossible_limit_gives_a_short_whole_sentence(captioner, examples):
    with pytest.warns(UnmetLimitWarning):
        result = captioner.caption(examples / "cat.jpg", max_chars=5)
    assert result.unmet == (f"{len(result.caption)} characters, over 5",)
    assert "cat" in result.caption and result.words <= 6


def test_sign_is_read(captioner):
    sign = Image.new("RGB", (600, 400), "darkgreen")
    ImageDraw.Draw(sign).text((300, 200), "Ferry Port", "white", ImageFont.load_default(100), "mm")
    assert "Ferry Port" in captioner.caption(sign).caption


def test_back_ends_agree(captioner, examples):
    """Rounding may tip a close choice of words, so compare what each expects at every word."""
    import numpy as np

    from tellwise.engine.controls import Controls
    from tellwise.engine.model import Engine
    from tellwise.images import load_image
    from tellwise.training.examples import Example, pack

    example = Example(
        "A brown cat with green eyes is looking at the camera.", Controls((10, 14), 5)
    )
    chances = []
    for engine in (captioner._engine, Engine.open(None, "torch-cpu")):
        prefix = engine.encode(load_image(examples / "cat.jpg")).prefix
        tokens, _ = pack(engine.base, [example], prefix.shape[-2])
        logits = engine._backend.logits(engine._backend.decode(tokens, prefix)[0][0])
        chances.append(logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True))
    ours, exact = chances
    assert (np.exp(exact) * (exact - ours)).sum(-1).mean() < 0.05


def test_after_download_nothing_connects_and_torch_stays_unloaded(python, cli, examples):
    assert cli("download", "--device", "cpu").status == 0
    program = """
import os, sys

def refuse(event, arguments):
    is_network = event.startswith("socket.") and event not in ("socket.__new__", "socket.bind")
    if is_network or event in ("os.fork", "urllib.Request"):  # telemetry is sent from a fork
        print("refused", event, arguments, file=sys.stderr)
        os._exit(3)

sys.addaudithook(refuse)
os.environ.pop("CI", None)  # OpenVINO's telemetry is shy there
from tellwise.cli import main
try:
    main()
finally:
    assert not sys.modules.get("openvino_telemetry") and "torch" not in sys.modules
"""
    printed = python(program, "caption", examples / "cat.jpg", "--json", "--device", "cpu")
    assert "cat" in json.loads(printed)["caption"]

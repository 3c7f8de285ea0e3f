"""The shipped model on real photos."""

import json
import re

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from tellwise import Captioner, UnmetLimitWarning
from tellwise.arrays import log_softmax
from tellwise.boxes import Box, holds, iou
from tellwise.language.score import names_colour_or_material
from tellwise.models.engine.base import default_base
from tellwise.models.engine.context import pack, sentence_passage
from tellwise.models.engine.controls import Controls
from tellwise.models.engine.quick import quick_model
from tellwise.scene import Models, Scene

pytestmark = pytest.mark.real_model

SPOON = Box(325, 67, 100, 260)


@pytest.fixture(scope="module")
def captioner():
    return Captioner(device="cpu")


def test_captions_are_about_their_photos(captioner, examples):
    cat, coffee = captioner.caption([examples / "cat.jpg", examples / "coffee.jpg"], words=11)
    assert "cat" in cat.caption and "coffee" in coffee.caption
    assert cat.met and coffee.met and cat.words == coffee.words == 11


def test_the_quick_encoder_sees_a_smaller_tile_and_the_same_things(captioner, examples):
    assert quick_model(default_base()).encoder.image_size == 256
    photos = [examples / "cat.jpg", examples / "coffee.jpg"]
    cat, coffee = captioner.caption(photos, effort="quick")
    assert "cat" in cat.caption and "coffee" in coffee.caption


def test_grid_turns_both_dials(captioner, examples):
    cells = captioner.grid(examples / "coffee.jpg").cells
    assert len(cells) == 20 and sum(cell.met for cell in cells) >= 18
    assert all(cell.asked_words[0] <= cell.words <= cell.asked_words[1] for cell in cells)
    low, _, mid, _, high = cells[5:10]
    assert low.imageability < mid.imageability < high.imageability
    assert names_colour_or_material(high.caption) and not names_colour_or_material(low.caption)


def test_a_row_of_the_grid_comes_alone(captioner, examples):
    cells = captioner.grid(examples / "coffee.jpg", band="7-9", effort="quick").cells
    assert [(it.asked_words, it.asked_level) for it in cells] == [((7, 9), n) for n in range(1, 6)]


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


def test_candidates_are_distinct_and_keep_the_limits(captioner, examples):
    result = captioner.caption(examples / "coffee.jpg", candidates=20, words=(8, 12), avoid="table")
    texts = [each.caption for each in result.candidates]
    assert len(set(texts)) == 20 and texts[0] == result.caption
    assert all(8 <= len(text.split()) <= 12 and "table" not in text for text in texts)


def test_explanation_finds_what_is_there_and_flags_what_is_not(captioner, examples):
    result = captioner.explain(examples / "coffee.jpg", "A spoon, a saucer and a giraffe.")
    spoon, saucer, giraffe = result.groundings
    assert holds(SPOON, spoon.point) and iou(SPOON, spoon.box) > 0.5 and spoon.mask
    assert spoon.supported and saucer.supported and not giraffe.supported


def test_a_false_number_and_colour_are_doubted_and_true_ones_are_not(captioner, examples):
    result = captioner.explain(examples / "coffee.jpg", "Three blue cups are on a wooden table.")
    assert [each.text for each in result.doubts] == ["Three", "blue"]


def test_careful_effort_gives_one_checked_caption(captioner, examples):
    result = captioner.caption(examples / "astronaut.jpg", effort="careful")
    assert result.met and result.claims and not result.candidates


def test_focus_names_its_box(captioner, examples):
    photo = captioner.look(examples / "coffee.jpg")
    assert "spoon" not in captioner.caption(photo, words=6).caption
    assert "spoon" in captioner.caption(photo, words=6, focus=SPOON).caption


def test_description_traces_each_thing_to_a_region(captioner, examples):
    with Image.open(examples / "coffee.jpg") as photo:
        result = captioner.describe(photo)
    assert result.met and result.claims and not result.doubts
    named = {result.regions[each.region].label for each in result.groundings}
    assert {"cup", "spoon"} <= named


def test_picture_without_objects_gets_a_short_description(captioner):
    with pytest.warns(UnmetLimitWarning):
        result = captioner.describe(Image.linear_gradient("L"), words=(25, 45))
    assert not result.met and result.words < 20


def test_back_ends_agree(captioner, examples):
    """Rounding may tip a close choice of words, so compare what each expects at every word."""
    text, chances = "A brown cat with green eyes is looking at the camera.", []
    for models in (captioner._models, Models(None, "torch-cpu")):
        reader, context = models.engine.reader, Scene(models, examples / "cat.jpg").context
        passage, _ = sentence_passage(reader.base, context, text, Controls((10, 14), 5))
        (states,), _ = reader.backend.decode(pack([passage], context.length)[0], context.memory)
        chances.append(log_softmax(reader.backend.logits(states)))
    ours, exact = chances
    assert (np.exp(exact) * (exact - ours)).sum(-1).mean() < 0.05


def test_after_download_nothing_connects_and_only_the_engine_loads(python, cli, examples):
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
    assert not {f"tellwise.vision.networks.{it}" for it in ("detr", "siglip")} & set(sys.modules)
"""
    printed = python(program, "caption", examples / "cat.jpg", "--json", "--device", "cpu")
    assert "cat" in json.loads(printed)["caption"]


@pytest.mark.filterwarnings("ignore::tellwise.errors.CaptionWarning")
def test_a_paragraph_tags_and_a_caption_for_a_lora(captioner, examples):
    cat = captioner.look(examples / "cat.jpg")
    paragraph = captioner.caption(cat, words=(10, 90)).caption
    assert "cat" in paragraph and paragraph.count(". ") >= 1
    assert {"cat", "photo"} <= {it.tag for it in captioner.tags(cat).tags}
    lora = captioner.caption(cat, preset="lora", subject="sks cat")
    assert lora.met and lora.caption.startswith("A sks cat is ") and lora.caption.count("cat") == 1

"""A picture's kind and text, from the probe to the result. The probe and the reader stand in."""

import io
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from tellwise import Captioner
from tellwise.boxes import Box
from tellwise.briefing import briefed_job
from tellwise.collection.decoding.pool import decode_apart
from tellwise.models.engine.adapter import Role
from tellwise.request import Request
from tellwise.scene import Models, Scene
from tellwise.vision import kinds
from tellwise.vision.kinds import GENRES, Genre, Probe
from tellwise.vision.ocr import Line

pytestmark = pytest.mark.filterwarnings("ignore::tellwise.errors.CaptionWarning")


@pytest.fixture
def seen(tiny_model, monkeypatch):
    """What every picture is taken for and holds. `read` lists the sizes that were read."""
    known = SimpleNamespace(genre="bar chart", texts=["Sales in 2019"], size=0.08, read=[])

    def read(picture):
        known.read.append(picture.size)
        return tuple(
            Line(text, Box(0.1, 0.3 * at, 0.42 * known.size * len(text), known.size), known.size, 1)
            for at, text in enumerate(known.texts)
        )

    reader = SimpleNamespace(read=read, sees_text=lambda _: bool(known.texts))
    monkeypatch.setattr("tellwise.scene.default_text_reader", lambda: reader)
    monkeypatch.setattr(
        "tellwise.scene.genre_of", lambda *_: Genre(known.genre, GENRES[known.genre])
    )
    return known


def screen(size):
    picture = Image.new("RGB", size, "white")
    picture.paste("blue", (0, 0, size[0] // 4, size[1] // 4))
    picture.save(file := io.BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


def test_results_carry_the_kind_and_the_text(seen, photos, cli):
    (record,) = cli("caption", photos.paths[0], "--json").records
    assert (record["kind"], record["printed"]) == ("chart", ["Sales in 2019"])
    assert Captioner().caption(Image.new("RGB", (40, 40))).kind == "blank"


def test_painting_over_a_box_does_not_change_the_kind(seen):
    seen.genre, captioner = "photo", Captioner()
    looked = captioner.look(screen((400, 400)))
    assert captioner.caption(looked).kind == "photo"
    seen.genre = "bar chart"
    assert captioner.caption(looked, ignore=(0, 0, 20, 20)).kind == "photo"


@pytest.mark.parametrize(
    ("genre", "size", "style", "prompt"),
    [
        ("bar chart", 0.02, {}, "Printed: # Sales in 2019\nWrite the alt text of this bar chart."),
        ("photo", 0.08, {}, "Printed: # Sales in 2019\nWrite the alt text of this photo."),
        ("photo", 0.02, {"context": "A\n\nB"}, "Page: A / B\nWrite the alt text of this photo."),
        ("photo", 0.02, {}, ""),
        ("photo", 0.08, {"imageability": 2}, ""),
    ],
)
def test_the_alt_text_adapter_writes_where_it_has_something_to_go_on(
    seen, photos, genre, size, style, prompt
):
    seen.genre, seen.size = genre, size
    job = briefed_job(Scene(Models(None, "cpu"), photos.paths[0]), Request.of(**style))
    assert (job.prompt, job.adapter) == (prompt, Role.ALT_TEXT if prompt else "")


def test_a_users_own_adapter_keeps_writing(seen, photos, tiny_model, tiny_adapter, tmp_path):
    tiny_adapter.save(tmp_path / "own", tiny_model)
    assert not briefed_job(Scene(Models(tmp_path / "own", "cpu"), photos.paths[0]), Request())


def test_nothing_is_read_under_quick_effort_or_in_a_photo_without_text(seen, photos):
    assert Captioner().caption(photos.paths[0], effort="quick").kind is None
    seen.genre, seen.texts = "photo", []
    assert Captioner().caption(photos.paths[0]).kind == "photo"
    assert not seen.read


def test_small_print_is_read_at_full_size_also_from_a_decoding_process(seen):
    content = screen((1600, 1100))
    Captioner().caption([content, decode_apart(content)], words=4)
    assert seen.read == [(1600, 1100)] * 2


def test_a_file_that_has_gone_is_read_as_it_was_seen(seen, tmp_path):
    (file := tmp_path / "screen.png").write_bytes(screen((1600, 1100)))
    captioner = Captioner()
    looked = captioner.look(file)
    file.unlink()
    assert captioner.caption(looked, words=4).printed and seen.read == [(800, 550)]


def test_the_text_settles_quotations_and_labels_without_a_question(seen, answers, detections):
    text = 'Bar chart of sales titled "Sales in 2019", with "Profit" and a dog.'
    answers["dog"] = "no"
    claims = Captioner().explain(screen((48, 40)), text).claims
    verdicts = {it.text: it.supported for it in claims}
    assert verdicts == {"Bar chart": 1, "sales": 1, "Sales in 2019": 1, "Profit": 0, "dog": 0}
    assert not any("say" in it or "chart" in it for it in answers.asked)


def test_the_probe_names_only_the_kind_where_the_genre_is_open():
    probe = Probe(np.eye(3) * 9, np.zeros(3), ("bar chart", "line chart", "photo"), "any")
    assert probe.genre(np.array([1.0, 0, 0]))[:2] == ("bar chart", "chart")
    assert probe.genre(np.array([1.0, 1, 1.05]))[:2] == ("chart", "chart")


def test_the_probe_is_not_used_on_another_model():
    assert kinds.genre_of(np.ones((4, 64), np.float32), "tiny") is None

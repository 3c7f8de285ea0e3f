import io
import json

import pytest

from tellwise import score


def test_caption_reports_each_input_in_order_and_goes_past_bad_ones(cli, tiny_model, photos):
    bad = photos.folder / "red.txt"
    result = cli("caption", photos.paths[0], bad, photos.paths[1], "--words", "5-8", "--json")
    assert result.status == 1
    first, failed, last = result.records
    assert (first["image"], last["image"]) == tuple(map(str, photos.paths))
    assert first.keys() >= {"caption", "words", "imageability", "level", "met"}
    assert failed.keys() == {"image", "error"}
    assert f"error: {bad}" in result.err and "Using OpenVINO" in result.err


def test_unmet_limit_warns_and_succeeds(cli, tiny_model, photos):
    result = cli("caption", photos.paths[0], "--max-chars", 3, "--json")
    assert (result.status, result.records[0]["met"]) == (0, False)
    assert "over 3" in result.err


def test_file_names_cannot_steer_the_terminal(cli):
    result = cli("caption", "a\x1b[2J\nb.jpg")
    assert "\x1b" not in result.err and result.err.count("\n") == 1


@pytest.mark.parametrize(
    "arguments",
    [
        "caption a.jpg --words 3",
        "caption a.jpg --imageability vivid",
        "caption a.jpg --device abacus",
        "caption a.jpg --lexicon-scale 1-7",
        "grid a.jpg --max-chars 0",
        "score cat --method guess",
        "evaluate",
        "evaluate --images . --dial --imageability 2",
        "train adapter --out x",
        "train adapter --out x --images . --steps 1 --minutes 1",
        "train adapter --out x --images . --recipe paper",
    ],
)
def test_wrong_calls_exit_with_2(cli, arguments):
    result = cli(*arguments.split())
    assert (result.status, result.out) == (2, "")
    assert result.err


def test_score_reads_lines_as_windows_saves_them(cli, monkeypatch):
    typed = "\ufeffA red bus.\r\n\r\nAn idea.\r\n".encode()
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed)))
    records = cli("score", "--json").records
    assert [record["text"] for record in records] == ["A red bus.", "An idea."]
    assert records[0]["imageability"] == score("A red bus.").imageability


def test_score_shows_each_word_and_uses_the_lexicon(cli, tmp_path):
    (tmp_path / "mine.csv").write_text("Word;Rating\nbus;5\n")
    result = cli(
        "score", "A red bus.", "", "--lexicon", tmp_path / "mine.csv", "--lexicon-scale", "0-10"
    )
    assert result.status == 1 and "empty" in result.err
    _, red, bus = result.out.splitlines()
    assert "visual detail" in red and "rated 0.50 (user)" in bus


@pytest.mark.parametrize("arguments", [["--help"], ["caption", "--help"], ["score", "A cat."]])
def test_light_commands_load_no_model(python, arguments):
    program = """
import sys
from tellwise.cli import main
try:
    main()
finally:
    assert not {"torch", "openvino", "tokenizers", "huggingface_hub"} & sys.modules.keys()
"""
    assert python(program, *arguments)


@pytest.fixture
def coco(tmp_path):
    """References and boxes for two photos that need not exist, and a writer of results files."""

    def write(name, content):
        (tmp_path / name).write_text(json.dumps(content))
        return tmp_path / name

    images = [{"id": number, "file_name": f"{number}.jpg"} for number in (1, 2)]
    texts = ["A dog is sleeping on a couch.", "A bus is driving down a street."]
    captions = [{"image_id": number, "caption": text} for number, text in enumerate(texts, 1)]
    boxes = [{"image_id": 1, "category_id": 1}, {"image_id": 2, "category_id": 2}]
    classes = [{"id": 1, "name": "dog"}, {"id": 2, "name": "bus"}]
    instances = {"images": images, "annotations": boxes, "categories": classes}
    arguments = ["--captions", write("captions.json", {"images": images, "annotations": captions})]
    arguments += ["--instances", write("boxes.json", instances), "--no-meteor", "--json"]

    def results(*texts):
        rows = [{"image_id": number, "caption": text} for number, text in enumerate(texts, 1)]
        return "--results", write(f"{hash(texts)}.json", rows)

    return arguments, results


def test_evaluate_a_results_file(cli, coco):
    arguments, results = coco
    given = results("A dog is sleeping on a couch.", "A train is on a.")
    (record,) = cli("evaluate", *arguments, *given, "--words", "7-9").records
    figures = {name: each["value"] for name, each in record["captions"]["figures"].items()}
    assert figures["chair_i"] == pytest.approx(1 / 3)
    assert figures["object_recall"] == figures["length_hit"] == figures["malformed"] == 0.5
    assert "imageability_paper" in figures and "level_hit" not in figures
    first, second = record["captions"]["photos"]
    assert first["rouge_l"] == 1 > second["rouge_l"]


def test_evaluate_the_dial(cli, coco):
    arguments, results = coco
    low, mid, high = "An animal is outdoors.", "A dog is on a bed.", "A black dog is on a red bed."
    files = [part for text in (low, low, mid, high, high) for part in results(text, mid)]
    (record,) = cli("evaluate", *arguments, "--dial", *files).records
    figures = {name: each["value"] for name, each in record["dial"]["figures"].items()}
    assert figures["variety"] == (3 + 1) / 2
    assert figures["ordered"] == 0.5
    assert figures["level_hit"] == pytest.approx((3 + 1) / 10)
    assert figures["rmse_low"] == pytest.approx(((0 + 2**2) / 2) ** 0.5)
    assert figures["range"] == pytest.approx(
        (score(high).imageability - score(low).imageability) / 2
    )


def test_evaluate_refuses_results_for_unknown_photos(cli, coco):
    arguments, results = coco
    result = cli("evaluate", *arguments, *results("A dog.", "A bus.", "A third."))
    assert result.status == 1 and "no references" in result.err


def test_evaluate_a_model(cli, tiny_model, photos):
    result = cli("evaluate", "--images", photos.folder, "--words", "4-9", "--no-meteor")
    assert result.status == 0
    assert "2 photos" in result.out and "cider_d" in result.out and "length_hit" in result.out

"""Candidates, boxes, explanations and descriptions on the command line."""

import json

import pytest
from PIL import Image

from tellwise.dense.facts import Fact

pytestmark = pytest.mark.usefixtures("detections")


def test_candidates_come_best_first_with_their_evidence(cli, photos):
    (record,) = cli("caption", photos.paths[0], "--candidates", 5, "--json").records
    candidates = record["candidates"]
    assert 1 < len(candidates) == len({each["caption"] for each in candidates}) <= 5
    assert candidates[0]["caption"] == record["caption"]
    scores = [each["score"] for each in candidates]
    assert (
        scores == sorted(scores, reverse=True) == [it["evidence"]["learned"] for it in candidates]
    )
    assert {"likelihood", "match", "bow", "tfidf"} <= candidates[0]["evidence"].keys()


@pytest.mark.parametrize("options", [(), ("--rank", "likelihood")])
def test_other_models_load_only_when_needed(cli, photos, monkeypatch, options):
    monkeypatch.setattr("tellwise.scene.default_detector", None)
    monkeypatch.setattr("tellwise.scene.default_matcher", None)
    assert cli("caption", photos.paths[0], *options).status == 0


@pytest.mark.parametrize(
    ("command", "option"), [("caption", "--focus"), ("caption", "--ignore"), ("describe", "--box")]
)
def test_bad_boxes_get_a_clear_error(cli, photos, tmp_path, command, option):
    flat = cli(command, photos.paths[0], option, "1,1,0,5")
    assert flat.status == 2 and "no area" in flat.err
    Image.new("RGB", (300, 200)).save(large := tmp_path / "large.png")
    mixed = cli(command, photos.paths[0], large, option, "100,100,50,500", "--json")
    assert mixed.status == 1 and "outside the 48x40 image" in mixed.records[0]["error"]
    assert mixed.records[1]["caption"]


@pytest.mark.parametrize(
    "arguments",
    [
        ("caption", "--candidates", 51),
        ("caption", "--candidates", 0),
        ("caption", "--rank", "best"),
        ("explain", "--caption", ""),
        ("explain", "--method", "lime"),
        ("explain", "--out", "drawing.pdf"),
        ("describe", "--words", 10),
    ],
)
def test_wrong_calls(cli, photos, arguments):
    result = cli(*arguments, photos.paths[0])
    assert result.status == 2 and not result.out


@pytest.mark.parametrize("command", ["explain", "describe"])
def test_drawings_never_replace_an_image_or_each_other(cli, photos, tmp_path, command):
    assert "overwrite" in cli(command, photos.paths[0], "--out", photos.paths[0]).err
    assert "folder" in cli(command, *photos.paths, "--out", tmp_path / "one.png").err
    assert cli(command, *photos.paths, "--out", tmp_path / "drawn").status == 0
    assert [Image.open(each).format for each in (tmp_path / "drawn").iterdir()] == ["PNG"] * 2


def test_given_boxes_are_described_in_their_order(cli, photos):
    boxes = ["--box", "30,8,100,28", "--box", "5,4,19,20"]
    (record,) = cli("describe", photos.paths[0], *boxes, "--json").records
    assert [each["box"] for each in record["regions"]] == [[30, 8, 18, 28], [5, 4, 19, 20]]
    assert [each["label"] for each in record["regions"]] == ["horse", "dog"]
    assert all(each["phrase"] for each in record["regions"])


def test_region_adapter_learns_each_box_s_phrase(cli, photos, tmp_path, answers):
    answers.update({"color is the kite": "red", "color is the ball": "blue"})
    picture = Image.new("RGB", (48, 40), "red")
    picture.paste("blue", (24, 0, 48, 40))
    picture.save(photos.folder / "1.jpg")
    phrases = {0: "a red kite", 24: "the blue ball"}
    regions = [{"x": x, "y": 0, "width": 24, "height": 40, "phrase": phrases[x]} for x in phrases]
    (tmp_path / "regions.json").write_text(json.dumps([{"id": 1, "regions": regions}]))
    (tmp_path / "fast.toml").write_text("learning_rate = 0.02\nphotos_per_step = 1")
    data = ["--regions", tmp_path / "regions.json", "--region-images", photos.folder]
    run = ["--recipe", tmp_path / "fast.toml", "--steps", 120, "--out", tmp_path / "run"]
    assert cli("train", "region-adapter", *data, *run).status == 0

    def bleu(*model):
        (record,) = cli("evaluate", *data, *model, "--no-meteor", "--json").records
        return record["given_boxes"]["figures"]["bleu_1"]["value"]

    assert bleu() < 0.5 < bleu("--model", tmp_path / "run")


def test_fusion_adapter_is_trained_and_used(cli, photos, tmp_path, monkeypatch):
    # A tiny model can learn a sentence after one list of regions, but not after any list.
    facts = [Fact("horse"), Fact("dog")]
    monkeypatch.setattr("tellwise.training.courses.simulated_facts", lambda *_: facts)
    monkeypatch.setattr("tellwise.dense.fusion.fact_of", lambda region, _: Fact(region.label))
    monkeypatch.setattr("tellwise.dense.describe.background_regions", lambda _: [])
    text = (
        "A red dog is sitting near a blue horse with a wooden ball in the field, and some people "
        "outdoors holding their kite on his table."
    )
    for path in photos.paths:
        path.with_suffix(".txt").write_text(text)
    (tmp_path / "fast.toml").write_text("learning_rate = 0.02\nphotos_per_step = 1")
    run = ["--recipe", tmp_path / "fast.toml", "--steps", 250, "--out", tmp_path / "run"]
    assert cli("train", "fusion-adapter", "--images", photos.folder, *run).status == 0
    described = cli("describe", photos.paths[0], "--model", tmp_path / "run", "--effort=quick")
    assert described.out.startswith("A red dog is sitting near a blue horse")


def test_table_two_reuses_its_pools(cli, photos, tmp_path, monkeypatch):
    call = ["evaluate", "--images", photos.folder, "--candidates", 4, "--json"]
    (first,) = cli(*call, "--pools", tmp_path / "pools.jsonl").records
    assert {"learned", "oracle bleu_4"} <= {row["chosen_by"] for row in first["rankers"]["rows"]}
    monkeypatch.setattr("tellwise.evaluation.run.gather", None)
    assert cli(*call, "--pools", tmp_path / "pools.jsonl").records == [first]

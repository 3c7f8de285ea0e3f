"""Each format, read by what really reads it."""

import base64
import csv
import io
import json
import os
import shutil
from html.parser import HTMLParser

import pytest
from PIL import Image

from benchmarks.collection_fake import draw
from tellwise.collection.store import edits

AWKWARD = '=HYPERLINK("x"), <script>alert(1)</script> & "café" 猫;\n=2'


@pytest.fixture
def awkward(run, collection):
    run("batch")
    for path, text in (("a.jpg", AWKWARD), ("b.png", "")):
        edits.edit(collection, collection.at(path).id, 1, caption=text)


def test_datasets_loads_the_image_folder(
    run, cli, awkward, folder, said, python, tmp_path, monkeypatch
):
    assert "warning" not in run("export", "--write", "jsonl,txt,csv,coco,html").err
    # With a name that `datasets` takes for a split, and the file above the photos.
    above = shutil.copytree(folder / "trip", tmp_path / "set [1]/photos").parent
    draw(above / "photos/steam train.jpg", 5)
    options = ("--write", "jsonl", "--out", above / "metadata.jsonl")
    advice = cli("batch", above / "photos", *options).err.partition("; use ")[2].splitlines()[0]
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    program = f"""
import json, sys
from datasets import load_dataset
both = load_dataset("imagefolder", data_dir=sys.argv[1]), {advice}
print(json.dumps([[[row["image"].size, row["text"]] for row in it["train"]] for it in both]))
"""
    usual, advised = json.loads(python(program, folder))
    assert usual == [[[48, 32], AWKWARD], [[48, 32], said(folder / "trip/c.jpg")]]
    assert advised == [[[48, 32], said(each)] for each in sorted(above.glob("photos/*.jpg"))]


def test_jsonl_beside_the_folder_leads_to_the_photos_and_warns(run, tmp_path):
    (out := tmp_path / "lists/metadata.jsonl").parent.mkdir()
    run("batch")
    assert "at or below the file's folder" in run("export", "--write", "jsonl", "--out", out).err
    assert json.loads(out.read_text().splitlines()[0])["file_name"] == "../album/a.jpg"


@pytest.mark.parametrize(
    ("name", "warns"),
    [("test_1.jpg", True), ("2024 val/x.jpg", True), ("trains.jpg", False), ("contest.jpg", False)],
)
def test_jsonl_warns_only_of_a_name_that_is_taken_for_a_split(run, folder, name, warns):
    draw(folder / name, 5)
    assert (f"takes {name} for" in run("batch", "--write", "jsonl").err) == warns


def test_pycocotools_loads_the_results(run, folder, said):
    from pycocotools.coco import COCO

    named = {139: "000000000139.jpg", 42: "COCO_val2014_000000000042.jpg"}
    for number, name in named.items():
        draw(folder / name, number)
    run("batch", "--write", "coco", "--include", "*0*")
    truth = COCO()
    truth.dataset = {"info": {}, "images": [{"id": number} for number in named], "annotations": []}
    truth.createIndex()
    results = truth.loadRes(str(folder / "captions.json"))
    for number, name in named.items():
        assert [each["caption"] for each in results.imgToAnns[number]] == [said(folder / name)]

    draw(folder / "trip/42.jpg", 1)
    run("batch", "--write", "coco")
    ids = [each["image_id"] for each in json.loads((folder / "captions.json").read_text())]
    assert (len(set(ids)), ids[0]) == (6, 139)


def test_csv_has_a_bom_and_no_formula(run, awkward, folder, tmp_path):
    draw(folder / "@sum.png", 9)
    run("batch", "--write", ".CSV", "--out", tmp_path / "out.csv")
    content = (tmp_path / "out.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbffile_name,text,")
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    assert [row["file_name"] for row in rows] == ["'@sum.png", "a.jpg", "b.png", "trip/c.jpg"]
    assert (rows[1]["text"], rows[1]["author"], rows[2]["text"]) == (f"'{AWKWARD}", "person", "")


def test_the_gallery_holds_its_pictures_and_keeps_text_as_text(run, awkward, folder):
    os.rename(folder / "a.jpg", folder / "<b>.jpg")
    run("export", "--write", "html")
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda name, attributes: tags.append((name, dict(attributes)))
    parser.feed((folder / "gallery.html").read_text("utf-8"))
    names, images = [name for name, _ in tags], [found for name, found in tags if name == "img"]
    assert (names.count("script"), names.count("b")) == (1, 0)
    assert [image["alt"] for image in images[:2]] == [AWKWARD, ""]
    sources = [found[key] for _, found in tags for key in ("src", "href") if key in found]
    encoded = [source.removeprefix("data:image/jpeg;base64,") for source in sources]
    assert [Image.open(io.BytesIO(base64.b64decode(e))).size for e in encoded] == [(48, 32)] * 3


def test_too_large_a_gallery_is_refused_before_any_work(run, model, monkeypatch):
    monkeypatch.setattr("tellwise.collection.export.documents.MOST_PHOTOS", 2)
    assert "at most 2 photos" in run("batch", "--write", "html", status=2).err
    assert model.loads == 0

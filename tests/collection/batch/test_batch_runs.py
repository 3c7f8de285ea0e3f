import json
import os
import shutil
import warnings

import pytest
from PIL import Image

from benchmarks.collection_fake import draw
from tellwise.collection.store import edits
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.location import data_folder
from tellwise.errors import ImageError, UnmetLimitWarning
from tellwise.ranking.feedback import Feedback, Option
from tellwise.ranking.taste import Taste


def test_every_photo_gets_its_own_sidecar_and_nothing_else_appears(run, folder, said):
    result = run("batch", "--write", "txt")
    assert result.out == "3 done, 0 skipped, 0 unmet, 0 failed; 3 files written.\n"
    for photo in ("a.jpg", "b.png", "trip/c.jpg"):
        assert (folder / photo).with_suffix(".txt").read_text() == f"{said(folder / photo)}\n"
    assert sum(path.is_file() for path in folder.rglob("*")) == 6


def test_a_rerun_loads_no_model_and_opens_no_file(run, folder, model, snapshot, monkeypatch):
    run("batch", "--write", "txt,jsonl,html")
    before = snapshot(folder)
    monkeypatch.setattr("tellwise.collection.decoding.pool._Worker.decode", None)
    monkeypatch.setattr("tellwise.collection.export.formats.text.TextSidecar.read", None)
    monkeypatch.setattr("tellwise.collection.scan.refresh.file_digest", None)
    assert "0 done, 3 skipped" in run("batch", "--write", "txt,jsonl,html").out
    assert model.loads == 1
    assert snapshot(folder) == before


def test_sidecars_appear_while_later_photos_wait(run, folder, model):
    for number in range(10):
        draw(folder / f"more/{number}.png", 10 + number)
    counts = []
    model.during = lambda: counts.append(len(list(folder.rglob("*.txt"))))
    run("batch", "--write", "txt")
    assert counts == [0] * 8 + [8] * 5


def test_an_unreadable_photo_is_named_on_every_run_without_a_model(run, folder, model):
    (folder / "empty.jpg").touch()
    (folder / "own.jpg").write_text("not a photo")
    (folder / "own.txt").write_text("It has a caption all the same.")
    (folder / "link.jpg").symlink_to("nowhere")
    os.mkfifo(folder / "pipe.jpg")
    for summary in ("3 done, 0 skipped", "0 done, 3 skipped"):
        result = run("batch", "--write", "txt,jsonl", status=1)
        assert f"{summary}, 0 unmet, 4 failed" in result.out
        for cause in ("empty.jpg: the file is empty", "own.jpg: not an image", "link.jpg: no such"):
            assert cause in result.err
    assert model.loads == 1
    assert len((folder / "metadata.jsonl").read_text().splitlines()) == 3
    draw(folder / "empty.jpg", 7)
    assert "1 done" in run("batch", status=1).out


def test_unmet_limits_are_listed_and_are_no_failure(run):
    result = run("batch", "--max-chars", "10")
    assert "3 unmet, 0 failed" in result.out
    assert "b.png: too long" in result.err


def test_json_has_one_line_a_photo_in_order(run, folder, said):
    (folder / "a.txt").write_text("Mine.")
    (folder / "bad.jpg").write_text("?")
    (folder / "z.jpg").write_text("?")
    records = run("batch", "--write", "txt", "--json", status=1).records
    assert [(os.path.relpath(r["image"], folder), r["status"]) for r in records] == [
        ("a.jpg", "skipped"),
        ("b.png", "done"),
        ("bad.jpg", "failed"),
        ("trip/c.jpg", "done"),
        ("z.jpg", "failed"),
    ]
    assert (records[0]["caption"], records[0]["author"]) == ("Mine.", "person")
    assert (records[1]["caption"], records[1]["met"]) == (said(folder / "b.png"), True)


def test_other_settings_wait_for_redo_and_are_recorded(run, folder, collection):
    run("batch", "--write", "txt")
    assert "3 photos captioned with other settings" in run("batch", "--prefix", "The").err
    run("batch", "--prefix", "The", "--words", "7-9", "--redo", "--write", "txt")
    assert (folder / "a.txt").read_text().startswith("The dog")
    settings = collection.at("a.jpg").settings
    assert (settings["model"], settings["prefix"], settings["words"]) == ("default", "The", [7, 9])


def test_an_interrupted_redo_goes_on_and_a_finished_one_starts_again(run, folder, model):
    for number in range(10):
        draw(folder / f"more/{number}.png", 10 + number)
    run("batch")

    def interrupt():
        if len(model.sizes) == 13 + 10:
            raise KeyboardInterrupt

    model.during = interrupt
    assert "8 done" in run("batch", "--redo", status=130).out
    assert "5 done, 8 skipped" in run("batch", "--redo").out
    assert "13 done" in run("batch", "--redo").out


def test_a_dry_run_shows_the_plan_and_changes_nothing(run, folder, model, snapshot):
    (folder / "a.txt").write_text("Mine.")
    before = snapshot(folder)
    lines = run("batch", "--write", "txt,csv", "--dry-run").out.replace(f"{folder}/", "")
    assert [line.split() for line in lines.splitlines()[:4]] == [
        ["keep", "a.jpg"],
        ["caption", "b.png", "->", "b.txt"],
        ["caption", "trip/c.jpg", "->", "trip/c.txt"],
        ["update", "captions.csv"],
    ]
    assert (snapshot(folder), model.loads, list(data_folder().iterdir())) == (before, 0, [])
    run("batch")
    stored = snapshot(data_folder())
    records = run("batch", "--write", "txt", "--dry-run", "--json").records
    assert [record["plan"] for record in records] == ["keep", "write", "write"]
    records = run("batch", "--write", "txt", "--overwrite", "--dry-run", "--json").records
    assert [record["plan"] for record in records] == ["overwrite", "redo", "redo"]
    assert (snapshot(folder), snapshot(data_folder())) == (before, stored)


def test_two_photos_that_want_one_sidecar_block_no_other(run, folder, model, capsys):
    draw(folder / "a.png", 9)
    printed = []
    model.during = lambda: printed.append(capsys.readouterr().err)
    result = run("batch", "--write", "txt,jsonl", status=1)
    assert "a.jpg and a.png would share it" in printed[0]
    assert "a.jpg and a.png would share it" in result.err
    assert sorted(path.name for path in folder.rglob("*.txt")) == ["b.txt", "c.txt"]
    assert len((folder / "metadata.jsonl").read_text().splitlines()) == 4
    run("batch", "--write", "txt", "--exclude", "a.png")
    assert (folder / "a.txt").exists()


@pytest.mark.parametrize("ignores_case", [False, True])
def test_letter_case_tells_sidecars_apart_only_where_the_drive_does(
    run, folder, monkeypatch, ignores_case
):
    draw(folder / "A.png", 9)
    monkeypatch.setattr("tellwise.collection.export.places._ignores_case", lambda _: ignores_case)
    run("batch", "--write", "txt", status=int(ignores_case))
    assert (folder / "A.txt").exists() != ignores_case


def test_a_second_batch_is_refused_while_reading_and_editing_go_on(run, collection):
    run("batch")
    with collection.writing_files():
        assert "another batch or export is running" in run("batch", status=1).err
        (status,) = run("status", "--json").records
        assert (status["running"], status["captioned"]) == (True, 3)
    run("batch")


def test_an_edit_made_while_the_model_works_wins(run, folder, model, collection):
    def edit():
        if not (photo := collection.at("a.jpg")).edited:
            edits.edit(collection, photo.id, photo.revision, caption="From the studio.")
            (folder / "b.txt").write_text("From an editor.")

    model.during = edit
    run("batch", "--write", "txt")
    assert (folder / "a.txt").read_text() == "From the studio.\n"
    assert (folder / "b.txt").read_text() == collection.at("b.png").caption == "From an editor."


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_a_share_that_drops_stops_the_run(run, folder, model, tmp_path, leaves_mount_point):
    for number in range(40):
        draw(folder / f"more/{number}.png", 10 + number)

    def drop():
        if not (tmp_path / "away").exists():
            folder.rename(tmp_path / "away")
            if leaves_mount_point:
                folder.mkdir()

    model.during = drop
    for options in (("--write", "txt"), ("--redo",)):
        result = run("batch", *options, status=1)
        assert "cannot be reached" in result.err
        assert "0 failed" in result.out
        if leaves_mount_point:
            assert "cannot be reached" in run("export", "--write", "csv", status=1).err
            folder.rmdir()
        (tmp_path / "away").rename(folder)
    model.during = lambda: None
    run("batch", "--write", "txt")
    assert len(list(folder.rglob("*.txt"))) == 43


def test_photos_are_decoded_small_unless_there_are_boxes(run, folder, model, collection):
    shutil.rmtree(folder)
    draw(folder / "small.png", 2)
    Image.linear_gradient("L").resize((1600, 1100)).save(folder / "large.png")
    run("batch")
    result = run("batch", "--redo", "--focus", "1000,900,50,50", status=1)
    assert model.sizes == [(800, 550), (48, 32), (1600, 1100)]
    assert "small.png: the box is outside" in result.err
    assert collection.at("small.png").error is None


def test_a_picture_of_few_shades_is_decoded_large_enough_to_read(run, folder, model):
    shutil.rmtree(folder)
    draw(folder / "screenshot.png", 1, (1600, 1100))
    run("batch")
    assert model.sizes == [(1600, 1100)]
    assert run("batch", "--redo", "--dense", "--json").records[0]["size"] == [1600, 1100]


@pytest.mark.filterwarnings("error")
def test_a_dense_description_fails_alone_and_warns_only_in_the_summary(run, model):
    def trouble():
        if len(model.sizes) == 1:
            raise ImageError("it is odd")
        warnings.warn("too long", UnmetLimitWarning, stacklevel=1)

    model.during = trouble
    result = run("batch", "--dense", "--max-chars", "10", status=1)
    assert "2 done, 0 skipped, 2 unmet, 1 failed" in result.out
    assert "a.jpg: it is odd" in result.err


def test_feedback_ranks_unless_a_ranker_is_named(run, model, collection):
    run("batch")
    assert model.choices.keys().isdisjoint({"rank", "candidates"})
    event = Feedback("pick", (Option("A dog.", 0.5), Option("A brown dog.", 0.7)), 1)
    collection.add_feedback(event.to_json())
    run("batch", "--redo")
    assert isinstance(model.choices["rank"], Taste)
    assert model.choices["rank"].events == (event,)
    assert len(collection.candidates(collection.at("a.jpg").id)) == 8
    run("batch", "--redo", "--rank", "likelihood", "--candidates", "2")
    assert (model.choices["rank"], model.choices["candidates"]) == ("likelihood", 2)


def test_dense_keeps_the_regions_phrases_beside_the_sentence(run, collection):
    run("batch", "--dense", "--words", "40-50")
    assert collection.at("a.jpg").description == "A brown dog. Two tennis rackets."


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--write", "pdf"], "unknown format 'pdf'"),
        (["--words", "2"], "words must be"),
        (["--rank", "best"], "unknown ranker"),
        (["--candidates", "0"], "candidates must be"),
        (["--focus", "1,2"], "a box must be"),
        (["--dense", "--rank", "bow"], "--dense cannot be used with --rank"),
        (["--xmp-keywords"], "need --write xmp"),
        (["--write", "xmp", "--xmp-place", "up"], "--xmp-place must be"),
        (["--write", "csv,coco", "--out", "x"], "exactly one"),
    ],
)
def test_a_wrong_call_is_refused_before_anything_is_made(run, options, cause):
    assert cause in run("batch", *options, status=2).err
    assert not list(data_folder().iterdir())


def test_a_missing_folder_and_a_missing_collection_are_named(cli, run, tmp_path):
    assert "no such folder" in cli("batch", tmp_path / "nowhere").err
    assert "no collection yet" in run("export", "--write", "csv", status=1).err
    assert "say what to --write" in run("export", status=2).err


def test_status_tells_of_the_folder_as_it_is_now(run, folder):
    (folder / "bad.jpg").write_text("?")
    run("batch", "--write", "txt", status=1)
    (folder / "a.txt").write_text("Mine.")
    (folder / "b.png").unlink()
    draw(folder / "new.png", 8)
    (status,) = run("status", "--json").records
    expected = {"photos": 4, "captioned": 2, "edited": 1, "failed": 1, "missing": 1}
    assert {name: status[name] for name in expected} == expected
    assert [writer["photos"] for writer in status["writers"]] == [1]
    assert "failed: bad.jpg: not an image" in run("status").out


def test_names_that_are_not_text_are_captioned_too(run, folder):
    for number, name in enumerate((os.fsdecode(b"caf\xe9"), "two\nlines", "-猫 [1] 100%")):
        draw(folder / f"{name}.png", 20 + number)
    result = run("batch", "--write", "txt,csv,html,coco,jsonl", status=1)
    assert "its name is not UTF-8" in result.err
    assert len(list(folder.rglob("*.txt"))) == 6
    assert len(json.loads((folder / "captions.json").read_text())) == 6


def test_the_real_captioner_serves_a_batch(cli, tiny_model, tmp_path):
    (tmp_path / "top").mkdir()
    Image.new("RGB", (48, 40), "red").save(tmp_path / "top/red.png")
    (alone,) = cli("caption", tmp_path / "top/red.png", "--words", "5", "--json").records
    assert cli("batch", tmp_path / "top", "--words", "5", "--write", "txt").status == 0
    assert (tmp_path / "top/red.txt").read_text() == f"{alone['caption']}\n"
    with Collection(tmp_path / "top") as collection:
        assert collection.at("red.png").author == "model"

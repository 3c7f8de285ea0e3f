"""The index follows the folder, and encodes no picture twice."""

import os
import shutil
import subprocess
import sys

import pytest
from PIL import Image, PngImagePlugin

from benchmarks.collection_fake import FakeCaptioner
from tellwise import Caption, PhotoIndex
from tests.fake_matcher import paint

KILLED_AT_THE_THIRD = """
import os, sys
from tellwise import PhotoIndex
from tellwise.vision import match
from tests.fake_matcher import FakeMatcher

fake = FakeMatcher()
fake.during = lambda: fake.encoded == 2 and os.kill(os.getpid(), 9)
match.default_matcher = lambda _device: fake
PhotoIndex(sys.argv[1]).update()
"""


def test_new_changed_moved_and_deleted_photos_are_followed(folder, find, colours, collection):
    assert (find("red"), colours.encoded) == (["a.jpg", "trip/c.jpg"], 3)
    shutil.copy(folder / "a.jpg", folder / "moved.jpg")
    (folder / "a.jpg").unlink()
    assert (find("red"), colours.encoded) == (["moved.jpg", "trip/c.jpg"], 3)
    paint(folder / "trip/c.jpg", "teal")
    paint(folder / "new.jpg", "plum")
    assert (find("red"), find("teal"), find("plum")) == (["moved.jpg"], ["trip/c.jpg"], ["new.jpg"])
    assert collection.db.value("SELECT count(*) FROM embeddings") == 4
    (folder / "trip").rename(away := folder.with_name("away"))
    assert find("teal") == find("trip") == []
    away.rename(folder / "trip")
    assert (find("teal"), colours.encoded) == (["trip/c.jpg"], 5)


def test_new_metadata_costs_no_encoding(folder, find, colours):
    find("navy")
    (note := PngImagePlugin.PngInfo()).add_text("Rating", "5")
    Image.open(folder / "b.png").save(folder / "renamed.png", pnginfo=note)
    (folder / "b.png").unlink()
    assert (find("navy"), colours.encoded) == (["renamed.png"], 3)


def test_a_file_that_changes_while_it_is_encoded_is_encoded_again(folder, index, find, colours):
    colours.during = lambda: colours.encoded == 0 and paint(folder / "a.jpg", "teal")
    index.update()
    assert (find("teal"), find("red")) == (["a.jpg"], ["trip/c.jpg"])


def test_it_resumes_after_a_kill(folder, find, colours, request):
    command = [sys.executable, "-c", KILLED_AT_THE_THIRD, folder]
    assert subprocess.run(command, cwd=request.config.rootpath, check=False).returncode == -9
    assert (find("red"), colours.encoded) == (["a.jpg", "trip/c.jpg"], 1)


def test_an_unreadable_file_is_named_until_it_is_mended(folder, index, find):
    (file := folder / "broken.jpg").write_bytes(b"no picture")
    assert (find("broken"), list(index.unreadable)) == (["broken.jpg"], [str(file)])
    paint(file, "teal")
    assert (find("teal"), index.unreadable) == (["broken.jpg"], {})


def test_a_name_that_is_not_text_is_found(folder, find):
    paint(folder / (name := os.fsdecode(b"caf\xe9 bonn.jpg")), "teal")
    assert find("teal") == find("bonn") == [name]


def test_a_search_does_not_hide_a_changed_picture_from_the_next_batch(run, folder, find, said):
    run("batch")
    paint(folder / "a.jpg", "teal")
    assert find("teal") == ["a.jpg"]
    done = [it for it in run("batch", "--json").records if it["status"] == "done"]
    assert [it["caption"] for it in done] == [said(folder / "a.jpg")]


def test_the_signs_that_a_batch_has_read_are_found(run, find, colours, monkeypatch):
    signed = Caption("A shop.", 2, 0.5, 3, True, kind="photo", printed=("Kowalski & Sons",))
    monkeypatch.setattr(FakeCaptioner, "caption", lambda *_, **__: signed)
    run("batch", "--include", "a.jpg")
    assert find("kowalski") == ["a.jpg"]
    run("batch", "--include", "b.png")
    assert (find("kowalski"), colours.pages_read) == (["a.jpg", "b.png"], 0)


def test_a_batch_indexes_if_asked_and_from_then_on(run, folder, colours):
    run("batch")
    assert colours.encoded == 0
    run("batch", "--index", "--exclude", "trip")
    run("batch", "--no-index")
    assert colours.encoded == 2
    run("batch")
    assert colours.encoded == 3


@pytest.mark.usefixtures("_decoding_in_process")
def test_another_models_vectors_are_not_used(folder, index, colours, collection):
    index.update()
    collection.set_preference("index model", "another")
    with PhotoIndex(folder) as anew:
        assert (len(anew.search("red")), colours.encoded) == (2, 6)

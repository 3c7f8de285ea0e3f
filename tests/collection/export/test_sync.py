"""Sidecars and the collection, each taking the other's edits."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tellwise.collection.export import clashes
from tellwise.collection.review import actions
from tellwise.collection.store import edits, history, replacements
from tellwise.collection.store.collection import Collection

TXT = ("--write", "txt")


@pytest.fixture
def file(run, folder):
    """a.jpg's sidecar, which a person wrote and Tellwise has read."""
    (folder / "a.txt").write_bytes(b"\xef\xbb\xbfcat, sofa\r\n")
    run("batch", *TXT)
    return folder / "a.txt"


def edit(collection, caption):
    edits.edit(collection, 1, collection.get(1).revision, caption=caption)


def test_a_file_unchanged_since_it_was_read_takes_the_edit_and_its_undo(run, file, collection):
    assert (collection.count("edited"), collection.count("imported")) == (0, 1)
    edit(collection, "cat, sofa, lamp")
    assert run("export", *TXT).err == ""
    assert file.read_text() == "cat, sofa, lamp\n"
    edits.undo(collection, 1, collection.get(1).revision)
    run("export", *TXT)
    assert (file.read_text(), collection.count("imported")) == ("cat, sofa\n", 1)
    assert "nothing to restore" in run("restore").out


def test_an_outside_edit_that_keeps_size_and_time_is_a_clash_too(run, file, collection):
    edit(collection, "Inside.")
    status = file.stat()
    file.write_bytes(outside := file.read_bytes().replace(b"cat", b"dog"))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    run("export", *TXT)
    assert file.read_bytes() == outside
    assert [each.text for _, each in clashes.troubled(collection)] == ["dog, sofa"]


def test_a_sidecar_renamed_with_its_photo_still_takes_the_edit(run, folder, file, collection):
    edit(collection, "Inside.")
    for suffix in (".jpg", ".txt"):
        (folder / f"a{suffix}").rename(folder / f"z{suffix}")
    run("export", *TXT)
    assert (folder / "z.txt").read_text() == "Inside.\n"


def test_a_decorative_photo_loses_its_sidecar_restorably(run, file, collection):
    content = file.read_bytes()
    actions.mark_decorative(collection, collection.get(1), True)
    run("export", *TXT)
    assert not file.exists()
    run("restore")
    run("export", *TXT)
    assert file.read_bytes() == content


def test_a_file_of_several_lines_is_kept_whole_when_it_takes_an_edit(run, file, collection):
    file.write_text("One caption.\nAnother one.\n")
    run("export", *TXT)
    edit(collection, "Only this.")
    assert "`tellwise restore` puts back" in run("export", *TXT).err
    run("restore")
    assert file.read_text() == "One caption.\nAnother one.\n"


def test_a_review_of_version_1_goes_on(tmp_path, cli):
    (top := tmp_path / "top").mkdir()
    db = tmp_path / "old.sqlite"
    with closing(sqlite3.connect(db)) as old:
        old.executescript(Path(__file__).with_name("version-1-reviewed.sql").read_text("utf-8"))
        for path, size in old.execute("SELECT CAST(path AS TEXT), size FROM photos"):
            (top / path).write_bytes(bytes(size))
        for path, text in old.execute("SELECT CAST(path AS TEXT), caption FROM files"):
            (top / path).write_text(text, "utf-8")
    with Collection(top, db) as collection:
        assert [each.path for each in collection.page("imported", "caf\u00e9")] == ["a.png"]
        assert (collection.count("edited"), len(collection.feedback())) == (3, 1)
        assert "c.txt: it differs" in cli("export", top, *TXT, "--db", db).err
        texts = [(top / name).read_text() for name in ("b.txt", "c.txt")]
        assert texts == ["Edited in the studio.\n", "Outside."]
        assert edits.undo(collection, 2, collection.get(2).revision).imported
        assert history.to_undo(collection, 2) is None
        (past,) = replacements.latest(collection)
        assert replacements.undo_everywhere(collection, past.name).photos == 1
        actions.pick(collection, collection.get(4), collection.candidates(4), 0)
        assert len(collection.feedback()) == 1

import errno
import os
import sqlite3
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.collection_fake import draw
from benchmarks.collection_kills import trial
from tellwise.collection.export.ledger import Ledger
from tellwise.collection.store import edits, history
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.database import Database

TXT = ("--write", "txt")


def edit(collection, path, **change):
    photo = collection.at(path)
    return edits.edit(collection, photo.id, photo.revision, **change)


@pytest.mark.parametrize(
    ("content", "stored"),
    [
        ("Mon café.".encode(), "Mon café."),
        (" Mon\r\ncafé. \r\n\r\n".encode("utf-8-sig"), "Mon café."),
        ("Mon café.".encode("utf-16"), None),
        ("My dog.".encode("utf-16-le"), None),
        ("Mon café.".encode("cp1252"), None),
    ],
)
def test_a_persons_sidecar_is_left_byte_for_byte_and_comes_back(
    run, folder, collection, said, content, stored
):
    (folder / "a.txt").write_bytes(content)
    for options in ((), ("--redo",)):
        result = run("batch", *TXT, *options)
        assert "1 skipped (1 with a person's text)" in result.out
        assert ("not UTF-8" in result.err) == (stored is None)
    run("export", *TXT)
    assert ((folder / "a.txt").read_bytes(), collection.at("a.jpg").caption) == (content, stored)

    assert "Replaced 1 text of a person's" in run("batch", *TXT, "--overwrite").err
    assert (folder / "a.txt").read_text() == f"{said(folder / 'a.jpg')}\n"
    run("batch", *TXT, "--overwrite", "--prefix", "The")
    assert run("status", "--json").records[0]["restorable"] == 1
    run("restore")
    assert "nothing to restore" in run("restore").out
    run("batch", *TXT, "--redo")
    assert (folder / "a.txt").read_bytes() == content
    assert stored is None or collection.at("a.jpg").caption == stored


def test_an_edit_outside_reaches_the_other_formats_and_outlasts_redo(run, folder, collection):
    run("batch", "--write", "txt,caption")
    (folder / "a.txt").write_text("First edit.")
    run("export", "--write", "jsonl")
    assert "First edit." in (folder / "metadata.jsonl").read_text()
    (folder / "a.txt").write_text("Second edit!")
    run("batch", "--write", "txt,caption", "--redo", "--prefix", "The")
    assert (folder / "a.txt").read_text() == "Second edit!"
    assert (folder / "a.caption").read_text() == "Second edit!\n"
    assert (folder / "b.txt").read_text().startswith("The dog")


def test_an_edit_that_keeps_size_and_time_is_still_not_replaced(run, folder):
    run("batch", *TXT)
    file = folder / "a.txt"
    status, edited = file.stat(), file.read_text().replace("dog", "cat")
    file.write_text(edited)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    run("batch", *TXT, "--redo", "--prefix", "The")
    assert file.read_text() == edited


def test_tags_in_txt_are_not_taken_for_captions_when_caption_is_asked(run, folder, said):
    (folder / "a.txt").write_text("1girl, solo")
    run("batch", "--write", "caption")
    assert (folder / "a.caption").read_text().strip() == said(folder / "a.jpg")


def test_texts_edited_or_approved_inside_outlast_redo_and_are_restored(run, folder, collection):
    run("batch", *TXT)
    edit(collection, "a.jpg", caption="Mine.")
    approved = edit(collection, "b.png", approved=True).caption

    def texts():
        return [(folder / name).read_text().strip() for name in ("a.txt", "b.txt")]

    run("batch", *TXT, "--redo", "--prefix", "The")
    assert texts() == ["Mine.", approved]
    run("batch", *TXT, "--overwrite", "--prefix", "The")
    assert all(text.startswith("The dog") for text in texts())
    run("restore")
    assert texts() == ["Mine.", approved]
    assert (collection.at("a.jpg").edited, collection.at("b.png").approved) == (True, True)


def test_edits_on_both_sides_are_both_kept(run, folder, collection):
    run("batch", *TXT)
    edit(collection, "a.jpg", caption="Inside.")
    (folder / "a.txt").write_text("Outside.")
    assert "differs from the person's text" in run("export", *TXT).err
    assert ((folder / "a.txt").read_text(), collection.at("a.jpg").caption) == (
        "Outside.",
        "Inside.",
    )
    run("export", *TXT, "--overwrite")
    assert (folder / "a.txt").read_text() == "Inside.\n"
    run("restore")
    run("export", *TXT)
    assert ((folder / "a.txt").read_text(), collection.at("a.jpg").caption) == (
        "Outside.",
        "Inside.",
    )


def test_restore_spares_later_edits_and_reaches_older_backups(run, folder):
    file = folder / "a.txt"
    for text in ("Older.", "Newer one."):
        file.write_text(text)
        run("batch", *TXT, "--overwrite")
    file.write_text("The latest edit.")
    assert "move that away" in run("restore", status=1).err
    assert file.read_text() == "The latest edit."
    for text in ("Newer one.", "Older."):
        file.unlink()
        run("restore")
        assert file.read_text() == text


def test_restore_follows_a_renamed_photo_and_takes_a_selection(run, folder):
    for name in ("a.txt", "b.txt"):
        (folder / name).write_text(f"Mine, in {name}")
    run("batch", *TXT, "--overwrite")
    for suffix in (".jpg", ".txt"):
        (folder / f"a{suffix}").rename(folder / f"z{suffix}")
    run("restore", "--include", "z.jpg")
    assert (folder / "z.txt").read_text() == "Mine, in a.txt"
    assert (folder / "b.txt").read_text().startswith("A dog")


def test_a_sidecar_is_never_empty(run, folder, collection, said):
    (folder / "a.txt").write_bytes(b"\xef\xbb\xbf \r\n")
    run("batch", *TXT)
    assert (folder / "a.txt").read_text().strip() == said(folder / "a.jpg")
    edit(collection, "a.jpg", caption="")
    edit(collection, "b.png", caption="Two\nlines,\u2028one  sidecar.")
    run("export", *TXT)
    assert not (folder / "a.txt").exists()
    assert (folder / "b.txt").read_bytes() == b"Two lines, one sidecar.\n"


def test_a_sidecar_that_cannot_be_used_fails_alone(run, folder):
    (folder / "a.txt").mkdir()
    (folder / "b.txt").write_bytes(b"x" * 1_000_001)
    result = run("batch", *TXT, "--overwrite", status=1)
    assert "a.txt: not a regular file" in result.err
    assert "b.txt: it is over 1 MB" in result.err
    assert (folder / "trip/c.txt").exists()


@pytest.mark.parametrize("ours_first", [False, True])
def test_a_persons_metadata_file_is_left_and_comes_back(run, folder, ours_first):
    file = folder / "metadata.jsonl"
    if ours_first:
        run("batch", "--write", "jsonl")
    file.write_bytes(mine := b'{"file_name": "a.jpg", "text": "Mine."}\r\n')
    assert "a person made or edited it" in run("batch", "--write", "jsonl", "--redo", status=1).err
    assert file.read_bytes() == mine
    run("export", "--write", "jsonl", "--overwrite")
    assert len(file.read_text().splitlines()) == 3
    run("restore")
    run("export", "--write", "jsonl", status=1)
    assert file.read_bytes() == mine


def test_a_file_written_during_a_replacement_wins(folder, collection):
    with (
        pytest.raises(OSError, match="changed while"),
        Ledger(collection).replacing("a.txt", None) as draft,
    ):
        draft.write_text("Ours.")
        (folder / "a.txt").write_text("Theirs.")
    assert (folder / "a.txt").read_text() == "Theirs."
    assert not list(folder.glob(".*"))


def test_a_full_disk_at_each_write_in_turn_loses_and_doubles_nothing(
    cli, model, _decoding_in_process, tmp_path, monkeypatch, said
):
    """From some moment on, every change to the database or to a file fails."""
    room, rows = [0], Database.rows

    def is_full():
        room[0] -= 1
        return room[0] < 0

    def rows_or_full(self, sql, *values):
        if not sql.lstrip().startswith(("SELECT", "PRAGMA")) and is_full():
            with self._explained():
                raise sqlite3.OperationalError("database or disk is full")
        return rows(self, sql, *values)

    def done_or_full(original):
        def call(*arguments):
            if is_full():
                raise OSError(errno.ENOSPC, "No space left on device")
            return original(*arguments)

        return call

    monkeypatch.setattr(Database, "rows", rows_or_full)
    for method in ("replace", "write_bytes"):
        monkeypatch.setattr(Path, method, done_or_full(getattr(Path, method)))

    for moment in range(1000):
        top = tmp_path / str(moment)
        photos = [draw(top / name, seed) for seed, name in enumerate(("mine.png", "new.png"))]
        (top / "mine.txt").write_text("Mine.")
        command = ("batch", top, "--write", "txt,jsonl", "--overwrite", "--db", f"{top}.db")
        room[0] = moment
        if (stopped := cli(*command)).status == 0:
            break
        assert "is full" in stopped.err or "no space left" in stopped.err
        room[0] = 10**6
        assert cli(*command).status == 0
        assert [p.with_suffix(".txt").read_text().strip() for p in photos] == list(
            map(said, photos)
        )
        assert len((top / "metadata.jsonl").read_text().splitlines()) == 2
        (status,) = cli("status", top, "--json", *command[-2:]).records
        assert (status["captioned"], status["edited"], status["restorable"]) == (2, 0, 1)
        assert cli("restore", top, *command[-2:]).status == 0
        assert ((top / "mine.txt").read_text(), len(list(top.iterdir()))) == ("Mine.", 5)
    assert 30 < moment < 999


def test_kills_lose_and_double_nothing(tmp_path):
    assert trial(tmp_path, kills=3, photos=150, fake=True, seed=1) == []


def test_only_this_collections_drafts_are_swept_up(run, folder, collection):
    with Ledger(collection).replacing("trip/c.txt", None) as draft:
        pass
    draft.write_text("Half a capt")
    (another := folder / ".tellwise-draft-00000000").touch()
    run("batch")
    assert (draft.exists(), another.exists()) == (False, True)


ACTS = st.sampled_from(["batch", "redo", "export", "overwrite", "outside", "inside", "touch"])


@settings(max_examples=15)
@given(acts=st.lists(ACTS, min_size=3, max_size=8))
def test_in_any_order_of_acts_a_persons_last_file_is_there_or_restored(
    cli, model, _decoding_in_process, tmp_path_factory, acts
):
    top = tmp_path_factory.mktemp("acts")
    photo, file, mine, overwritten = draw(top / "a.png", 1), top / "a.txt", None, False
    cli("batch", top)
    for step, act in enumerate(acts):
        if act == "outside":
            file.write_bytes(mine := f"Edit {'!' * step}\r\n".encode())
            overwritten = False
        elif act == "inside":
            with Collection(top) as collection:
                edit(collection, "a.png", caption=f"Inside {step}.")
                earlier = [each.caption for each in history.earlier_texts(collection, 1)]
            if mine and not overwritten and mine.decode().strip() in earlier:
                mine = None  # It was read and then edited, so the file takes that edit.
        elif act == "touch":
            os.utime(photo, (step, step))
        else:
            flags = [f"--{act}", "--prefix", f"P{step}"] if act in ("redo", "overwrite") else []
            assert cli("export" if act == "export" else "batch", top, *TXT, *flags).status == 0
            overwritten |= act == "overwrite"
        assert overwritten or mine is None or file.read_bytes() == mine
    cli("restore", top)
    assert mine is None or file.read_bytes() == mine

import errno
import os
import shutil

import pytest
from PIL import Image, PngImagePlugin

from benchmarks.collection_fake import draw
from tellwise.collection.scan.refresh import refresh
from tellwise.collection.scan.selection import Selection
from tellwise.collection.scan.walk import UnreachableError, scan
from tellwise.collection.store import edits

FILES = """
    a.JPG notes.txt scan.dat ._a.JPG .cache/t.jpg @eaDir/a.JPG/thumb.jpg web/node_modules/x.png
    web/logo.png raw/[1].png trip/raw/d.png folder.jpg/e.png
"""
USUAL = "a.JPG folder.jpg/e.png raw/[1].png trip/raw/d.png web/logo.png"


def touch(top, names):
    for name in names.split():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).touch()


@pytest.mark.parametrize(
    ("include", "exclude", "expected"),
    [
        ([], [], USUAL),
        (["*"], [], USUAL),
        (["*.jpg"], ["folder.jpg"], "a.JPG"),
        ([], ["raw/"], "a.JPG folder.jpg/e.png web/logo.png"),
        ([], ["./raw", "web\\*", "*.jpg"], "trip/raw/d.png"),
        (["**/raw/*.png"], [], "raw/[1].png trip/raw/d.png"),
        (["trip/raw"], [], "trip/raw/d.png"),
        (["[1].png"], [], "raw/[1].png"),
        (["*.dat"], [], "scan.dat"),
        ([".cache", "node_modules"], [], ".cache/t.jpg web/node_modules/x.png"),
    ],
)
def test_what_counts_as_a_photo(tmp_path, include, exclude, expected):
    touch(tmp_path, FILES)
    assert sorted(scan(tmp_path, Selection(include, exclude)).photos) == expected.split()


def test_links_are_followed_once_and_never_upward(tmp_path):
    touch(tmp_path, "top/real/a.jpg elsewhere/b.jpg outside.jpg")
    links = {"alias": "real", "real/loop": "..", "up": "..", "self": "self", "out": "../elsewhere"}
    for name, target in links.items():
        (tmp_path / "top" / name).symlink_to(target)
    assert sorted(scan(tmp_path / "top").photos) == ["out/b.jpg", "real/a.jpg"]


def test_a_raw_and_its_jpeg_are_one_photo(tmp_path):
    touch(tmp_path, "a.CR2 a.JPG b.nef c.dng c.png other/a.cr2")
    raws = {path: found.raws for path, found in scan(tmp_path).photos.items()}
    assert raws == {"a.JPG": ("a.CR2",), "b.nef": (), "c.dng": (), "c.png": (), "other/a.cr2": ()}


def test_a_psd_and_its_export_are_one_photo(tmp_path):
    touch(tmp_path, "a.psd a.png b.PSD c.nef c.psd c.jpg d.jxl")
    raws = {path: found.raws for path, found in scan(tmp_path).photos.items()}
    assert raws == {"a.png": ("a.psd",), "b.PSD": (), "c.jpg": ("c.nef", "c.psd"), "d.jxl": ()}


@pytest.mark.parametrize(
    ("options", "counted"),
    [
        ((), "3 pictures in formats that Tellwise cannot read: 2 .eps, 1 .exr."),
        (("--dry-run",), "3 pictures"),
        (("--exclude", "*.eps"), "1 picture in"),
        (("--include", "trip"), "1 picture in"),
        (("--include", "*.jpg"), None),
    ],
)
def test_pictures_that_cannot_be_read_are_counted(run, folder, options, counted):
    touch(folder, "logo.eps trip/map.EPS sky.exr notes.pdf .hidden.eps node_modules/x.eps")
    said = run("batch", *options).err
    assert f"Passed over {counted}" in said if counted else "Passed over" not in said


def test_a_locked_folder_fails_alone_and_a_dropped_one_stops(run, folder, collection, monkeypatch):
    run("batch")
    real, codes = os.scandir, [errno.EACCES]

    def scandir(path):
        if str(path).endswith("trip"):
            raise OSError(codes[0], os.strerror(codes[0]))
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    assert "trip: permission denied" in run("batch", status=1).err
    assert collection.at("trip/c.jpg")
    codes[0] = errno.ESTALE
    with pytest.raises(UnreachableError):
        scan(folder)


def with_metadata(path, **options):
    note = PngImagePlugin.PngInfo()
    note.add_text("Comment", "Rated five stars")
    Image.open(path).copy().save(path, pnginfo=note, **options)


def turned(path):
    exif = Image.Exif()
    exif[0x0112] = 6
    with_metadata(path, exif=exif)


@pytest.mark.parametrize("change", [lambda path: os.utime(path, (1, 1)), with_metadata, turned])
@pytest.mark.parametrize("new_name", ["b.png", "trip/moved.png"])
def test_a_photo_keeps_its_text_through_new_names_and_metadata(
    run, folder, collection, model, change, new_name
):
    run("batch", "--write", "txt")
    before = collection.at("b.png")
    change((folder / "b.png").rename(folder / new_name))
    run("batch", "--write", "txt")
    after = collection.at(new_name)
    assert (after.id, after.caption, after.changed) == (before.id, before.caption, False)
    assert (folder / new_name).with_suffix(".txt").read_text().strip() == before.caption
    assert (model.loads, collection.count()) == (1, 3)


@pytest.mark.parametrize("suffixes", [[".jpg"], [".jpg", ".txt"]])
def test_photos_that_swap_names_keep_their_own_texts(run, folder, collection, said, suffixes):
    run("batch", "--write", "txt")
    for suffix in suffixes:
        one, other = folder / f"a{suffix}", folder / f"trip/c{suffix}"
        spare = one.rename(folder / "spare")
        other.rename(one)
        spare.rename(other)
    assert "0 done" in run("batch", "--write", "txt").out
    for path in (folder / "a.jpg", folder / "trip/c.jpg"):
        assert path.with_suffix(".txt").read_text().strip() == said(path)
    assert collection.count("edited") == 0


def test_a_new_picture_gets_a_new_caption_unless_a_person_vouched(run, folder, collection, said):
    run("batch", "--write", "txt")
    photo = collection.at("a.jpg")
    edits.edit(collection, photo.id, photo.revision, caption="Mine.", approved=True)
    draw(folder / "a.jpg", 30)
    draw(folder / "b.png", 31)
    assert "a.jpg: the picture changed" in run("batch", "--write", "txt").err
    assert (folder / "b.txt").read_text().strip() == said(folder / "b.png")
    assert [(p.path, p.caption) for p in collection.page("doubtful")] == [("a.jpg", "Mine.")]


@pytest.mark.parametrize("turn", Image.Transpose)
def test_a_photo_whose_pixels_are_turned_gets_a_new_caption(run, folder, turn):
    run("batch")
    Image.open(folder / "b.png").transpose(turn).save(folder / "b.png")
    assert "1 done, 2 skipped" in run("batch").out


def test_a_fingerprint_from_the_first_release_still_holds(run, folder, collection):
    run("batch")
    collection.db.rows("UPDATE photos SET picture = substr(picture, 1, 32)")
    turned((folder / "b.png").rename(folder / "moved.png"))
    draw(folder / "a.jpg", 30)
    assert "1 done, 2 skipped" in run("batch").out
    assert collection.count() == 3


def test_a_photo_that_leaves_and_returns_has_its_text(run, folder, collection, tmp_path):
    run("batch")
    (folder / "a.jpg").rename(tmp_path / "a.jpg")
    run("batch", "--write", "jsonl")
    assert "a.jpg" not in (folder / "metadata.jsonl").read_text()
    (tmp_path / "a.jpg").rename(folder / "back.jpg")
    assert "0 done, 3 skipped" in run("batch").out


def test_a_selection_does_not_make_the_other_photos_missing(run, collection):
    assert "1 done" in run("batch", "--include", "a.jpg").out
    assert "2 done" in run("batch", "--exclude", "a.jpg").out
    assert collection.count("captioned") == 3


def test_a_photo_that_moves_into_a_selection_keeps_its_text(run, folder):
    run("batch")
    (folder / "trip").rename(folder / "Lisbon")
    assert "0 done, 1 skipped" in run("batch", "--include", "lisbon").out


def test_a_raws_text_passes_to_its_jpeg_and_back(folder, collection):
    (folder / "d.nef").write_bytes(b"raw")
    refresh(collection)
    edits.edit(collection, collection.at("d.nef").id, 0, caption="Mine.")
    draw(folder / "d.jpg", 5)
    refresh(collection)
    assert (collection.at("d.jpg").caption, collection.at("d.nef")) == ("Mine.", None)
    (folder / "d.jpg").unlink()
    refresh(collection)
    assert collection.at("d.nef").caption == "Mine."


def test_a_moved_folder_keeps_its_collection_and_a_copy_starts_its_own(run, cli, folder, tmp_path):
    run("batch", "--write", "txt")
    shutil.copytree(folder, tmp_path / "copy")
    assert cli("status", tmp_path / "copy", "--json").records[0]["captioned"] == 0
    moved = folder.rename(tmp_path / "moved")
    assert "0 done, 3 skipped, " in cli("batch", moved, "--write", "txt").out


def test_a_named_collection_moves_with_its_folder_and_serves_no_other(run, cli, folder, tmp_path):
    db = ("--db", tmp_path / "mine.sqlite")
    run("batch", *db)
    draw(tmp_path / "other/x.png", 9)
    assert "is the collection of" in cli("batch", tmp_path / "other", *db).err
    assert "0 done, 3 skipped" in cli("batch", folder.rename(tmp_path / "moved"), *db).out

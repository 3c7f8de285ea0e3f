import json
import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image

from benchmarks.collection_fake import caption_of, draw
from tellwise.collection.export.formats import exiftool
from tellwise.collection.export.ledger import Ledger, digest_of
from tellwise.collection.store import edits
from tellwise.images import load_image

pytestmark = pytest.mark.needs("ExifTool")

XMP = ("--write", "xmp")
KEYWORDS, TAGS = (*XMP, "--xmp-keywords"), ["dog", "tennis racket", "outdoors"]
ALT, EXTENDED = "AltTextAccessibility", "ExtDescrAccessibility"
DARKTABLE = """<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="XMP Core 4.4.0-Exiv2">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
    xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:darktable="http://darktable.sf.net/"
    xmlns:Iptc4xmpCore="http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/"
    xmp:Rating="4" darktable:history_end="2">
   <darktable:history><rdf:Seq>
    <rdf:li darktable:num="0" darktable:operation="exposure" darktable:params="0080b9"/>
    <rdf:li darktable:num="1" darktable:operation="crop" darktable:params="gz02eJxj+/="/>
   </rdf:Seq></darktable:history>
   <dc:subject><rdf:Bag><rdf:li>Dog</rdf:li><rdf:li>2024</rdf:li></rdf:Bag></dc:subject>
   <dc:description><rdf:Alt><rdf:li xml:lang="de">Unser Hund</rdf:li></rdf:Alt></dc:description>
   <Iptc4xmpCore:AltTextAccessibility><rdf:Alt>
    <rdf:li xml:lang="de">Ein Hund</rdf:li>
   </rdf:Alt></Iptc4xmpCore:AltTextAccessibility>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
"""


def tags(*files):
    command = ["exiftool", "-json", "-struct", "-XMP:all", "--XMPToolkit", *files]
    found = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return found if len(files) > 1 else found[0]


def test_sidecars_hold_both_fields_and_any_text(run, folder, collection, said):
    run("batch", "--dense")
    text = '-all= $x @y \\n &amp; <b> "café" 猫 🐕 100%d\n-execute'
    edits.edit(collection, collection.at("a.jpg").id, 1, caption=text)
    os.rename(folder / "trip", folder / "-猫 100%d #1")
    run("export", *XMP, "--xmp-description")
    a, b = tags(folder / "a.xmp", folder / "b.xmp")
    assert a[ALT] == text.replace("\n", " ")
    assert b[ALT] == b["Description"] == said(folder / "b.png")
    assert b[EXTENDED] == "A brown dog. Two tennis rackets."
    for file in folder.rglob("*.xmp"):
        file.touch()
    assert "2 done, 1 skipped" in run("batch", *XMP, "--redo", "--prefix", "The").out
    assert collection.count("edited") == 1
    b = tags(folder / "b.xmp")
    assert (b[ALT].startswith("The dog"), EXTENDED in b) == (True, False)


def test_darktables_edits_and_a_persons_fields_survive_a_merge(run, folder, said):
    (folder / "a.cr2").write_bytes(b"raw")
    (file := folder / "a.cr2.xmp").write_text(DARKTABLE)
    before = tags(file)
    options = (*XMP, "--xmp-place", "full-name", "--xmp-description", "--xmp-keywords")
    run("batch", *options, "--dense", "--include", "a.*")
    after, of_jpeg = tags(file, folder / "a.jpg.xmp")
    assert after.pop("Subject") == [*before.pop("Subject"), *TAGS[1:]]
    assert after.pop(ALT) == of_jpeg[ALT] == said(folder / "a.jpg")
    assert after.pop(EXTENDED)
    assert after == before
    assert len(before["History"]) == 2
    run("batch", *options, "--overwrite", "--include", "a.*")
    assert tags(file)["Subject"] == ["Dog", 2024, *TAGS[1:]]


@pytest.mark.parametrize(("place", "name"), [("stem", "a.xmp"), ("embed", "a.jpg")])
def test_a_persons_alt_text_is_kept_and_restored(run, folder, collection, said, place, name):
    file, options = folder / name, (*XMP, "--xmp-place", place, "--include", "a.jpg")
    subprocess.run(["exiftool", "-q", "-overwrite_original", f"-{ALT}=Mine.", file], check=True)
    before = file.read_bytes()
    run("batch", *options, "--redo")
    assert (file.read_bytes(), collection.at("a.jpg").caption) == (before, "Mine.")
    run("batch", *options, "--overwrite")
    assert tags(file)[ALT] == said(folder / "a.jpg")
    run("restore")
    assert tags(file)[ALT] == collection.at("a.jpg").caption == "Mine."


def put(file, *assignments):
    subprocess.run(["exiftool", "-q", "-overwrite_original", *assignments, file], check=True)


@pytest.mark.parametrize("place", ["stem", "embed"])
def test_the_caption_and_keywords_in_a_photo_are_not_hidden(run, folder, collection, said, place):
    photos = [draw(folder / f"own/{name}.jpg", 20 + n) for n, name in enumerate("abcde")]
    iptc = ("-IPTC:Caption-Abstract=Oma, München", "-IPTC:Keywords=Oma", "-IPTC:Keywords=Dog")
    put(photos[0], *iptc)
    put(photos[1], "-EXIF:ImageDescription=In EXIF.", "-XPKeywords=Opa;Rex")
    put(photos[2], "-XMP-dc:Description=In XMP.", "-XMP-dc:Subject=1999", f"-{ALT}=By me.")
    put(photos[3], "-EXIF:ImageDescription=OLYMPUS DIGITAL CAMERA         ")
    options = (*XMP, "--xmp-place", place, "--xmp-description", "--xmp-keywords")
    run("batch", *options, "--include", "own")
    run("batch", *options, "--include", "own", "--redo", "--prefix", "The")
    put(photos[4], "-IPTC:Caption-Abstract=Written later.")
    run("export", *options, "--include", "own")
    found = tags(*(each.with_suffix(".xmp") if place == "stem" else each for each in photos))
    assert [each["Description"] for each in found] == [
        *("Oma, München", "In EXIF.", "In XMP."),
        *(said(photos[3], "The"), "Written later."),
    ]
    keywords = [{*each["Subject"]} - {*TAGS[1:]} for each in found]
    assert keywords == [{"Oma", "Dog"}, {"Opa", "Rex", "dog"}, {1999, "dog"}, {"dog"}, {"dog"}]
    assert (found[0][ALT], collection.at("own/c.jpg").caption) == (said(photos[0], "The"), "By me.")


def test_what_tellwise_embedded_is_not_taken_for_a_persons(run, folder, said):
    options = (*XMP, "--xmp-description", "--include", "a.jpg")
    run("batch", *options, "--xmp-place", "embed")
    run("batch", *options, "--redo", "--prefix", "The")
    found = tags(folder / "a.xmp")
    assert found["Description"] == found[ALT] == said(folder / "a.jpg", "The")


def test_embedding_touches_neither_pixels_nor_time(run, folder, model, said, monkeypatch):
    for seed, name in enumerate(("d.webp", "e.tif", "f.gif", "g.avif", "misnamed.png", "h.bmp")):
        draw(folder / name, 10 + seed)
    (folder / "misnamed.png").rename(folder / "f2.jpg")
    (folder / "b.png").chmod(0o640)
    photos = sorted(path for path in folder.rglob("*.*"))

    def state():
        return [(Image.open(p).tobytes(), p.stat().st_mtime_ns, p.stat().st_mode) for p in photos]

    before = state()
    run("batch", *XMP, "--xmp-place", "embed")
    assert state() == before
    holders = [path.with_suffix(".xmp") if path.suffix == ".bmp" else path for path in photos]
    assert [found[ALT] for found in tags(*holders)] == list(map(said, photos))
    assert len(list(folder.rglob("*.*"))) == len(photos) + 1
    monkeypatch.setattr("tellwise.collection.decoding.pool._Worker.decode", None)
    assert "0 files written" in run("batch", *XMP, "--xmp-place", "embed").out


@pytest.mark.parametrize("content", ["My notes", DARKTABLE[:700]], ids=["text", "cut"])
def test_a_damaged_sidecar_is_left_and_fails_alone(run, folder, content):
    (folder / "a.xmp").write_text(content)
    assert "a.xmp: ExifTool" in run("batch", *XMP, status=1).err
    assert ((folder / "a.xmp").read_text(), (folder / "b.xmp").exists()) == (content, True)


def test_a_heic_takes_its_text_inside(run, folder):
    photo = Path(shutil.copy(Path(__file__).parents[2] / "fixtures/quadrants_turned.heic", folder))
    before = load_image(photo)
    run("batch", *XMP, "--xmp-place", "embed", "--include", "*.heic")
    assert (load_image(photo), tags(photo)[ALT]) == (before, caption_of(before))


def test_without_exiftool_it_says_how_to_install_it_first(run, model, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "apt install libimage-exiftool-perl" in run("batch", *XMP, status=1).err
    assert model.loads == 0


def test_one_process_serves_every_file_and_is_replaced_if_it_ends(folder):
    with closing(exiftool.ExifTool()) as tool:
        first = tool.start()
        for name in ("a.jpg", "b.png"):
            assert tool.read(folder / name, ["ImageWidth"])["ImageWidth"] == "48"
        assert tool.start() is first
        with pytest.raises(OSError, match="hung or crashed"):
            tool._run("-stay_open", "False")
        assert tool.read(folder / "a.jpg", ["ImageWidth"])["ImageWidth"] == "48"


def test_a_tethered_program_ends_with_its_parent():
    sleeper = [sys.executable, "-c", "import time; time.sleep(600)"]
    # The output ends only when the sleeper, which holds it, has.
    ended = subprocess.run(
        [*exiftool._TETHER, *sleeper], input=b"", capture_output=True, timeout=60
    )
    assert ended.returncode == 0


def test_keywords_are_tags_and_replace_the_nouns_that_were_written(run, folder, collection, model):
    run("batch", *XMP)
    put(folder / "a.xmp", "-XMP-dc:Subject=leave", "-XMP-dc:Subject=Oma")
    photo = collection.at("a.jpg")
    Ledger(collection).claim("a.xmp", "keyword:leave", digest_of(b"leave"), photo.id)
    edits.edit(collection, photo.id, 1, caption="Leaves by a body of water, facing the camera.")
    edits.edit(collection, collection.at("b.png").id, 1, caption="")
    run("export", *KEYWORDS)
    assert len(model.tagged) == 2
    assert {*tags(folder / "a.xmp")["Subject"]} == {"Oma", *TAGS}
    assert "Subject" not in tags(folder / "b.xmp")
    loads = model.loads
    run("export", *KEYWORDS)
    assert model.loads == loads


@pytest.mark.parametrize("place", ["stem", "embed"])
def test_a_photo_is_tagged_again_for_a_new_picture_or_new_bans(run, folder, model, place):
    options = (*KEYWORDS, "--xmp-place", place, "--include", "a.jpg")
    assert "1 file written" in run("batch", *options, "--prefix", "Mine").out
    put(folder / "a.jpg", "-Rating=5")
    run("batch", *options)
    assert model.tagged == [{}]
    draw(folder / "a.jpg", 99)
    run("batch", *options)
    run("batch", *options, "--redo", "--neutral", "--avoid", "cat")
    assert model.tagged == [{}, {}, {"neutral": True, "avoid": ["cat"]}]
    assert tags(folder / ("a.jpg" if place == "embed" else "a.xmp"))["Subject"] == TAGS


def test_a_search_finds_the_tags(run, colours):
    run("batch", *KEYWORDS, "--include", "a.jpg")
    assert [it["matched"] for it in run("search", "rackets", "--json").records] == [["tags"]]

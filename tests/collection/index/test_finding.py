"""What a search finds, and in what order."""

import shutil
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps

from tellwise import Caption, ImageError, PhotoIndex, RequestError
from tellwise.collection.index import ranking, vectors
from tellwise.collection.store import edits, embeddings
from tests.fake_matcher import paint


def write(collection, path, caption):
    photo = collection.at(path)
    edits.edit(collection, photo.id, photo.revision, caption=caption)


def draft(collection, path, caption):
    edits.save_result(collection, collection.at(path), Caption(caption, 1, 0.5, 3, True), {})


def test_pictures_are_found_without_captions_and_absent_things_are_not(index, find):
    assert find("something red") == ["a.jpg", "trip/c.jpg"]
    assert find("something red", top=1) == ["a.jpg"]
    assert find("teal") == find("a submarine") == []
    (hit,) = index.search("navy")
    assert (hit.caption, hit.matched) == (None, ("picture",))
    assert 0.5 < hit.score < 1


def test_words_order_the_pictures_that_fit(index, find, collection):
    index.update()
    draft(collection, "trip/c.jpg", "Two kites in the sky.")
    assert find("a red kite") == ["trip/c.jpg", "a.jpg"]
    assert find("kite") == ["trip/c.jpg"]
    assert find("teal kite") == []
    assert index.search("red kite")[0].matched == ("picture", "caption")


def test_a_general_word_finds_its_kinds(index, find, collection):
    index.update()
    draft(collection, "a.jpg", "Two horses in a field.")
    write(collection, "b.png", "Our dog.")
    write(collection, "trip/c.jpg", "Some animal or other.")
    assert find("animals") == ["trip/c.jpg", "a.jpg", "b.png"]
    assert find("an animal in a field", top=1) == ["a.jpg"]
    assert find("vehicle") == []


def test_unknown_words_must_fit_a_picture_well():
    def hits(word, logit):
        logits = np.array([logit, -20], np.float32)
        return ranking.fit_of(logits, [ranking.Found(word, {})], 2).is_hit.tolist()

    assert hits("dogs", -4) == hits("t-shirt", -4) == hits("qwzx", 0) == [True, False]
    assert hits("dogs", -9) == hits("qwzx", -4) == [False, False]


def test_a_persons_word_counts_whatever_the_picture_shows(index, find, collection):
    index.update()
    write(collection, "b.png", "Aunt Mildred's red letter day.")
    assert find("red", top=1) == find("mildred") == find("Mildred\u2019s wedding") == ["b.png"]
    photo = collection.at("b.png")
    edits.undo(collection, photo.id, photo.revision)
    assert find("mildred") == []


def test_a_caption_in_a_sidecar_is_a_persons(folder, find):
    (folder / "b.txt").write_bytes("\ufeffOpa in Köln\r\n".encode())
    assert find("opa") == ["b.png"]
    (folder / "b.txt").write_text("Oma in Bonn, later on")
    assert (find("opa"), find("oma")) == ([], ["b.png"])


@pytest.mark.parametrize(
    ("caption", "query"),
    [
        ("Café Größe", "CAFE grösse"),
        (unicodedata.normalize("NFD", "Андрей 서울 がっこう"), "андрей 서울 がっこう"),
        ("東京タワーの夜景", "タワー"),
        ("दिल्ली में", "दिल्ली"),
        ("Party🎂!", "🎂"),
        ("Summer of 1969", "1969"),
        ("The Who", "the who"),
        ("Near or not", "NEAR OR NOT"),
        ("A T-shirt", '"t-shirts"'),
    ],
)
def test_words_are_found_however_they_are_written(index, find, collection, caption, query):
    index.update()
    write(collection, "b.png", caption)
    assert find(query) == ["b.png"]


def test_names_count_by_whole_words(folder, find):
    paint(folder / "vacation/IMG_0042.jpg", "tan")
    paint(folder / "BeachDay2019.jpg", "plum")
    assert find("img_0042.jpg") == find("vacation") == ["vacation/IMG_0042.jpg"]
    assert find("beach 2019") == find("beachday") == ["BeachDay2019.jpg"]
    assert find("cat") == []


def test_only_documents_are_read_and_only_once(folder, index, colours):
    paint(folder / "scan.png", "receipt")
    with PhotoIndex(folder, ocr=False) as unread:
        assert (unread.search("cheras"), colours.pages_read) == ([], 0)
    shutil.copy(folder / "scan.png", folder / "again.png")
    assert [hit.matched for hit in index.search("cheras")] == [("printed",)] * 2
    assert (len(index.search("12.50")), colours.pages_read) == (2, 1)


def test_a_picture_finds_its_like(folder, find, tmp_path):
    example = paint(tmp_path / "example.png", "red", 9)
    assert find(like=example) == find(like=example.read_bytes()) == ["a.jpg", "trip/c.jpg"]
    assert find(like=Image.new("RGB", (9, 9), "teal")) == []
    assert find("red or navy", like=folder / "b.png") == ["b.png", "a.jpg", "trip/c.jpg"]


def test_copies_are_near_duplicates_and_mere_lookalikes_are_not(folder, index):
    original = Image.open(paint(folder / "big.jpg", "red", 7, (300, 200)))
    assert index.duplicates() == []
    original.reduce(3).save(folder / "small.bmp")
    ImageOps.mirror(original).reduce(2).save(folder / "mirrored.jpg")
    shutil.copy(folder / "b.png", folder / "b2.png")

    assert (folder / "small.bmp").stat().st_size > (folder / "big.jpg").stat().st_size

    def names():
        return [[Path(path).name for path in group] for group in index.duplicates()]

    assert names() == [["big.jpg", "mirrored.jpg", "small.bmp"], ["b.png", "b2.png"]]
    (folder / "big.jpg").unlink()
    (folder / "b2.png").unlink()
    assert names() == [["mirrored.jpg", "small.bmp"]]


@given(st.lists(st.sampled_from([*"\"'*^:(){}+-%_\\\0\ud800\u0301 ", "OR", "NEAR", "name", "é"])))
def test_quotes_and_operators_stay_text(find, parts):
    assert find(f"navy {''.join(parts)}") == ["b.png"]
    assert find(f"* {''.join(parts)}") == []


@pytest.mark.parametrize(
    ("asked", "error", "message"),
    [
        ({}, RequestError, "say what to search for"),
        ({"query": " \n\u200b"}, RequestError, "empty"),
        ({"query": "a" * 1001}, RequestError, "1,001 characters"),
        ({"query": "red", "top": 0}, RequestError, "at least 1"),
        ({"like": "absent.jpg"}, ImageError, "absent.jpg: no such file"),
    ],
)
def test_a_wrong_call_is_refused_before_any_indexing(index, colours, asked, error, message):
    with pytest.raises(error, match=message):
        index.search(**asked)
    assert colours.encoded == 0


def test_the_command(run, folder, colours):
    (folder / "broken.jpg").write_bytes(b"")
    result = run("search", "something", "navy", "--json")
    assert [(it["image"], it["score"] > 0.5) for it in result.records] == [
        (str(folder / "b.png"), True)
    ]
    assert "broken.jpg: the file is empty" in result.err
    nothing = run("search", "teal")
    assert (nothing.out, "Nothing matches among 4 photos." in nothing.err) == ("", True)
    assert len(run("search", "--like", folder / "a.jpg", "--top", "1").out.splitlines()) == 1
    shutil.copy(folder / "a.jpg", folder / "z.jpg")
    assert run("search", "--duplicates", "--no-update").out == ""
    assert [it["copy"] for it in run("search", "--duplicates", "--json").records] == [False, True]
    assert "empty" in run("search", "", status=2).err
    assert "give a query" in run("search", status=2).err


def test_a_search_without_an_update_says_what_it_has_not_seen(run, folder, colours):
    run("batch")
    assert "3 of 3 photos are not indexed" in run("search", "--duplicates", "--no-update").err
    run("search", "navy")
    assert "not indexed" not in run("search", "navy", "--no-update").err


def test_stored_vectors_give_their_cosines_as_they_grow(collection):
    given = np.random.default_rng(0).normal(size=(600, 64)).astype(np.float32)
    given /= np.linalg.norm(given, axis=1, keepdims=True)
    cache = vectors.VectorCache(collection)
    for start, stop in ((0, 3), (3, 256), (256, 600)):
        with collection.db.transaction():
            for row in range(start, stop):
                stored = vectors.quantised(given[row])
                embeddings.add(collection, row.to_bytes(2), b"", stored, has_text=False)
        found = cache.current().cosines(given[:2].T)
        np.testing.assert_allclose(found, given[:stop] @ given[:2].T, atol=0.005)


@pytest.mark.real_model
def test_the_real_model_finds_what_is_there_and_nothing_else(tmp_path, request):
    for name, example in enumerate(("cat.jpg", "coffee.jpg")):
        shutil.copy(request.config.rootpath / "examples" / example, tmp_path / f"{name}.jpg")
    page = Image.new("RGB", (480, 320), "white")
    lines = "TAX INVOICE\nOrder 73918\nNails  4.00\nGlue  8.50\nTotal  12.50"
    ImageDraw.Draw(page).multiline_text((30, 30), lines, "black", font_size=32, spacing=18)
    page.save(tmp_path / "2.jpg")
    with PhotoIndex(tmp_path) as index:
        for name, query in enumerate(("an animal", "a hot drink", "73918")):
            assert [hit.image for hit in index.search(query)] == [str(tmp_path / f"{name}.jpg")]
        assert index.search("a submarine") == index.search("asdfgh") == []

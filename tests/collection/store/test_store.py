import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.collection_fake import draw
from tellwise.collection.review.approved import ApprovedTexts
from tellwise.collection.scan.refresh import refresh
from tellwise.collection.store import database, edits, replacements
from tellwise.collection.store.collection import Collection, UnknownPhotoError
from tellwise.collection.store.database import CollectionError, Database
from tellwise.collection.store.location import data_folder
from tellwise.collection.store.migrations import MIGRATIONS
from tellwise.errors import RequestError
from tellwise.results import Candidate, Caption, Claim


def caption(text, unmet=(), others=()):
    measures = (4, 0.5, 3, not unmet, unmet)
    texts = (text, *others) if others else ()
    return Caption(
        text, *measures, tuple(Candidate(t, *measures, score=0, evidence={}) for t in texts)
    )


@pytest.fixture
def ids(collection):
    refresh(collection)
    results = (
        caption("A dog on a sofa."),
        caption("A CAFÉ with a hotdog.", others=["A CAFÉ with some people."]),
        caption("A 100% red dog.", unmet=("too long",)),
    )
    photos = zip(collection.photos(), results, strict=True)
    return [edits.save_result(collection, *each, {"model": "m"}).id for each in photos]


def stored(version, file):
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(
            (Path(__file__).parent / f"version-{version}.sql").read_text("utf-8")
        )
    return file


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_every_version_opens_with_all_that_it_held(version, tmp_path, cli):
    top, file = tmp_path / "top", stored(version, tmp_path / "old.sqlite")
    with closing(Database(file)) as old, closing(Database(tmp_path / "new.sqlite")) as new:
        schema = "SELECT sql FROM sqlite_master ORDER BY name"
        assert old.rows(schema) == new.rows(schema)
        top.mkdir()
        for path, size in old.rows("SELECT CAST(path AS TEXT), size FROM photos"):
            (top / path).write_bytes(bytes(size))
    with Collection(top, file) as collection:
        a, b, _ = collection.page()
        assert (a.caption, a.author, a.approved) == ("Édité.", "person", True)
        assert (b.author, b.settings["model"]) == ("model", "default")
        assert collection.candidates(b.id)[0].caption == b.caption
        assert collection.feedback() == ["an event"]
        assert edits.undo(collection, a.id, a.revision).author == "model"
    assert cli("restore", top, "--db", file).status == 0
    assert (top / "c.txt").read_bytes() == b"Caf\xe9.\r\n"


def test_a_migration_is_all_or_nothing(tmp_path, monkeypatch):
    file = stored(1, tmp_path / "old.sqlite")
    step = "ALTER TABLE photos ADD COLUMN stars INTEGER DEFAULT 5"
    monkeypatch.setattr(database, "MIGRATIONS", (*MIGRATIONS, ("stars", f"{step}; nonsense")))
    with pytest.raises(CollectionError):
        Database(file)
    monkeypatch.setattr(database, "MIGRATIONS", (*MIGRATIONS, ("stars", step)))
    with closing(Database(file)) as migrated:
        assert migrated.value("SELECT sum(stars) FROM photos") == 15
    monkeypatch.undo()
    with pytest.raises(CollectionError, match="newer Tellwise"):
        Database(file)


def test_other_files_are_refused_and_left_alone(folder, tmp_path):
    (tmp_path / "text").write_text("Not a database. " * 100)
    with closing(sqlite3.connect(tmp_path / "theirs")) as connection:
        connection.execute("CREATE TABLE theirs (x)")
    for name, cause in (("text", "not a database"), ("theirs", "another program's")):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(CollectionError, match=cause):
            Collection(folder, tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_a_database_that_is_really_full_says_so_and_keeps_its_text(collection, ids):
    collection.db.rows(f"PRAGMA max_page_count = {collection.db.value('PRAGMA page_count')}")
    with pytest.raises(CollectionError, match="is full"):
        edits.edit(collection, ids[0], 1, caption="x" * 9000)
    assert collection.get(ids[0]).caption == "A dog on a sofa."


def test_search_filters_order_and_paging(collection, ids):
    def found(*arguments, **options):
        return [ids.index(photo.id) for photo in collection.page(*arguments, **options)]

    assert found(search="café") == [1]
    assert found(search="DOG trip/") == found(search="%") == found("unmet") == [2]
    assert found(search="' OR 1 --") == []
    assert found(order="review") == [2, 1, 0]
    assert found(order="review", offset=1, limit=1) == [1]
    assert found("doubtful") == [2]
    edits.edit(collection, ids[2], 1, approved=True)
    edits.edit(collection, ids[0], 1, caption="")
    assert found(order="review") == [1, 0, 2]
    assert (found("doubtful"), found("approved"), found("edited")) == ([], [2], [0])
    assert (found("decorative"), found("uncaptioned"), found(search="sofa")) == ([0], [], [])
    assert (collection.count("captioned", "dog"), collection.counts()["all"]) == (2, 3)
    with pytest.raises(UnknownPhotoError):
        collection.get(2**70)


def test_a_doubted_claim_makes_a_draft_doubtful_and_is_kept_with_its_candidate(collection, ids):
    for photo, support in zip(ids, (0.2, 0.9, 0.9), strict=True):
        claims = (Claim("red", (2, 5), "colour", support, support > 0.5),)
        result = caption("A red bus waits.", others=["Trees line some street."])
        offered = tuple(replace(each, claims=claims) for each in result.candidates)
        result = replace(result, claims=claims, candidates=offered)
        edits.save_result(collection, collection.get(photo), result, {})
        assert collection.candidates(photo) == offered
    assert [each.id for each in collection.photos("doubtful")] == [ids[0]]


def test_a_stale_edit_is_refused_with_the_current_text(collection, ids):
    edits.edit(collection, ids[0], 1, caption="From one tab.")
    with pytest.raises(edits.StaleEditError) as refused:
        edits.edit(collection, ids[0], 1, caption="From another.")
    assert refused.value.current.caption == collection.get(ids[0]).caption == "From one tab."


@pytest.mark.parametrize("text", ["x" * 10_001, "a\0b", "\ud800"], ids=["long", "null", "broken"])
def test_what_is_no_text_is_refused(collection, ids, text):
    with pytest.raises(RequestError):
        edits.edit(collection, ids[0], 1, caption=text)


def test_undo_walks_back_and_typing_is_one_step(collection, ids):
    edits.edit(collection, ids[0], 1, caption="R")
    photo = edits.edit(collection, ids[0], 2, caption="Rex.", amend=True)
    photo = edits.undo(collection, photo.id, photo.revision)
    assert (photo.caption, photo.settings) == ("A dog on a sofa.", {"model": "m"})
    photo = edits.undo(collection, photo.id, photo.revision)
    assert photo.caption is None
    with pytest.raises(RequestError, match="no change to undo"):
        edits.undo(collection, photo.id, photo.revision)
    assert "Rex." in [caption for (caption,) in collection.db.rows("SELECT caption FROM history")]


def test_replacing_everywhere_is_literal_and_its_undo_spares_later_edits(collection, ids):
    name, count, _ = replacements.replace_everywhere(
        collection, "DOG", r"\1", match_case=False, whole_words=True
    )
    assert (count, collection.get(ids[0]).caption) == (2, r"A \1 on a sofa.")
    edits.edit(collection, ids[2], 2, caption="Later.")
    assert replacements.undo_everywhere(collection, name)[1:] == (
        1,
        {"trip/c.jpg": "it was changed since"},
    )
    assert [collection.get(n).caption for n in ids[::2]] == ["A dog on a sofa.", "Later."]


def test_concurrent_editors_lose_no_edit(folder, collection, ids):
    def append_five(store):
        done = 0
        while done < 5:
            with suppress(edits.StaleEditError):
                photo = store.get(ids[0])
                edits.edit(store, photo.id, photo.revision, caption=f"{photo.caption}+")
                done += 1

    with Collection(folder) as second, ThreadPoolExecutor(4) as pool:
        list(pool.map(append_five, [collection, second] * 2))
    assert collection.get(ids[0]).caption.count("+") == 20


def approved_text(image):
    with ApprovedTexts() as texts:
        return texts.get(image)


def test_approved_text_is_found_from_above_while_the_picture_is_the_same(folder, collection, ids):
    photo = folder / "trip/c.jpg"
    assert approved_text(photo) is None
    edits.edit(collection, ids[2], 1, caption="Approved.", approved=True)
    photo.touch()
    assert approved_text(folder / "trip/../trip/c.jpg") == "Approved."
    draw(photo, 40)
    assert approved_text(photo) is None
    refresh(collection)
    edits.edit(collection, ids[2], 2, caption="Approved anew.")
    assert approved_text(photo) == "Approved anew."


def test_looking_for_approved_text_creates_nothing(folder):
    assert approved_text(folder / "a.jpg") is None
    assert not list(data_folder().iterdir())

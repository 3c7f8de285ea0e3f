"""A collection from before the index is searched with all that it held."""

import sqlite3
from contextlib import closing
from pathlib import Path

from tellwise import PhotoIndex
from tellwise.collection.store.collection import Collection
from tests.fake_matcher import paint

PHOTOS = {"a.png": "red", "b.png": "navy", "Köln/c.png": "teal"}


def test_a_collection_of_version_1_is_searched_and_loses_nothing(tmp_path, colours, cli, model):
    top, file = tmp_path / "old", tmp_path / "old.sqlite"
    for seed, (name, colour) in enumerate(PHOTOS.items()):
        paint(top / name, colour, seed)
    (top / "b.txt").write_text("Aunt Mildred at sea.\n")
    with closing(sqlite3.connect(file)) as old:
        old.executescript((Path(__file__).parent / "version-1-album.sql").read_text("utf-8"))
        before = dict(old.execute("SELECT CAST(path AS TEXT), caption FROM photos"))

    with PhotoIndex(top, file) as index:

        def find(query):
            return {Path(hit.image).name: hit.matched for hit in index.search(query)}

        assert find("red") == {"a.png": ("picture",)}
        assert find("mildred") == {"b.png": ("caption",)}
        assert find("dog") == {"a.png": ("caption",), "c.png": ("caption",)}
        assert find("koln") == {"c.png": ("name",)}
        assert find("plum") == {}
        paint(top / "back.png", "plum", 3)
        assert [hit.caption for hit in index.search("plum")] == [before["gone.png"]]

    assert "0 done, 4 skipped (1 with a person's text)" in cli("batch", top, "--db", file).out
    with Collection(top, file) as collection:
        assert {path: collection.at(path).caption for path in PHOTOS}.items() <= before.items()
    assert model.loads == 0

"""Search by meaning, over HTTP and in the page."""

import base64
import re
import shutil
import threading

import pytest
from playwright.sync_api import expect

from tellwise.errors import ModelError
from tests.fake_matcher import paint
from tests.studio.serving import serving, until


def found(answer):
    return [hit["image"] for hit in answer["hits"]]


def test_a_query_or_a_picture_finds_photos(api, folder, colours, tmp_path):
    assert (api.ok("GET", "status")["indexing"]["running"], colours.encoded) == (False, 0)
    assert found(api.ok("GET", "search", params={"query": "plum"})) == ["trip/c.jpg"]
    assert found(api.ok("POST", "search", {"query": "a submarine"})) == []
    assert found(api.ok("POST", "search", {"query": "plum", "view": "approved"})) == []
    example = paint(tmp_path / "example.png", "tan").read_bytes()
    assert found(api.ok("POST", "search", {"like": base64.b64encode(example).decode()})) == [
        "b.png"
    ]
    api.ok("POST", "photos", params={"name": "new.png"}, content=example)
    assert found(api.ok("GET", "search", params={"like": 2})) == ["b.png", "new.png"]
    for body, status in (({}, 400), ({"query": " "}, 400), ({"query": "a" * 1001}, 400)):
        assert api.post("search", json=body).status_code == status
    assert api.post("search", json={"like": 99}).status_code == 404
    assert api.post("search", json={"like": "AAAA"}).status_code == 422


def test_text_is_searched_while_the_index_is_built_or_stopped(api, colours):
    api.edit(2, caption="A lighthouse.")
    colours.during = (gate := threading.Event()).wait
    assert api.listing(query="lighthouse") == api.listing(query="ighth") == [2]
    assert api.listing(query="plum") == []
    until(lambda: api.ok("GET", "status")["indexing"]["stage"] == "Indexing")
    assert not api.ok("DELETE", "indexing")["running"]
    gate.set()
    assert api.listing(query="plum") == []
    api.ok("GET", "search", params={"query": "plum"})
    assert (api.listing(query="plum"), api.listing(query="ighth")) == ([3], [])


def test_a_model_that_fails_is_reported_and_text_is_still_searched(api, colours):
    def fail():
        raise ModelError("cannot download it")

    colours.during = fail
    answer = api.get("search", params={"query": "plum"})
    assert (answer.status_code, answer.json()["error"]) == (503, "cannot download it")
    assert api.listing(query="trip") == [3]
    colours.during = lambda: None
    assert found(api.ok("GET", "search", params={"query": "plum"})) == ["trip/c.jpg"]


def test_a_link_out_of_the_folder_is_not_indexed(folder, tmp_path):
    (folder / "out.png").symlink_to(paint(tmp_path / "private.png", "red"))
    with serving(folder) as studio:
        assert found(studio.api.ok("POST", "search", {"query": "red"})) == []
        (link,) = studio.api.listing(search="out.png")
        assert studio.api.post("search", json={"like": link}).status_code == 403


def test_the_page_finds_by_meaning_by_likeness_and_duplicates(page, folder, colours, axe):
    shutil.copy(folder / "b.png", folder / "d.png")
    colours.during = (gate := threading.Event()).wait
    with serving(folder) as studio:
        page.goto(studio.address)
        cards = page.get_by_role("listbox").get_by_role("option")
        page.get_by_role("searchbox").fill("something teal")
        expect(page.get_by_text("Indexing: 0 of 4")).to_be_visible()
        gate.set()
        expect(cards).to_have_text([re.compile("a.jpg")])
        expect(page.get_by_label("Order")).to_have_value("found")
        page.get_by_label("Text only").check()
        expect(page.get_by_role("heading", name="Nothing matches")).to_be_visible()
        page.get_by_role("button", name="Show all photos").click()

        page.get_by_role("option", name="d.png").click()
        page.get_by_role("button", name="More like this").click()
        expect(cards).to_have_text([re.compile("d.png"), re.compile("b.png")])
        page.get_by_role("button", name="Show all photos").click()
        page.get_by_role("radio", name="Near-duplicates").check()
        expect(cards).to_have_text([re.compile("Set 1No.*b.png"), re.compile("Set 1, copy.*d.png")])
        assert axe(page) == {}


@pytest.mark.needs("ExifTool")
def test_an_export_tags_the_photos_for_its_keywords(api, folder):
    api.edit(2, caption="A lighthouse.")
    api.ok("POST", "export", {"formats": ["xmp"], "xmp_keywords": True})
    assert "<rdf:li>indoors</rdf:li>" in (folder / "b.xmp").read_text("utf-8")
    assert api.listing(query="indoors") == [2]


def test_the_search_runs_on_the_studios_device(folder, colours, monkeypatch):
    asked = []
    monkeypatch.setattr(
        "tellwise.vision.match.default_matcher", lambda device: asked.append(device) or colours
    )
    with serving(folder, device="torch-cpu") as studio:
        assert found(studio.api.ok("GET", "search", params={"query": "plum"})) == ["trip/c.jpg"]
    assert asked == ["torch-cpu"]

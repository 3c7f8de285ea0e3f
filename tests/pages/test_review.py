"""`alt --review`, with its page in Chromium."""

import io
import re
import threading
from contextlib import contextmanager
from pathlib import Path

import docx
from playwright.sync_api import expect

from tellwise.errors import ModelError
from tellwise.studio.alt_review import AltReview
from tellwise.studio.server import address_of
from tests.pages.documents import word
from tests.studio.serving import Client, until


def reviewing(monkeypatch, person, at_end=lambda: None):
    """Has `person` use the review's address, and then end it as Ctrl-C does."""
    run = AltReview.run

    def run_beside(review, listener):
        server = threading.Thread(target=run, args=[review, listener])
        server.start()
        try:
            person(address_of(listener, None))
        finally:
            at_end()
            review.server.should_exit = True
            server.join()

    monkeypatch.setattr(AltReview, "run", run_beside)


@contextmanager
def drafted(address):
    with Client(address) as api:
        until(lambda: all(each["drafted"] for each in api.ok("GET", "alt")["items"]))
        yield api, [f"alt/{each['id']}" for each in api.ok("GET", "alt")["items"]]


def test_only_what_is_approved_is_written(cli, site, model, photo, tab, axe, monkeypatch):
    site("a.docx", word(photo(1)))
    page = site(
        "b.md",
        "# Our <b>port</b> &lt;i&gt;\n\nThe boats come in at dawn.\n\n![image](a.png)\n\n"
        "<img src=a.png>\n\n[![](a.png)](/)\n\n![](a.png)\n",
    )
    model.read = {"kind": "photo", "printed": ("<b>Pier 3",)}
    may_write = threading.Event()
    model.meanwhile = lambda: may_write.wait()

    def person(address):
        tab.goto(address)
        cards, fields = tab.get_by_role("article"), tab.get_by_role("textbox")
        fields.nth(0).fill("Typed before the draft")
        may_write.set()
        expect(fields.nth(1)).to_have_value("A cat.")
        expect(fields.nth(0)).to_have_value("Typed before the draft")
        expect(cards.nth(1)).to_contain_text("Our port <i>The boats come in at dawn.")
        expect(cards.nth(1).get_by_role("img")).to_have_js_property("naturalWidth", 32)
        expect(cards.nth(3)).to_contain_text("where the link leads (/)")
        cards.nth(1).get_by_text("Photo, with legible text").click()
        expect(cards.nth(1).get_by_role("listitem")).to_have_text("<b>Pier 3")
        assert axe(tab) == {}

        fields.nth(0).press("Enter")
        expect(fields.nth(1)).to_be_focused()
        tab.keyboard.press("Enter")
        tab.get_by_role("button", name="Apply 2").click()
        expect(tab.get_by_role("status")).to_have_text("2 of 5 images written")
        assert "![A cat.](a.png)\n\n<img src=a.png>" in page.read_text()

        page.write_text(f"Edited meanwhile.\n\n{page.read_text()}")
        cards.nth(2).get_by_label("Decorative").check()
        cards.nth(2).get_by_role("button", name="Approve").click()
        fields.nth(3).press("Enter")
        expect(cards.nth(3).get_by_role("alert")).to_have_text("Write the text first.")
        fields.nth(3).fill("[Home]")
        fields.nth(3).press("Enter")
        expect(fields.nth(4)).to_be_focused()
        tab.keyboard.press("Enter")
        expect(tab.get_by_role("button", name="Apply 3")).to_be_focused()
        fields.nth(4).fill("Second thoughts")
        expect(tab.get_by_role("button", name="Apply 2")).to_be_visible()
        tab.reload()
        expect(fields.nth(4)).to_have_value("Second thoughts")

    reviewing(monkeypatch, person, at_end=may_write.set)
    result = cli("alt", ".", "--review", "--no-browser")
    assert result.status == 0 and "4 written, 1 not approved" in result.err
    assert page.read_text().startswith("Edited meanwhile.")
    assert page.read_text().endswith('a.png alt="">\n\n[![\\[Home\\]](a.png)](/)\n\n![](a.png)\n')
    (picture,) = docx.Document(io.BytesIO(Path("a.docx").read_bytes())).inline_shapes
    assert picture._inline.docPr.get("descr") == "Typed before the draft"


def test_one_approval_serves_every_copy_of_a_picture(cli, site, model, photo, tab, monkeypatch):
    site("b.png", photo(1))
    page = site("a.md", "![](a.png) ![](b.png) ![](./a.png) ![](a.png) ![](a.png)")

    def person(address):
        tab.goto(address)
        fields = tab.get_by_role("textbox")
        expect(fields.nth(4)).to_have_value("A cat.")
        with tab.expect_response("**/alt/*"):
            fields.nth(4).fill("Its own")
        fields.nth(0).fill("Our logo")
        tab.get_by_role("article").first.get_by_role("button", name="Approve for all 3").click()
        expect(fields.nth(1)).to_be_focused()

    reviewing(monkeypatch, person)
    assert "3 written, 2 not approved" in cli("alt", ".", "--review", "--no-browser").err
    assert re.findall(r"!\[(.*?)\]", page.read_text()) == [
        "Our logo",
        "",
        "Our logo",
        "Our logo",
        "",
    ]


def test_what_cannot_be_written_is_refused_and_no_words_are_lost(cli, site, model, monkeypatch):
    def stop():
        raise ModelError("no model")

    page = site("a.md", "![](a.png) ![](../outside.png)")
    site("../outside.png", Path("a.png").read_bytes())
    model.meanwhile = stop

    def person(address):
        with drafted(address) as (api, (first, second)):
            assert api.ok("GET", "alt")["trouble"] == "no model"
            assert api.get(f"{second}/picture").status_code == 422
            good = {"text": "My words", "approved": True}
            for path, body, headers, status in (
                (first, good | {"text": ""}, {}, 400),
                (first, good | {"text": "image"}, {}, 400),
                ("alt/0", good, {}, 404),
                (first, good, {"Origin": "http://example.invalid"}, 403),
                (first, good, {}, 200),
            ):
                assert api.put(path, json=body, headers=headers).status_code == status
            page.write_text("![](a.png) ![](a.png)")
            assert "have changed" in api.ok("POST", "alt/apply")["items"][0]["error"]

    reviewing(monkeypatch, person)
    result = cli("alt", ".", "--review", "--no-browser")
    assert result.status == 1 and 'not written: a.png: "My words"' in result.err
    assert page.read_text() == "![](a.png) ![](a.png)"

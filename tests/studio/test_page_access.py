"""Every state of the page, under axe-core."""

import pytest
from playwright.sync_api import expect

from tellwise.errors import ModelError
from tests.studio.serving import serving

_SIDEWAYS = """[...document.querySelectorAll("html, .bench, .desk, .panel, dialog")]
    .filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.className)"""


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 320)])
def test_no_state_has_a_finding_or_scrolls_sideways(page, studio, axe, tmp_path, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})

    def check(sign):
        expect(page.locator(sign).first).to_be_visible()
        assert axe(page) == {}, sign
        assert page.evaluate(_SIDEWAYS) == [], sign

    studio.api.edit(1, caption="A cat and a unicorn.")
    studio.api.edit(2, caption="", approved=True)
    studio.api.ok("POST", "replacements", {"find": "and", "replacement": "or"})
    studio.api.ok("PUT", "photos/1/sidecars/txt", content=b"A clashing text.")
    page.goto(studio.address)
    check(".card [data-standing=approved]")
    studio.model.gate.clear()
    page.get_by_role("button", name="Caption the rest").click()
    page.get_by_role("option", name="a.jpg").click()
    check("#candidates-pane .skeleton")
    studio.model.gate.set()
    page.get_by_role("button", name="yawns").click()
    page.get_by_role("textbox", name="Caption").fill("A cat and a unicorn yawn.")
    page.get_by_role("slider", name="Length").fill("3")
    page.get_by_text("More options").click()
    expect(page.locator(".candidate")).to_have_count(6)
    check(".chip[data-hue=doubt]")
    page.keyboard.press("d")
    check(".box.region")
    page.keyboard.press("d")
    check(".choice.earlier")
    page.get_by_role("button", name="List them").click()
    check("#taught li")
    page.keyboard.press("Escape")
    for key, sign in (("g", ".cell"), ("r", "#replacements li"), ("?", "kbd")):
        page.keyboard.press(key)
        check(sign)
        page.keyboard.press("Escape")
    page.get_by_role("button", name="Export").click()
    page.get_by_role("checkbox", name="XMP").check()
    check("#xmp")
    page.keyboard.press("Escape")
    studio.model.failure = ModelError("no connection")
    page.keyboard.press("]")
    check("#candidates-pane .notice")
    (empty := tmp_path / "empty").mkdir()
    with serving(empty) as other:
        page.goto(other.address)
        check("#nothing-action")

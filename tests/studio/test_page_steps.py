"""One action is one stored step. Each test starts from a ranked draft, and reloads on its way."""

import re

import pytest
from playwright.sync_api import expect

from tests.studio.bench import RANKED, Bench, cut_off
from tests.studio.serving import draft_all, until

DRAFT = re.compile("Draft|Doubtful")
SHORT = "A cat sits beside."


@pytest.fixture
def bench(page, studio):
    draft_all(studio.api)
    opened = Bench(page, studio)
    opened.shows(RANKED, DRAFT)
    return opened


def _history(api):
    return [each["caption"] for each in api.ok("GET", "photos/1/history")]


def test_a_conflict_outlasts_typing_in_the_other_tab_and_a_reload(page, studio, bench):
    other = Bench(page.context.new_page(), studio)
    reconnect, reconnect_other = cut_off(page), cut_off(other.page)
    bench.type(" A")
    other.type(" B")
    reconnect()
    expect(page.locator("#saving")).to_have_text("Saved")
    reconnect_other()
    expect(other.page.locator("#conflict")).to_contain_text(f"{RANKED} A")
    bench.type("2")
    bench.reload()
    expect(page.locator("#conflict")).to_be_hidden()
    other.page.reload()
    expect(other.page.locator("#conflict")).to_contain_text(f"{RANKED} A2")
    other.shows(f"{RANKED} B", "Conflict")
    expect(other.page.locator("#saving")).to_have_text("Not saved yet")

    other.button("Use that").click()
    other.page.get_by_role("tab", name="History").click()
    other.page.get_by_role("button", name=f"{RANKED} B").click()
    until(lambda: studio.api.photo(1)["caption"] == f"{RANKED} B", other.page)
    assert f"{RANKED} A2" in _history(studio.api)


def test_a_caption_read_from_a_file_has_nothing_to_undo(page, studio, folder):
    (folder / "b.txt").write_text("Never drafted.")
    studio.api.ok("POST", "photos/2/sync")
    draft_all(studio.api)
    (folder / "a.txt").write_text("Over a draft.")
    bench = Bench(page, studio)
    bench.reload()
    for text in ("Over a draft.", "Never drafted."):
        bench.shows(text, "Imported")
        expect(bench.button("Undo")).to_be_disabled()
        page.keyboard.press("u")
        expect(page.locator(".toast")).to_have_text("Nothing to undo.")
        bench.button("Dismiss").click()
        bench.shows(text, "Imported")
        page.keyboard.press("j")
    expect(page.get_by_role("radio", name="Edited 0")).to_be_attached()


def test_undoing_a_pick_of_the_caption_itself_takes_only_its_lesson(page, bench):
    bench.pick(RANKED)
    bench.shows(RANKED, "Edited", lessons=1)
    bench.button("Undo").click()
    bench.shows(RANKED, DRAFT, lessons=0)
    for key, name in (("u", "a.jpg"), ("j", "b.png"), ("k", "a.jpg")):
        page.keyboard.press(key)
        expect(page.locator("#name")).to_have_text(name)
    bench.wait_for_candidates()
    bench.reload()
    bench.shows(RANKED, DRAFT)
    bench.button("Redo").click()
    bench.shows(RANKED, "Edited", lessons=1)


def test_a_pick_of_the_caption_itself_is_safe_from_the_dials(page, studio, bench):
    bench.pick(RANKED)
    bench.reload()
    studio.model.gate.clear()
    bench.dial().fill("1")
    expect(page.locator("#suggestion")).to_contain_text("Writing a suggestion")
    studio.model.gate.set()
    expect(page.locator("#suggested")).to_have_text(SHORT)
    bench.shows(RANKED, "Edited", lessons=1)
    assert studio.api.photo(1)["caption"] == RANKED


def test_only_the_standing_pick_teaches_and_lessons_can_be_listed_and_reset(page, studio, bench):
    order = page.locator(".candidate .sentence").all_text_contents()
    for text in ("sleeps", "yawns", "looks up"):
        bench.pick(text)
        bench.shows(f"A cat {text}.", lessons=1)
    expect(page.locator(".candidate .sentence")).to_have_text(order)  # under the pointer
    bench.reload()
    bench.button("Undo").click()
    bench.shows("A cat yawns.", lessons=1)
    for text in ("A dog.", "A fox."):
        studio.api.ok("POST", "feedback", {"kind": "edit", "before": "A cat.", "after": text})
    expect(page.locator("#lessons")).to_have_text("3 lessons")
    bench.button("List them").click()
    rows = page.locator("#taught li")
    expect(rows).to_contain_text(["A fox.", "A dog.", "A cat yawns.Picked · a.jpg"])
    rows.first.get_by_role("button").click()
    bench.button("Forget all").click()
    bench.button("Forget 2 lessons for good").click()
    bench.shows("A cat yawns.", lessons=0)


def test_clearing_a_box_brings_back_the_ranked_draft_and_undo_the_box(page, studio):
    draft_all(studio.api, in_the_background=True)
    bench = Bench(page, studio)
    page.locator("#frame.ready").click()
    bench.shows("A ball sits beside a ball.")
    bench.reload()
    expect(page.locator(".box.focus")).to_be_visible()
    bench.button("Clear").click()
    bench.shows(RANKED, DRAFT)
    for text, boxes in (("A ball sits beside a ball.", 1), (RANKED, 0)):
        bench.button("Undo").click()
        bench.shows(text)
        expect(page.locator(".box.focus")).to_have_count(boxes)


def test_rejecting_the_caption_replaces_it_until_that_is_undone(page, bench):
    bench.candidate(RANKED).get_by_role("button", name="Reject").click()
    bench.shows("A cat sits beside a ball.", DRAFT, lessons=1)
    expect(page.locator(".candidate.rejected")).to_contain_text(RANKED)  # under the pointer
    bench.reload()
    expect(bench.candidate(RANKED)).to_have_count(0)
    bench.button("Undo").click()
    bench.shows(RANKED, DRAFT, lessons=0)
    expect(bench.candidate(RANKED).locator(".choice")).to_have_attribute("aria-current", "true")


def test_a_caption_that_is_backspaced_away_comes_back(page, studio, bench):
    bench.type("")
    for _ in RANKED:
        page.keyboard.press("Backspace")
    expect(page.locator("#saving")).to_have_text("Empty text is not saved")
    for key, name in (("PageDown", "b.png"), ("PageUp", "a.jpg")):
        page.keyboard.press(key)
        expect(page.locator("#name")).to_have_text(name)
    bench.reload()
    bench.shows(RANKED, DRAFT, lessons=0)
    assert _history(studio.api) == []


def _replace(page, find, replacement):
    page.get_by_role("textbox", name="Find").fill(find)
    page.get_by_label("Replace with").fill(replacement)
    page.get_by_role("button", name="Replace all").click()


def test_a_replacement_can_be_undone_later_and_names_what_it_skips(page, studio, bench):
    bench.button("Replace").click()
    _replace(page, "cat", "lynx")
    expect(page.locator("#replaced")).to_have_text("Changed 3 captions.")
    studio.api.edit(2, caption="A lynx, later.")
    bench.reload()
    bench.button("Replace").click()
    _replace(page, "unicorn", "horse")
    expect(page.locator("#replaced")).to_have_text("No caption holds that.")
    page.get_by_role("dialog").get_by_role("button", name="Undo").click()
    expect(page.locator("#replaced")).to_have_text(
        "Put back 2 captions. Skipped 1 caption:b.png: it was changed since"
    )
    expect(page.locator("#caption")).to_have_value(RANKED)
    page.get_by_role("dialog").get_by_role("button", name="Redo").click()
    expect(page.locator("#caption")).to_have_value("A lynx naps on a rug.")


def test_no_photo_turns_decorative_unasked_and_unticking_returns_its_caption(page, studio, bench):
    studio.api.edit(2, caption="Sunset.")
    bench.button("Replace").click()
    _replace(page, "Sunset", "")
    expect(page.locator("#replaced")).to_contain_text("b.png: no word would be left")
    page.keyboard.press("Escape")
    page.get_by_role("checkbox", name="Decorative").check()
    page.locator("#name").press("a")
    bench.reload()
    page.get_by_role("radio", name="Decorative 1").check()
    expect(page.locator(".card")).to_have_text([re.compile("a.jpg")])
    page.get_by_role("checkbox", name="Decorative").uncheck()
    bench.shows(RANKED, "Approved", lessons=0)
    assert (studio.api.photo(1)["author"], studio.api.photo(2)["caption"]) == ("model", "Sunset.")


def test_a_turn_is_carried_out_after_leaving_the_photo_or_losing_the_server(page, studio, bench):
    studio.model.gate.clear()
    bench.dial().fill("1")
    expect(page.locator("#saving")).to_have_text("Rewriting…")
    page.keyboard.press("j")
    expect(page.locator("#name")).to_have_text("b.png")
    studio.model.gate.set()
    until(lambda: studio.api.photo(1)["caption"] == SHORT, page)

    reconnect = cut_off(page)
    bench.dial("Imageability").fill("1")
    expect(page.locator("#saving")).to_have_text("Not saved yet")
    page.reload()
    reconnect()
    bench.shows("An animal sits beside.", DRAFT)
    expect(bench.dial("Imageability")).to_have_value("1")
    for way, text, stop in (("Undo", RANKED, "0"), ("Redo", "An animal sits beside.", "1")):
        bench.button(way).click()
        bench.shows(text)
        expect(bench.dial("Imageability")).to_have_value(stop)


def test_a_cell_of_the_grid_becomes_an_edited_photos_caption(page, bench):
    bench.type(" Mine.")
    bench.button("Whole grid").click()
    bench.button("A pet sits beside a ball and.").click()
    bench.reload()
    bench.shows("A pet sits beside a ball and.", "Edited", lessons=0)
    expect(bench.dial()).to_have_value("2")
    bench.button("Undo").click()
    bench.shows(f"{RANKED} Mine.", "Edited", lessons=1)
    expect(bench.dial()).to_have_value("0")


def _words_and_candidates(call):
    return call.asked.get("words"), call.asked.get("candidates")


def test_a_turn_can_be_refused_called_off_or_overtaken_by_typing(page, studio, bench):
    page.get_by_text("More options").click()
    page.get_by_label("Words", exact=True).fill("9-7")
    page.keyboard.press("Tab")
    expect(page.locator(".toast")).to_contain_text("backwards")
    expect(page.get_by_label("Words", exact=True)).to_have_value("")
    studio.model.gate.clear()
    bench.dial().fill("1")
    until(lambda: ("4-6", None) in map(_words_and_candidates, studio.model.calls), page)
    bench.button("Undo").click()
    expect(bench.dial()).to_have_value("0")
    bench.dial().fill("1")
    bench.type(" Mine.")
    bench.shows(f"{RANKED} Mine.", "Edited", lessons=1)
    assert studio.api.photo(1)["steering"]["style"] == {"words": "4-6"}

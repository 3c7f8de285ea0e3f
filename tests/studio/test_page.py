"""Working in the page, in a real Chromium."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.studio.serving import serving, until

DRAFT = "A cat sits beside a ball."


def _open(page, studio, photo=1):
    page.goto(f"{studio.address}#photo={photo}")
    expect(page.locator(".candidate")).to_have_count(6)
    return page.get_by_role("textbox", name="Caption")


def _on_photo(page, x, y):
    box = page.locator("#frame.ready").bounding_box()
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def _asked(studio, name):
    return [call.asked[name] for call in studio.model.calls if call.asked.get(name)]


@pytest.mark.needs("ExifTool")
def test_open_dial_focus_pick_edit_reload_export(page, studio, folder):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(studio.address)
    page.get_by_role("option", name="a.jpg").click()
    caption = page.get_by_role("textbox", name="Caption")
    expect(caption).to_have_value(DRAFT)

    page.get_by_role("slider", name="Length").fill("3")
    page.get_by_role("slider", name="Imageability").fill("5")
    expect(caption).to_have_value("A striped cat sits beside a ball and waits and.")
    expect(page.locator("#word-count")).to_have_text("10 words")
    assert studio.model.looks == 1

    page.mouse.move(*_on_photo(page, 0.5, 0.25))
    page.mouse.down()
    page.mouse.move(*_on_photo(page, 0.75, 0.75), steps=2)
    page.mouse.up()
    expect(caption).to_have_value(re.compile("^A ball"))
    assert _asked(studio, "focus")[0] == [(200, 50, 100, 100)]

    page.get_by_role("button", name="naps on a rug").click()
    expect(caption).to_have_value("A striped cat naps on a rug.")
    expect(page.locator("#taste")).to_contain_text(re.compile("1 lesson.*Likes.*rug", re.S))
    page.locator("#name").hover()
    expect(page.locator(".candidate").first).to_contain_text("naps on a rug")

    page.keyboard.press("e")
    page.keyboard.type(" Zzz 😴")
    expect(page.locator("#character-count")).to_have_text("34 characters")
    text = "A striped cat naps on a rug. Zzz 😴"
    until(lambda: studio.api.photo(1)["caption"] == text, page)
    page.reload()
    expect(caption).to_have_value(text)

    page.get_by_role("button", name="Export").click()
    for box in page.locator("#formats input").all():
        box.check()
    page.get_by_role("button", name="Write to the folder").click()
    expect(page.locator("#exported")).to_have_text("Wrote 7 files for 1 photo.")
    names = "a.txt a.caption a.xmp metadata.jsonl captions.json captions.csv gallery.html"
    for name in names.split():
        assert "naps on a rug. Zzz" in (folder / name).read_text("utf-8")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download captions.csv").click()
    assert text in Path(download.value.path()).read_text("utf-8")
    assert all(each.removeprefix("blob:").startswith(studio.address) for each in addresses)


def test_the_keyboard_alone_does_it_all(page, studio):
    page.goto(studio.address)
    expect(page.get_by_role("option", name="c.jpg")).to_be_visible()
    press, caption = page.keyboard.press, page.get_by_role("textbox", name="Caption")
    for _ in range(15):
        if page.evaluate("document.activeElement.id") != "gallery":
            press("Tab")
    press("ArrowRight")
    press("Enter")
    expect(caption).to_have_value(DRAFT)
    expect(page.locator("#name")).to_have_text("b.png")
    press(".")
    expect(caption).to_have_value(re.compile("^An animal"))
    for key in ("f", "Enter", "ArrowRight", "Shift+ArrowDown"):
        press(key)
    expect(caption).to_have_value(re.compile("^A ball"))
    expect(page.locator(".candidate")).to_have_count(6)
    assert _asked(studio, "focus")[-1] == [(120, 70, 90, 70)]
    press("2")
    expect(caption).to_have_value("An animal sleeps.")
    press("e")
    page.keyboard.type(" jk1")
    press("Enter")
    expect(page.locator("#name")).to_have_text("trip/c.jpg")
    expect(caption).to_be_focused()
    until(lambda: studio.api.photo(2)["approved"], page)
    assert studio.api.photo(2)["caption"] == "An animal sleeps. jk1"
    expect(page.locator("#lessons")).to_have_text("3 lessons")  # the pick, the edit and the box
    for key in ("Escape", "x"):
        press(key)
    until(lambda: studio.api.photo(3)["caption"] == "", page)
    press("Escape")
    expect(page.get_by_role("listbox")).to_be_focused()
    expect(page.get_by_role("option", name="c.jpg")).to_contain_text("Decorative")


def test_a_doubted_number_or_colour_is_marked_as_a_noun_is(page, studio):
    studio.api.edit(1, caption="Nine 😺 and a purple ball.")
    _open(page, studio)
    expect(page.locator("#mirror [data-hue=doubt]")).to_have_text(["Nine", "purple"])
    expect(page.get_by_role("button", name="purple doubtful colour")).to_be_visible()
    page.get_by_text("More options").click()
    page.get_by_label("Checks").select_option("careful")
    until(lambda: any(it.asked.get("effort") == "careful" for it in studio.model.calls), page)


def test_the_kind_and_the_recognised_text_are_shown_as_text(page, studio):
    studio.api.edit(1, caption="A chart.")
    _open(page, studio)
    page.get_by_text("Chart, with legible text").click()
    expect(page.locator("#printed li")).to_have_text(["Cats by year", "<b>2019</b>"])
    page.get_by_role("option", name="c.jpg").click()
    expect(page.locator("#printed")).to_be_hidden()


def test_a_word_lights_its_place_and_an_unsupported_one_is_marked(page, studio):
    studio.api.edit(1, caption="😺😺 A cat, a unicorn and a ball.")
    caption = _open(page, studio)
    expect(page.locator("#mirror mark")).to_have_text(["cat", "unicorn", "ball"])
    expect(page.locator("#mirror [data-hue=doubt]")).to_have_text("unicorn")
    expect(page.get_by_role("button", name="unicorn not found")).to_be_visible()

    word = page.locator("#mirror mark").last.bounding_box()
    page.mouse.move(word["x"] + 5, word["y"] + word["height"] / 2)
    expect(page.locator(".box.lit")).to_have_text("ball")
    assert abs(page.locator(".box.lit").bounding_box()["x"] - _on_photo(page, 0.6, 0)[0]) < 1
    expect(page.locator("#outlines polygon")).to_have_attribute("points", "0.6,0.5 0.9,0.5 0.6,0.9")

    page.mouse.click(*_on_photo(page, 0.7, 0.7))
    expect(page.locator("#suggested")).to_have_text("A ball sits beside a ball.")
    assert _asked(studio, "focus")[0] == [(240, 100, 120, 80)]
    assert studio.api.photo(1)["caption"].startswith("😺"), "a person's text is kept"
    page.get_by_role("button", name="Use this instead").click()
    expect(caption).to_have_value("A ball sits beside a ball.")
    page.get_by_role("radio", name="Ignore").check()
    page.mouse.click(*_on_photo(page, 0.95, 0.05))
    expect(page.locator(".box.ignore")).to_be_visible()
    expect(page.locator(".candidate")).to_have_count(6)
    assert _asked(studio, "ignore")[0] == [(280, 0, 120, 60)]


def test_the_grids_rows_show_as_they_come(page, studio):
    _open(page, studio)
    page.route("**/grid?*", lambda it: "15-19" in it.request.url or it.continue_())
    page.get_by_role("button", name="Whole grid").click()
    expect(page.locator(".cell")).to_have_count(10)
    expect(page.locator("#grid .skeleton")).to_have_count(10)


def test_the_grid_answers_the_dials_and_the_description_shows_its_regions(page, studio):
    caption = _open(page, studio)
    page.get_by_role("button", name="Whole grid").click()
    expect(page.locator(".cell")).to_have_count(20)
    studio.model.gate.clear()
    page.get_by_role("button", name="A pet sits beside a ball and.").click()
    expect(caption).to_have_value("A pet sits beside a ball and.")
    page.get_by_role("slider", name="Imageability").press("ArrowRight")
    expect(caption).to_have_value("A cat sits beside a ball and.")
    studio.model.gate.set()

    page.get_by_role("tab", name="Description").click()
    expect(page.locator(".box.region")).to_have_text(["1", "2"])
    page.get_by_role("button", name="a grey cat near ball (2)").hover()
    expect(page.locator(".box.lit")).to_have_text("a grey cat")
    page.get_by_role("button", name="Keep as long description").click()
    expect(page.locator("#long")).to_have_value("A grey cat watches a red ball on the floor.")
    until(lambda: studio.api.photo(1)["description"], page)


def test_undo_takes_back_a_spell_of_typing_then_a_pick_and_their_lessons(page, studio):
    caption = _open(page, studio)
    page.get_by_role("button", name="Reject candidate 2").click()
    page.locator("#name").hover()
    expect(page.locator(".candidate", has_text="sleeps")).to_have_count(0)
    page.locator(".candidate", has_text="yawns").get_by_role("button", name="Edit").click()
    page.keyboard.type(" Twice.")
    page.keyboard.press("Escape")
    expect(page.locator("#lessons")).to_have_text("3 lessons")
    for text, lessons in (("A cat yawns.", "2 lessons"), (DRAFT, "1 lesson")):
        page.get_by_role("button", name="Undo").click()
        expect(caption).to_have_value(text)
        expect(page.locator("#lessons")).to_have_text(lessons)
    expect(page.locator("#standing")).to_have_text("Draft")

    caption.fill("")
    expect(page.locator("#saving")).to_have_text("Empty text is not saved")
    page.keyboard.press("Escape")
    expect(caption).to_have_value(DRAFT)


def test_the_background_filters_search_and_replace(page, studio):
    studio.api.edit(2, caption="A dog.", approved=True)
    page.goto(studio.address)
    studio.model.gate.clear()
    page.get_by_role("button", name="Caption the rest").click()
    expect(page.get_by_role("progressbar", name="0 of 2")).to_be_visible()
    studio.model.gate.set()
    cards = page.get_by_role("listbox").get_by_role("option")
    expect(cards).to_contain_text([DRAFT, "A dog.", DRAFT])
    page.get_by_role("radio", name="Approved 1").check()
    expect(cards).to_have_text([re.compile("b.png")])
    page.get_by_role("searchbox").fill("trip")
    page.get_by_role("button", name="Show all photos").click()
    page.get_by_label("Order").select_option("review")
    expect(cards).to_contain_text(["a.jpg", "c.jpg", "b.png"])

    page.get_by_role("button", name="Replace").click()
    page.get_by_role("textbox", name="Find").fill("cat")
    page.get_by_label("Replace with").fill("lynx")
    page.keyboard.press("Enter")
    expect(page.locator(".card", has_text="A lynx")).to_have_count(2)
    page.get_by_role("dialog").get_by_role("button", name="Undo").click()
    expect(page.locator(".card", has_text="A cat")).to_have_count(2)


def test_dropped_photos_are_captioned_and_other_files_are_named(page, folder, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    with serving(inbox, is_inbox=True) as studio:
        page.goto(studio.address)
        expect(page.get_by_role("heading", name="Drop photos here")).to_be_visible()
        drop = """([name, bytes]) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
            dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }"""
        page.evaluate(drop, ["huge.jpg", 100_000_001])
        expect(page.locator(".toast")).to_contain_text("huge.jpg is over 100 MB")
        page.evaluate(drop, ["notes.jpg", [1, 2, 3]])
        expect(page.locator(".toast").last).to_contain_text("notes.jpg: not an image")
        page.evaluate(drop, ["b.png", list((folder / "b.png").read_bytes())])
        expect(page.get_by_role("textbox", name="Caption")).to_have_value(DRAFT)
        page.locator("#files").set_input_files(folder / "a.jpg")
        expect(page.locator("#name")).to_have_text("a.jpg")
        assert sorted(file.name for file in inbox.iterdir()) == ["a.jpg", "b.png"]


def test_captions_and_names_stay_text(page, folder):
    markup = "<img src=x onerror=alert(1)>&amp;"
    (folder / "a.jpg").rename(folder / f"{markup}.jpg")
    with serving(folder) as studio:
        studio.api.edit(1, caption=f"</textarea>{markup} cat")
        caption = _open(page, studio)
        expect(caption).to_have_value(f"</textarea>{markup} cat")
        expect(page.locator("#name")).to_have_text(f"{markup}.jpg")
        expect(page.locator(".card .text").first).to_have_text(f"</textarea>{markup} cat")
        page.get_by_text("More options").click()
        page.get_by_label("Prefix").fill("<img/src=x>")
        page.keyboard.press("Tab")
        expect(page.locator(".candidate").first).to_contain_text("<img/src=x>")
        expect(page.locator("img[src=x]")).to_have_count(0)


def test_of_100000_photos_only_those_in_sight_are_in_the_page(page, studio):
    studio.here.collection.db.rows(
        "WITH RECURSIVE n(i) AS (SELECT 4 UNION ALL SELECT i + 1 FROM n WHERE i < 100000)"
        " INSERT INTO photos (path, size, modified, searchable)"
        " SELECT CAST(printf('z%06d.jpg', i) AS BLOB), 1, 1, printf('z%06d.jpg', i) FROM n"
    )
    page.set_viewport_size({"width": 560, "height": 800})  # taller than any element may be
    page.goto(f"{studio.address}#text=true")
    expect(page.get_by_role("option", name="a.jpg")).to_be_in_viewport()
    page.get_by_role("listbox").press("End")
    last = page.get_by_role("option", name="z100000.jpg")
    expect(last).to_be_in_viewport(ratio=0.99)
    expect(last).to_have_attribute("aria-posinset", "100000")
    assert page.locator(".card").count() < 30
    page.get_by_role("searchbox").fill("z054321")
    expect(page.locator(".card")).to_have_text([re.compile("z054321")])

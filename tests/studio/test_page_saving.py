"""No typed text is lost, and none overwrites a newer one."""

from playwright.sync_api import expect

from tests.studio.serving import running, until


def _edit(page, studio, text="First."):
    studio.api.edit(1, caption=text)
    page.goto(f"{studio.address}#photo=1")
    caption = page.get_by_role("textbox", name="Caption")
    expect(caption).to_have_value(text)
    page.keyboard.press("e")
    return caption


def _stop_hearing_of_changes(page):
    """As a tab does that is asleep in the background."""
    page.route("**/status", lambda route: None)
    page.route("**/photos?id=*", lambda route: None)


def test_typing_outlives_a_killed_server_and_a_closed_tab(page, folder, tmp_path):
    with running(folder) as first:
        _edit(page, first)
        page.keyboard.type(" Saved.")
        expect(page.locator("#saving")).to_have_text("Saved")
    page.keyboard.type(" Offline.")
    expect(page.locator("#saving")).to_have_text("Not saved yet")
    expect(page.locator("#trouble")).to_contain_text("not answering")
    page.goto("about:blank")
    with running(folder, port=first.port) as second:
        assert second.api.photo(1)["caption"] == "First. Saved."
        page.goto(second.address)
        expect(page.get_by_role("option", name="a.jpg")).to_contain_text("First. Saved. Offline.")
        until(lambda: second.api.photo(1)["caption"] == "First. Saved. Offline.", page)


def test_a_stale_tab_must_choose_and_the_other_text_can_be_got_back(page, studio):
    caption = _edit(page, studio)
    _stop_hearing_of_changes(page)
    for theirs, choice, then in (
        ("Newer.", "Use that", "Newer."),
        ("Newest.", "Keep mine", "Newer. Mine."),
    ):
        studio.api.edit(1, caption=theirs)
        page.keyboard.type(" Mine.")
        expect(page.locator("#conflict")).to_contain_text(theirs)
        assert studio.api.photo(1)["caption"] == theirs
        page.get_by_role("button", name=choice).click()
        expect(caption).to_have_value(then)
        expect(page.locator("#saving")).to_have_text("Saved")
        assert studio.api.photo(1)["caption"] == then
    page.get_by_role("button", name="Undo").click()
    expect(caption).to_have_value("Newest.")


def test_a_stale_tab_cannot_approve_a_text_that_it_did_not_show(page, studio):
    _edit(page, studio)
    _stop_hearing_of_changes(page)
    studio.api.edit(1, caption="Unseen.")
    page.keyboard.press("Enter")
    expect(page.locator(".toast")).to_contain_text("a.jpg was changed elsewhere")
    assert not studio.api.photo(1)["approved"]


def test_a_save_whose_answer_was_lost_is_no_conflict(page, studio):
    caption = _edit(page, studio)
    page.route("**/photos/1/steps", lambda route: route.fetch() and route.abort(), times=1)
    page.keyboard.type("!")
    until(lambda: studio.api.photo(1)["caption"] == "First.!", page)
    page.keyboard.type(" More.")
    expect(page.locator("#saving")).to_have_text("Saved")
    assert studio.api.photo(1)["caption"] == "First.! More."
    studio.api.edit(1, caption="From another tab.")
    expect(caption).to_have_value("From another tab.")


def test_a_late_draft_does_not_replace_what_is_being_typed(page, studio):
    studio.model.gate.clear()
    page.goto(f"{studio.address}#photo=1")
    until(lambda: studio.model.calls, page)
    _stop_hearing_of_changes(page)
    result = {"caption": "Draft.", "words": 1, "imageability": 0.5, "level": 3, "met": True}
    studio.api.ok("PUT", "photos/1/draft", {"revision": 0, "result": result})
    page.keyboard.type("eMine.")
    studio.model.gate.set()
    expect(page.locator(".candidate")).to_have_count(6)
    expect(page.locator("#saving")).to_have_text("Saved")
    assert studio.api.photo(1)["caption"] == "Mine."

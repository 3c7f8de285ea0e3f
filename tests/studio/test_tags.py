"""A set's tags, through the API and in the page."""

import pytest
from playwright.sync_api import expect

from tests.studio.serving import until

CAPTIONS = ["sks, dog, Grass", "dog, hot dog", "sks, A cat sits on a red, white, and blue mat."]


@pytest.fixture
def tagged(api):
    for photo, caption in enumerate(CAPTIONS, 1):
        api.edit(photo, caption=caption)
    return lambda: [api.photo(photo)["caption"] for photo in (1, 2, 3)]


def _counts(api, **body):
    return {it["tag"]: it["photos"] for it in api.ok("POST", "tag-counts", body)}


def test_counting_and_filtering(api, tagged):
    assert list(_counts(api).items()) == [("dog", 2), ("sks", 2), ("Grass", 1), ("hot dog", 1)]
    assert _counts(api, photos=[3, 99]) == {"sks": 1}
    assert _counts(api, photos=[]) == {}
    assert api.listing(tag=["DOG", "grass"]) == [1]
    assert api.listing(tag="sks", without_tag="dog") == [3]


def test_a_change_is_for_the_chosen_photos_and_is_undone_as_one(api, tagged):
    asked = {"action": "rename", "tag": "dog", "name": "puppy", "photos": [2, 3]}
    done = api.ok("POST", "tag-changes", asked)
    assert tagged() == [CAPTIONS[0], "puppy, hot dog", CAPTIONS[2]] and done["photos"] == 1
    assert api.ok("DELETE", f"replacements/{done['id']}")["photos"] == 1
    assert tagged() == CAPTIONS


def test_no_caption_is_emptied_or_begun_by_a_tag(api):
    api.edit(1, caption="dog")
    api.edit(2, caption="")
    removed = api.ok("POST", "tag-changes", {"action": "remove", "tag": "dog"})
    assert removed["skipped"] == {"a.jpg": "no word would be left of its caption"}
    added = api.ok("POST", "tag-changes", {"action": "add", "tag": "sks", "first": True})
    assert added["skipped"] == {"b.png": "it is decorative", "trip/c.jpg": "it has no caption yet"}
    assert [api.photo(it)["caption"] for it in (1, 2, 3)] == ["sks, dog", "", None]


@pytest.mark.parametrize("asked", [{"tag": "a, b"}, {"tag": " "}, {"action": "rename"}])
def test_what_is_no_tag_is_refused(api, tagged, asked):
    answer = api.post("tag-changes", json={"action": "add", "tag": "dog"} | asked)
    assert answer.is_client_error and "a tag" in answer.json()["error"]
    assert tagged() == CAPTIONS


def test_the_model_tags_a_photo_or_all_that_have_no_caption(api):
    assert api.ok("POST", "tags", {"photo": 1, "top": 2})["caption"] == "cat, ball"
    api.edit(1, caption="Mine.")
    api.ok("PUT", "captioning?tags=true", {"prefix": "sks"})
    until(lambda: not api.ok("GET", "status")["captioning"]["running"])
    assert _counts(api) == dict.fromkeys(["sks", "cat", "ball", "indoors"], 2)


def test_filter_select_change_and_undo_in_the_page(page, studio, tagged, axe):
    def button(name):
        return page.get_by_role("button", name=name, exact=True)

    page.goto(studio.address)
    button("Tags").click()
    button("dog 2").click()
    expect(page.locator(".card")).to_have_count(2)
    page.get_by_role("option", name="b.png").locator(".select").click()
    expect(page.locator("#tag-scope")).to_have_text("In the 1 selected photo.")
    assert axe(page) == {}

    page.get_by_role("textbox", name="Tag", exact=True).fill("<b>hat")
    page.keyboard.press("Enter")
    expect(button("<b>hat 1")).to_be_visible()
    assert tagged() == [CAPTIONS[0], "dog, hot dog, <b>hat", CAPTIONS[2]]
    page.locator("#tagged").get_by_role("button", name="Undo").click()
    until(lambda: tagged() == CAPTIONS, page)

    button("With dog \u00d7").click()
    button("Select none").click()
    button("Rename or remove sks").click()
    page.keyboard.type("ohwx\n")
    button("Photos without ohwx").click()
    expect(page.locator(".card")).to_have_count(1)
    assert [it.split(",")[0] for it in tagged()] == ["ohwx", "dog", "ohwx"]


def test_the_page_counts_tokens_against_the_presets_limit(page, studio, tagged):
    page.goto(f"{studio.address}#photo=2")
    expect(page.locator("#token-count")).to_have_text("4 tokens")
    page.get_by_text("More options").click()
    page.get_by_role("button", name="LoRA").click()
    expect(page.locator("#token-count")).to_have_text("4 of 75 tokens")

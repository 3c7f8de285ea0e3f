"""Steps, lessons and sidecars through the API."""

import pytest

from tests.studio.bench import RANKED
from tests.studio.serving import draft_all, serving, until


def step(api, kind, photo=1, **body):
    body |= {"kind": kind, "revision": api.photo(photo)["revision"]}
    return api.ok("POST", f"photos/{photo}/steps", body)


def move(api, way):
    return api.ok("POST", f"photos/1/{way}", {"revision": api.photo(1)["revision"]})


def taught(api):
    return [(each["kind"], each["text"]) for each in api.ok("GET", "feedback")][::-1]


def history(api):
    return [each["caption"] for each in api.ok("GET", "photos/1/history")]


def turn(api, style, before=None, **more):
    body = {"steering": {"style": style}, "before": {"style": before or {}}, "asked": style} | more
    if step(api, "steer", **body)["needs_caption"]:
        step(api, "steer", **body, result=api.ok("POST", "caption", {"photo": 1, **style}))
    return api.photo(1)["caption"]


def test_every_step_is_undone_and_redone_whole_after_a_restart(folder):
    def state(api):
        photo = api.photo(1)
        steering = photo["steering"] or {"style": {}, "boxes": []}
        return photo | {"revision": None, "redo": None, "steering": steering}, taught(api)

    with serving(folder) as studio:
        draft_all(api := studio.api)
        offered = api.ok("POST", "caption", {"photo": 1, "candidates": 6})["candidates"]
        box = {"boxes": [{"kind": "focus", "box": [0, 0, 0.5, 0.5]}]}
        states = [state(api)]
        for kind, body in [
            ("reject", {"candidates": offered, "choice": 2}),
            ("steer", {"steering": box, "asked": {}, "result": offered[1]}),
            ("approve", {"approved": True}),
            ("pick", {"candidates": offered, "choice": 3}),
            ("type", {"spell": "1", "caption": "A cat rests."}),
            ("decorative", {"decorative": True}),
            ("decorative", {"decorative": False}),
            ("take", {"caption": "Another."}),
        ]:
            step(api, kind, **body)
            states.append(state(api))
    assert [[kind for kind, _ in lessons][1:] for _, lessons in states[2:]] == [
        *([], ["region"], ["pick"]),
        *[["pick", "edit"]] * 3,
        [],
    ]
    with serving(folder) as studio:
        for way, wanted in (
            ("undo", states[-2::-1]),
            ("redo", states[1:]),
            ("undo", states[-2:-1]),
        ):
            for each in wanted:
                move(studio.api, way)
                assert state(studio.api) == each
        step(studio.api, "approve", approved=False)
        assert studio.api.photo(1)["redo"] is None
        assert "Another." in history(studio.api)


def test_a_spell_that_comes_to_nothing_leaves_no_step_and_spares_the_one_before(api):
    step(api, "type", spell="1", caption="First.")
    for text in ("First.!", "First.", "Second."):
        step(api, "type", spell="2", caption=text)
    assert (history(api), taught(api)) == (["First."], [("edit", "Second.")])
    assert step(api, "type", spell="2", caption=" ")["photo"]["caption"] == "First."
    assert (history(api), taught(api)) == (["Second."], [])


def test_any_text_can_be_typed_though_a_lesson_is_drawn_from_it(api):
    step(api, "type", spell="1", caption="A cat.")
    for text in ("!!!", "😴", "猫", "the of", "a\nb", "x" * 10_000, "cat " * 2_500):
        assert step(api, "type", spell="2", caption=text)["photo"]["caption"] == text
        assert api.ok("GET", "taste")["lessons"] == 1


def test_redo_passes_over_the_draft_that_a_blank_photo_gets_unasked(api):
    step(api, "type", spell="1", caption="Mine.")
    move(api, "undo")
    draft_all(api)
    assert move(api, "redo")["caption"] == "Mine."
    assert move(api, "undo")["caption"] == RANKED


def test_a_dial_that_goes_back_finds_the_draft_that_was_written_for_it(api):
    draft_all(api)
    # The dial stood at 10 words, for another photo's sake.
    assert len(turn(api, {"words": "7"}, before={"words": "10"}).split()) == 7
    assert len(turn(api, {"words": "10"}).split()) == 10
    assert turn(api, {}) == RANKED


def test_one_drag_is_one_step(api):
    draft_all(api)
    for words in ("4", "7", "10"):
        turn(api, {"words": words}, spell="drag")
    undone = move(api, "undo")
    assert (undone["caption"], undone["steering"]["style"], undone["undo"]) == (RANKED, {}, None)


def test_a_candidate_can_be_kept_as_a_draft(api):
    candidate = api.ok("POST", "caption", {"photo": 1, "candidates": 2})["candidates"][1]
    kept = api.ok("PUT", "photos/1/draft", {"revision": 0, "result": candidate})
    assert (kept["caption"], kept["author"]) == (candidate["caption"], "model")


def test_a_wrong_step_is_refused_with_its_cause_and_stores_nothing(api):
    offered = api.ok("POST", "caption", {"photo": 1, "candidates": 1})["candidates"]
    before = api.edit(1, caption=offered[0]["caption"])
    blank = [offered[0] | {"caption": " "}]
    for route, body, cause in [
        ("steps", {"kind": "pick", "candidates": offered, "choice": 1}, "no candidate 1"),
        ("steps", {"kind": "pick", "candidates": blank, "choice": 0}, "some text"),
        ("steps", {"kind": "reject", "candidates": offered, "choice": 0}, "no other candidate"),
        ("steps", {"kind": "type", "spell": "1", "caption": "a\0"}, "not valid text"),
        ("steps", {"kind": "steer", "steering": {}, "asked": {"words": 1}}, "from 4 to 150"),
        ("redo", {}, "no change to redo"),
        ("clash", {"text": "Any.", "use": "file"}, "clashes with that text"),
    ]:
        answer = api.post(f"photos/1/{route}", json={"revision": 1, **body})
        assert (answer.status_code, cause in answer.json()["error"]) == (400, True), answer.text
    assert (api.photo(1), taught(api)) == (before, [])


@pytest.mark.parametrize("stored", ["caf\u00e9", "cafe\u0301"])
def test_search_and_replace_match_an_accent_however_it_is_written(api, stored):
    for typed in ("CAF\u00c9", "CAFE\u0301"):
        api.edit(1, caption=f"A {stored} and a cafe.")
        assert api.listing(search=typed) == [1]
        for find, replacement in (("cafe", "bar"), (typed, "pub")):
            body = {"find": find, "replacement": replacement, "match_case": False}
            api.ok("POST", "replacements", body)
        assert api.photo(1)["caption"] == "A pub and a bar."


def test_choosing_the_files_text_can_be_undone_and_a_deleted_file_clashes_no_more(api, folder):
    api.edit(1, caption="Inside.")
    (folder / "a.txt").write_text("Outside.")
    api.ok("POST", "photos/1/sync")
    chosen = api.ok("POST", "photos/1/clash", {"revision": 1, "text": "Outside.", "use": "file"})
    assert (chosen["caption"], api.ok("GET", "sidecars")["clashes"]) == ("Outside.", [])
    assert move(api, "undo")["caption"] == "Inside."
    (folder / "a.txt").write_text("Outside, again.")
    api.ok("POST", "photos/1/sync")
    assert api.ok("GET", "status")["sidecar_problems"] == 1
    (folder / "a.txt").unlink()
    api.ok("POST", "scan")
    until(lambda: not api.ok("GET", "status")["scanning"])
    assert api.ok("GET", "status")["sidecar_problems"] == 0


def test_live_sidecars_wait_for_a_batch_and_spare_drafts_and_links(studio, api, folder, tmp_path):
    (tmp_path / "private.txt").touch()
    (folder / "b.txt").symlink_to(tmp_path / "private.txt")
    draft_all(api)
    api.ok("PUT", "sidecars", {"live": True})
    with studio.here.collection.writing_files():
        for photo in (1, 2):
            api.edit(photo, caption="Mine.")
        assert "another batch" in until(lambda: api.ok("GET", "sidecars")["problems"])["."]
    until((folder / "a.txt").exists)
    api.ok("POST", "replacements", {"find": "Mine", "replacement": "Ours"})
    until(lambda: (folder / "a.txt").read_text() == "Ours.\n")
    assert api.ok("GET", "sidecars")["problems"] == {}
    assert ((tmp_path / "private.txt").read_text(), list(folder.glob("trip/*.txt"))) == ("", [])


def test_an_uploaded_sidecar_replaces_none(api, folder):
    for _ in range(2):
        assert api.ok("PUT", "photos/1/sidecars/txt", content=b"First.")["caption"] == "First."
    assert "a.txt is there already" in api.put("photos/1/sidecars/txt", content=b"Second.").text
    assert (folder / "a.txt").read_text() == "First."

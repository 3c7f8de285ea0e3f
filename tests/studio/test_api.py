import base64
import csv
import io
import json
import shlex
from pathlib import Path

import pytest
from PIL import Image

from tellwise.datasets import read_captions
from tellwise.errors import ModelError
from tests.studio.serving import until


def _draft(api, photo, **asked):
    result = api.ok("POST", "caption", {"photo": photo, **asked})
    body = {"revision": api.photo(photo)["revision"], "result": result}
    return api.request("PUT", f"photos/{photo}/draft", json=body)


def _pick(api, photo, choice, kind="pick"):
    offered = api.ok("POST", "caption", {"photo": photo, "candidates": 8})["candidates"]
    body = {"kind": kind, "photo": photo, "candidates": offered, "choice": choice}
    return offered[choice]["caption"], api.ok("POST", "feedback", body)


def test_the_schema_covers_every_ability(studio, api):
    paths = api.ok("GET", f"{studio.address}openapi.json")["paths"]
    for name in ("caption", "grid", "describe", "explain", "score", "feedback"):
        operation = paths[f"/api/v1/{name}"]["post"]
        assert "$ref" in operation["responses"]["200"]["content"]["application/json"]["schema"]
    assert all(path.startswith("/api/v1/") for path in paths)


def test_the_model_answers_for_a_photo_or_an_image_and_reads_each_once(studio, api, folder):
    image = base64.b64encode((folder / "b.png").read_bytes()).decode()
    for about in ({"photo": 1}, {"image": image}):
        caption = api.ok("POST", "caption", {**about, "words": "10-14", "imageability": "high"})
        assert (caption["words"], caption["level"]) == (10, 5)
        assert len(api.ok("POST", "grid", about)["cells"]) == 20
        assert api.ok("POST", "describe", about)["regions"][1]["phrase"] == "a red ball"
        (grounding,) = api.ok("POST", "explain", {**about, "caption": "A unicorn."})["groundings"]
        assert not grounding["supported"]
    assert studio.model.looks == 2
    assert api.photo(1)["caption"] is None


def test_a_changed_file_is_read_again(studio, api, folder):
    api.ok("POST", "caption", {"photo": 1})
    Image.new("RGB", (90, 70)).save(folder / "a.jpg")
    api.ok("POST", "caption", {"photo": 1})
    assert studio.model.calls[-1].size == (90, 70)


def test_score_ranks_a_vivid_text_above_a_vague_one(api):
    texts = ("A thing is somewhere.", "A grey elephant crosses a muddy river.")
    vague, vivid = (api.ok("POST", "score", {"text": text}) for text in texts)
    assert vague["level"] < vivid["level"]


def test_a_wrong_call_is_refused_with_its_cause(api, folder):
    (folder / "b.png").write_bytes(b"not a picture")
    for route, body, status, cause in [
        ("caption", {}, 400, "give either photo"),
        ("caption", {"photo": 1, "word": 3}, 400, "word"),
        ("caption", {"photo": 1, "words": "9-7"}, 400, "backwards"),
        ("caption", {"photo": 1, "imageability": 9}, 400, "1 to 5"),
        ("caption", {"photo": 1, "candidates": 0}, 400, "from 1 to 50"),
        ("caption", {"photo": 1, "focus": [[0, 0, 0, 5]]}, 400, "no area"),
        ("caption", {"photo": 1, "prefix": "\ud800"}, 400, "prefix"),
        ("caption", {"photo": 10**30}, 404, "no photo"),
        ("caption", {"photo": 2}, 422, "b.png: not an image"),
        ("caption", {"image": "?"}, 400, "base64"),
        ("score", {"text": "a" * 10_001}, 400, "text"),
        ("feedback", {"kind": "like"}, 400, "like"),
        ("feedback", {"kind": "edit", "before": "A cat.", "after": " "}, 400, "after"),
        ("replacements", {"find": "", "replacement": "x"}, 400, "nothing to find"),
        ("export", {"formats": ["pdf"]}, 400, "unknown format"),
        ("training-set", None, 400, "no caption is approved"),
        ("photos/1/undo", {"revision": 0}, 400, "no change to undo"),
        ("nowhere", {}, 404, "Not Found"),
    ]:
        headers = {"Content-Type": "application/json"}
        answer = api.post(route, content=json.dumps(body), headers=headers)
        assert answer.status_code == status, (route, body, answer.text)
        assert cause in answer.json()["error"]


def test_json_is_read_however_it_was_saved_or_sent(api):
    text = '{\r\n"text": "A café."}\r\n'
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        headers = {"Content-Type": "application/json"}
        assert api.ok("POST", "score", content=text.encode(encoding), headers=headers)["words"] == 2
    as_curl_sends_it = {"Content-Type": "application/x-www-form-urlencoded"}
    for headers in (as_curl_sends_it, {}):
        assert "application/json" in api.post("score", content=text, headers=headers).text


def test_a_stale_edit_changes_nothing_and_shows_the_newer_text(api):
    api.edit(1, caption="Newer.")
    for method, path, body in [
        ("PATCH", "photos/1", {"caption": "Older."}),
        ("PATCH", "photos/1", {"approved": True}),
        ("POST", "photos/1/undo", {}),
    ]:
        answer = api.request(method, path, json={"revision": 0, **body})
        assert (answer.status_code, answer.json()["current"]) == (409, api.photo(1))
    assert (api.photo(1)["caption"], api.photo(1)["approved"]) == ("Newer.", False)


def test_an_edit_meant_for_another_collection_is_refused(api):
    body, key = {"revision": 0, "caption": "Mine."}, api.ok("GET", "status")["collection"]
    refused = api.patch("photos/1", json=body, headers={"Tellwise-Collection": "another"})
    assert refused.json()["code"] == "other_collection"
    assert api.ok("PATCH", "photos/1", body, headers={"Tellwise-Collection": key})["revision"] == 1


@pytest.mark.parametrize("change", [{"caption": "Mine."}, {"approved": True}])
def test_a_draft_never_replaces_a_persons_text(api, change):
    assert _draft(api, 1).json()["author"] == "model"
    before = api.edit(1, **change)
    assert _draft(api, 1, words=20).status_code == 400
    assert api.photo(1) == before


def test_filters_search_and_the_order_of_review(api):
    _draft(api, 1)
    api.edit(1, approved=True)
    api.edit(2, caption="A Café at night.")
    text = _draft(api, 3, prefix="A unicorn:").json()["caption"]
    assert api.listing(view="doubtful") == []
    api.ok("POST", "explain", {"photo": 3, "caption": text})
    views = {view: api.listing(view=view) for view in ("approved", "edited", "doubtful")}
    assert views == {"approved": [1], "edited": [2], "doubtful": [3]}
    assert api.listing(search="NIGHT café") == [2]
    assert api.listing(search="trip/") == [3]
    assert api.listing(order="review") == [3, 2, 1]


def test_among_drafts_the_most_instructive_comes_first(studio, api):
    _draft(api, 1)
    _draft(api, 2, candidates=8)
    studio.here.collection.db.rows("UPDATE photos SET doubt = 0")
    assert api.listing(order="review") == [2, 1, 3]


def test_a_pick_reorders_at_once_and_can_be_forgotten(api):
    before = api.ok("GET", "taste")
    picked, lesson = _pick(api, 1, 2)
    assert lesson["candidates"][0]["caption"] == picked == "A cat naps on a rug."
    assert "rug" in lesson["taste"]["liked"]
    assert api.ok("POST", "caption", {"photo": 2, "candidates": 3})["caption"] == picked
    assert api.ok("DELETE", f"feedback/{lesson['id']}") == before
    assert api.ok("POST", "caption", {"photo": 2, "candidates": 3})["caption"] != picked


def test_a_rejection_lowers_its_candidate(api):
    rejected, lesson = _pick(api, 1, 0, "reject")
    assert lesson["candidates"][0]["caption"] != rejected


def test_batch_then_ranks_by_the_picks(studio, api, cli, folder, monkeypatch):
    monkeypatch.setattr("tellwise.captioner.Captioner", lambda *_, **__: studio.model)
    picked, _ = _pick(api, 1, 2)
    assert cli("batch", folder, "--write", "txt").status == 0
    assert (folder / "b.txt").read_text().strip() == picked


def test_the_background_captions_the_rest_and_passes_over_a_broken_file(studio, api, folder):
    api.edit(1, caption="Mine.")
    (folder / "b.png").write_bytes(b"not a picture")
    api.ok("PUT", "captioning", {"words": 9})
    until(lambda: not api.ok("GET", "status")["captioning"]["running"])
    progress = api.ok("GET", "status")["captioning"]
    assert (progress["done"], progress["total"], progress["error"]) == (2, 2, None)
    assert api.photo(1)["caption"] == "Mine."
    assert "not an image" in api.photo(2)["error"]
    studio.model.calls.clear()
    stored = api.ok("POST", "caption", {"photo": 3, "words": 9, "candidates": 6})
    assert (stored["caption"], studio.model.calls) == (api.photo(3)["caption"], [])
    api.ok("POST", "caption", {"photo": 3, "words": 12, "candidates": 6})
    assert studio.model.calls


def test_a_model_that_fails_is_named_and_can_be_tried_again(studio, api):
    studio.model.failure = ModelError("no connection")
    answer = api.post("caption", json={"photo": 1})
    assert (answer.status_code, answer.json()["error"]) == (503, "no connection")
    api.ok("PUT", "captioning", {})
    assert until(lambda: api.ok("GET", "status")["captioning"]["error"]) == "no connection"
    studio.model.failure = None
    assert api.post("caption", json={"photo": 1}).is_success


def test_a_scan_finds_new_photos_and_peoples_sidecars(api, folder):
    Image.new("RGB", (20, 20)).save(folder / "new.png")
    (folder / "new.txt").write_text("Written by hand.")
    api.ok("POST", "scan")
    until(lambda: not api.ok("GET", "status")["scanning"])
    assert [api.photo(each)["caption"] for each in api.listing(view="imported")] == [
        "Written by hand."
    ]
    assert api.listing(view="edited") == []


def test_pictures_are_upright_and_thumbnails_are_made_once(api, folder, monkeypatch):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (1200, 600)).save(folder / "a.jpg", exif=exif)
    assert api.ok("GET", "photos/1/size") == [600, 1200]
    first = api.get("photos/1/thumbnail").content
    assert Image.open(io.BytesIO(first)).size == (240, 480)
    monkeypatch.setattr("tellwise.studio.pictures.decode_apart", None)
    assert api.get("photos/1/thumbnail").content == first


def test_an_upload_replaces_nothing_and_is_not_kept_twice(api, folder):
    old, new = (folder / "a.jpg").read_bytes(), (folder / "trip/c.jpg").read_bytes()
    added = [api.ok("POST", "photos?name=a.jpg", content=new) for _ in range(2)]
    assert added[0] == added[1]
    assert ((folder / "a.jpg").read_bytes(), (folder / "a (2).jpg").read_bytes()) == (old, new)
    for name, content in (("notes.jpg", b"text"), ("empty.png", b""), ("a.html", new)):
        answer = api.post("photos", params={"name": name}, content=content)
        assert (answer.status_code, answer.json()["error"].partition(":")[0]) == (422, name)
        assert not (folder / name).exists()


def test_a_picture_that_crashes_the_decoder_fails_alone(api, faulty_decoder):
    upload = api.post("photos", params={"name": "x.png"}, content=b"crash")
    sent = api.post("caption", json={"image": "Y3Jhc2g="})
    assert [(each.status_code, each.json()["error"]) for each in (upload, sent)] == [
        (422, "x.png: the decoder crashed on it"),
        (422, "image: the decoder crashed on it"),
    ]
    assert api.post("caption", json={"photo": 1}).status_code == 200


def test_replacing_everywhere_can_be_undone(api):
    for photo, text in enumerate(("A cat.", "A cat and a cat.", "A dog."), 1):
        api.edit(photo, caption=text)
    done = api.ok("POST", "replacements", {"find": "cat", "replacement": r"\1"})
    assert (done["photos"], api.photo(2)["caption"]) == (2, r"A \1 and a \1.")
    api.edit(1, caption="Changed since.")
    assert api.ok("DELETE", f"replacements/{done['id']}")["photos"] == 1
    assert [api.photo(n)["caption"] for n in (1, 2)] == ["Changed since.", "A cat and a cat."]


def test_a_download_writes_nothing_into_the_folder(api, folder):
    api.edit(1, caption="=A café.")
    before = set(folder.rglob("*"))
    rows = csv.DictReader(io.StringIO(api.get("export/csv").content.decode("utf-8-sig")))
    assert [row["text"] for row in rows] == ["'=A café."]
    assert api.ok("GET", "export/jsonl")["text"] == api.ok("GET", "export/coco")[0]["caption"]
    assert api.get("export/html").headers["content-disposition"].startswith("attachment")
    assert set(folder.rglob("*")) == before


def test_training_reads_the_approved_captions_alone(api, folder):
    api.edit(3, caption="A plum wall.", approved=True)
    api.edit(2, caption="", approved=True)
    api.edit(1, caption="Not approved.")
    command = shlex.split(api.ok("POST", "training-set")["command"])
    assert command[:3] == ["tellwise", "train", "adapter"]
    sources = (Path(command[command.index(name) + 1]) for name in ("--captions", "--images"))
    (photo,) = read_captions(*sources)
    assert (photo.path, photo.captions[0].text) == (folder / "trip/c.jpg", "A plum wall.")

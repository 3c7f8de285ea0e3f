"""An image may come as base64, as a data: URL or as a form's file."""

import base64
from urllib.parse import quote

import pytest


def test_every_way_of_sending_an_image_gives_the_same_answer(studio, api, folder):
    content = (folder / "b.png").read_bytes()
    text, style = base64.b64encode(content).decode(), {"words": "10-14", "max_chars": 99}
    expected = api.ok("POST", "caption", {"image": text, **style})
    for url in (f"data:image/png;base64,{text}", f"data:image/png,{quote(content)}"):
        assert api.ok("POST", "caption", {"image": url, **style}) == expected
    assert api.ok("POST", "caption", files={"image": content}, data=style) == expected
    assert studio.model.looks == 1


def test_a_forms_fields_get_their_types_and_a_text_stays_one(studio, api, folder):
    data = {"neutral": "true", "prefix": "123", "avoid": ["a", "b"], "focus": "[[0, 0, 9, 9]]"}
    api.ok("POST", "caption", files={"image": (folder / "b.png").read_bytes()}, data=data)
    expected = {"neutral": True, "prefix": "123", "avoid": ["a", "b"], "focus": [(0, 0, 9, 9)]}
    assert {name: studio.model.calls[-1].asked[name] for name in expected} == expected


def test_a_form_adds_a_photo_under_its_own_name(api, folder):
    content = (folder / "b.png").read_bytes() + b"\0"
    assert api.ok("POST", "photos", files={"file": ("new.png", content)})["path"] == "new.png"


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ({"json": {"image": "data:image/png;base64,?"}}, "in base64, or a data: URL"),
        ({"json": {"image": "file:///a.png"}}, "in base64, or a data: URL"),
        ({"files": {"file": b"x"}}, "must be named image"),
        ({"files": [("image", b"x"), ("image", b"y")]}, "Too many files"),
        ({"files": {"image": b"x"}, "data": {"max_chars": "many"}}, "max_chars"),
        ({"files": {"image": b"x"}, "data": {"prefix": ["a", "b"]}}, "prefix"),
        ({"content": b"x", "headers": {"Content-Type": "multipart/form-data"}}, "boundary"),
        ({"content": b"x", "headers": {"Content-Type": "multipart/form-data; boundary=a"}}, ""),
    ],
)
def test_a_wrong_upload_is_refused_with_its_cause(api, sent, cause):
    answer = api.post("caption", **sent)
    assert answer.status_code == 400 and cause in answer.json()["error"]

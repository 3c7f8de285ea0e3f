"""Every request here goes to the test's own studio; foreign names appear only in headers."""

import http.client
import os
import sys
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from PIL import Image

from tellwise.errors import RequestError
from tellwise.studio.guard import MOST_BYTES, token_for
from tests.studio.serving import serving, until

TOKEN = "sixteen-letters-long"


def _connection(studio):
    """Unlike a client, it sends a path and a length as they are written."""
    return closing(http.client.HTTPConnection(urlsplit(studio.address).netloc, timeout=30))


def _rescan(api):
    api.ok("POST", "scan")
    until(lambda: not api.ok("GET", "status")["scanning"])


def test_other_hosts_and_other_sites_pages_are_refused(studio, api):
    body = {"revision": 0, "caption": "Planted."}
    for headers in (
        {"Host": "elsewhere.invalid"},
        {"Host": "localhost.elsewhere.invalid"},
        {"Host": "elsewhere.invalid@localhost"},
        {"Origin": "http://elsewhere.invalid"},
        {"Origin": "http://127.0.0.1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert api.patch("photos/1", json=body, headers=headers).status_code == 403, headers
        assert api.get("photos/1/preview", headers=headers).status_code == 403, headers
    assert api.photo(1)["caption"] is None
    for headers in ({"Origin": studio.address.rstrip("/")}, {"Host": "localhost"}):
        assert api.get("status", headers=headers).is_success


def test_every_address_but_loopback_gets_a_token():
    assert token_for("127.0.0.1", None) is token_for("::1", "") is None
    assert len({token_for(address, None) for address in ("0.0.0.0", "::", "192.0.2.1")}) == 3
    assert token_for("127.0.0.1", TOKEN) == TOKEN
    with pytest.raises(RequestError, match="16 or more"):
        token_for("0.0.0.0", "short")


def test_with_a_token_nothing_is_served_without_it(folder):
    with serving(folder, TOKEN) as studio:
        api, top = studio.api, studio.address
        for path in ("", "?token=wrong", "openapi.json", "static/js/main.js", "api/v1/photos/1"):
            assert api.get(top + path).status_code == 401
        assert api.get("status", headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert api.get("status", headers={"Authorization": f"Bearer {TOKEN}"}).is_success
        welcome = api.get(f"{top}?token={TOKEN}", follow_redirects=True)
        assert (welcome.status_code, welcome.url) == (200, top)
        assert api.get("status").is_success
        assert api.get("status", headers={"Origin": "http://elsewhere.invalid"}).status_code == 403


def test_no_path_leads_to_another_file(studio):
    for path in ("/static/../app.py", "/static/%2e%2e/app.py", "/a.jpg", "/api/v1/photos/../a.jpg"):
        with _connection(studio) as connection:
            connection.request("GET", path)
            assert connection.getresponse().status == 404


def test_a_link_that_leads_out_is_not_followed(studio, api, folder, tmp_path):
    Image.new("RGB", (33, 33)).save(tmp_path / "private.png")
    (tmp_path / "private.txt").write_text("Private words.")
    (folder / "out.png").symlink_to(tmp_path / "private.png")
    (folder / "a.txt").symlink_to(tmp_path / "private.txt")
    _rescan(api)
    (folder / "b.png").unlink()
    (folder / "b.png").symlink_to(tmp_path / "private.png")
    for photo in (2, *api.listing(search="out.png")):
        for part in ("thumbnail", "preview", "size"):
            assert api.get(f"photos/{photo}/{part}").status_code == 403
        for route in ("caption", "grid", "explain", "describe"):
            assert api.post(route, json={"photo": photo}).status_code == 403
    api.edit(2, caption="Typed.")
    assert "<img" not in api.get("export/html").text
    api.ok("PUT", "captioning", {})
    until(lambda: not api.ok("GET", "status")["captioning"]["running"])
    assert {call.size for call in studio.model.calls} == {(400, 200), (200, 200)}
    assert api.listing(search="private") == []


def test_an_upload_lands_in_the_folder_whatever_its_name(api, folder):
    content = (folder / "b.png").read_bytes()
    for name, kept in {
        "../up.png": "up.png",
        r"C:\Users\me\Café ü.PNG": "Café ü.PNG",
        ".hidden.png": "hidden.png",
        "two\nlines.png": "two_lines.png",
        "é" * 300 + ".png": "é" * 100 + ".png",
    }.items():
        assert api.ok("POST", "photos", params={"name": name}, content=content)["path"] == kept
        assert (folder / kept).read_bytes() == content


def test_over_100_mb_is_refused_before_it_is_sent(studio):
    with _connection(studio) as connection:
        headers = {"Content-Length": str(MOST_BYTES + 1)}
        connection.request("POST", "/api/v1/photos?name=large.jpg", headers=headers)
        answer = connection.getresponse()
        assert (answer.status, b"100 MB" in answer.read()) == (413, True)


@pytest.mark.parametrize("route", ["photos?name=large.jpg", "score"])
def test_a_body_that_does_not_state_its_length_has_the_same_limit(api, route, monkeypatch):
    monkeypatch.setattr("tellwise.studio.guard.MOST_BYTES", 1000)
    assert api.post(route, content=iter([b" " * 600] * 2)).status_code == 413


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_valid_text_is_still_shown(api, folder):
    (folder / "a.jpg").rename(folder / os.fsdecode(b"caf\xe9.jpg"))
    _rescan(api)
    (photo,) = api.listing(search="caf")
    assert api.edit(photo, caption="A wall.")["path"] == "caf?.jpg"
    assert api.get(f"photos/{photo}/thumbnail").is_success

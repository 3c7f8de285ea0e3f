"""Many clients, one model."""

import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from tellwise.studio.server import listen
from tellwise.studio.worker import MOST_WAITING
from tests.studio.serving import Client, running, serving, until


def test_twenty_clients_get_no_500_and_lose_no_edit(studio, api):
    for photo in (1, 2):
        api.edit(photo, caption="Start")
    api.ok("PUT", "captioning", {})

    def work(number):
        statuses, photo = set(), number % 2 + 1
        with Client(studio.address) as own:
            own.event_hooks["response"].append(lambda answer: statuses.add(answer.status_code))
            for turn in range(3):
                seen = own.photo(photo)
                own.post("caption", json={"photo": photo, "candidates": 4})
                own.get(f"photos/{photo}/thumbnail")
                own.get("listing?order=review")
                own.post("feedback", json={"kind": "edit", "before": "A cat.", "after": "A dog."})
                while seen:
                    text = f"{seen['caption']} {number}.{turn}"
                    edit = {"revision": seen["revision"], "caption": text}
                    seen = own.patch(f"photos/{photo}", json=edit).json().get("current")
        return statuses

    with ThreadPoolExecutor(20) as clients:
        assert set().union(*clients.map(work, range(20))) == {200, 409}
    words = [word for photo in (1, 2) for word in api.photo(photo)["caption"].split()[1:]]
    assert sorted(words) == sorted(f"{number}.{turn}" for number in range(20) for turn in range(3))
    assert api.ok("GET", "taste")["lessons"] == 60


def test_a_full_queue_refuses_at_once_while_edits_go_on(studio, api):
    studio.model.gate.clear()
    with ThreadPoolExecutor(MOST_WAITING) as clients:
        calls = [clients.submit(api.post, "grid", json={"photo": 1}) for _ in range(MOST_WAITING)]
        try:
            until(lambda: studio.here.queue.worker.waiting == MOST_WAITING)
            refused = api.post("caption", json={"photo": 1})
            assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
            assert "try again" in refused.json()["error"]
            assert api.edit(1, caption="Typed.")["caption"] == "Typed."
        finally:
            studio.model.gate.set()
    assert all(call.result().is_success for call in calls)


def test_the_open_photo_interrupts_the_background_which_then_goes_on(studio, api):
    model = studio.model
    model.gate.clear()
    api.ok("PUT", "captioning", {})
    until(lambda: model.calls)
    with ThreadPoolExecutor() as clients:
        try:
            clients.submit(api.post, "grid", json={"photo": 2})
            until(lambda: len(model.calls) == 2)
            clients.submit(api.post, "caption", json={"photo": 3})
            until(lambda: len(model.calls) == 3)
        finally:
            model.gate.set()
    until(lambda: not api.ok("GET", "status")["captioning"]["running"])
    assert [call.size[0] for call in model.calls[:5]] == [400, 300, 200, 300, 400]
    assert api.listing(view="uncaptioned") == []


def test_a_call_whose_client_has_left_is_dropped(studio, api):
    studio.model.gate.clear()
    with pytest.raises(httpx2.ReadTimeout):
        api.post("grid", json={"photo": 1}, timeout=0.3)
    until(lambda: studio.here.queue.worker.waiting == 0)


def test_stopping_the_background_leaves_the_rest_alone(studio, api):
    studio.model.gate.clear()
    api.ok("PUT", "captioning", {})
    until(lambda: studio.model.calls)
    assert not api.ok("DELETE", "captioning")["captioning"]["running"]
    studio.model.gate.set()
    studio.here.background.close()
    assert api.listing(view="uncaptioned") == [1, 2, 3]


def test_closing_answers_those_who_wait(folder):
    with ThreadPoolExecutor() as clients, serving(folder) as studio:
        studio.model.gate.clear()
        other = Client(studio.address)
        waiting = clients.submit(other.post, "caption", json={"photo": 1})
        until(lambda: studio.model.calls)
    assert waiting.result().json()["error"] == "the studio is closing"
    other.close()


def test_a_taken_port_is_named_unless_any_will_do(cli, folder, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = cli("studio", folder, "--no-browser", "--port", port)
        assert (refused.status, f"port {port}" in refused.err) == (2, True)
        monkeypatch.setattr("tellwise.studio.server.USUAL_PORT", port)
        with listen("127.0.0.1", None) as other:
            assert other.getsockname()[1] != port


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_without_a_folder_it_opens_an_empty_inbox_and_ends_quietly():
    with running() as studio:
        status = studio.api.ok("GET", "status")
        assert (status["inbox"], status["counts"]["all"]) == (True, 0)
        studio.process.send_signal(signal.SIGINT)
        assert (studio.process.wait(30), studio.process.stderr.read()) == (0, "")

"""A studio on a free port of loopback, in this process or in one of its own."""

import re
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from types import SimpleNamespace

import httpx2

from tellwise.collection.store.collection import Collection
from tellwise.studio.server import address_of, listen, server_of
from tellwise.studio.workspace import Workspace
from tests.studio import fake


class Client(httpx2.Client):
    def __init__(self, address):
        super().__init__(base_url=f"{address}api/v1/", timeout=60, trust_env=False, verify=False)

    def ok(self, method, path, body=None, **more):
        answer = self.request(method, path, json=body, **more)
        assert answer.is_success, answer.text
        return answer.json()

    def photo(self, number):
        return self.ok("GET", f"photos/{number}")

    def edit(self, number, **change):
        revision = self.photo(number)["revision"]
        return self.ok("PATCH", f"photos/{number}", {"revision": revision, **change})

    def listing(self, **query):
        return self.ok("GET", "listing", params=query)["ids"]


def until(condition, page=None):
    """Give the page, if there is one: its requests go on only during calls to it."""
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        page.wait_for_timeout(20) if page else time.sleep(0.02)
    return result


@contextmanager
def serving(folder, token=None, **options):
    model = fake.FakeCaptioner()
    with listen("127.0.0.1", 0) as listener, Collection(folder) as collection:
        address = address_of(listener, None)
        with closing(Workspace(collection, model, **options)) as here, Client(address) as api:
            server = server_of(here, token)
            thread = threading.Thread(target=server.run, args=[[listener]])
            thread.start()
            assert here.folder.scanned.wait(30)
            try:
                yield SimpleNamespace(address=address, api=api, model=model, here=here)
            finally:
                server.should_exit = True
                thread.join()


@contextmanager
def running(*arguments, port=0):
    """The command itself, which is killed at the end."""
    command = [sys.executable, "-P", fake.__file__, "studio", "--no-browser", "--port", port]
    with subprocess.Popen(
        [*map(str, command), *map(str, arguments)], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            said = process.stderr.readline() + process.stderr.readline()
            found = re.search(r"http://127\.0\.0\.1:(\d+)/", said)
            assert found, said
            with Client(found[0]) as api:
                until(lambda: not api.ok("GET", "status")["scanning"])
                yield SimpleNamespace(address=found[0], port=found[1], api=api, process=process)
        finally:
            process.kill()


def draft_all(api, *, in_the_background=False):
    """Give every blank photo a ranked draft, which is not what the model says unranked."""
    offered = api.ok("POST", "caption", {"photo": 1, "candidates": 8})["candidates"]
    api.ok("POST", "feedback", {"kind": "pick", "candidates": offered, "choice": 2})
    if in_the_background:
        api.ok("PUT", "captioning", {})
        until(lambda: not api.ok("GET", "status")["captioning"]["running"])
    for photo in [] if in_the_background else api.listing(view="uncaptioned"):
        result = api.ok("POST", "caption", {"photo": photo, "candidates": 8})
        body = {"revision": api.photo(photo)["revision"], "result": result}
        api.ok("PUT", f"photos/{photo}/draft", body)
    api.ok("DELETE", "feedback")

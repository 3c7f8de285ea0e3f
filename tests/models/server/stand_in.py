"""An OpenAI-compatible server on loopback, which behaves as a test tells it to."""

import base64
import io
import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

CAPTION = "A brown dog is sitting on a wooden table."


@dataclass
class Asked:
    """One request for a chat completion."""

    body: dict
    key: str | None

    @property
    def turns(self):
        first, *others = (each["content"] for each in self.body["messages"])
        return [first[1]["text"], *others]

    @property
    def picture(self):
        url = self.body["messages"][0]["content"][0]["image_url"]["url"]
        return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))

    @property
    def is_question(self):
        return "Answer briefly" in self.turns[0] or "Answer yes or no" in self.turns[0]


@dataclass
class Raw:
    """An answer that is not a plain completion. With no status, the connection is dropped."""

    status: int | None
    body: object = ""
    headers: dict = field(default_factory=dict)


def completion(text, *, finish="stop", logprobs=None, **message):
    choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": finish}
    if logprobs:
        top = [{"token": token, "logprob": logprob} for token, logprob in logprobs.items()]
        choice["logprobs"] = {"content": [{**top[0], "top_logprobs": top}]}
    return Raw(200, {"choices": [choice]})


def failure(status, message, **headers):
    return Raw(status, {"error": {"message": message}}, headers)


def agreeable(asked):
    if not asked.is_question:
        return CAPTION
    return "Brown." if "What color" in asked.turns[0] else "Yes."


class StandIn(ThreadingHTTPServer):
    """`behave` answers each request with a text or a `Raw`, and `asked` lists them."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.behave, self.asked = agreeable, []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.model = f"{self.url}#seer"

    def says(self, *answers):
        """These captions or faults in turn, the last for ever. It agrees with every question."""
        left = list(answers)
        self.behave = lambda asked: (
            agreeable(asked) if asked.is_question else left.pop(0) if left[1:] else left[0]
        )


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        is_list = self.path == "/v1/models"
        self._send(Raw(200, {"data": [{"id": "seer"}]}) if is_list else Raw(404, "Not Found"))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/v1/chat/completions":
            return self._send(Raw(404, "Not Found"))
        self.server.asked.append(asked := Asked(body, self.headers["Authorization"]))
        answer = self.server.behave(asked)
        return self._send(answer if isinstance(answer, Raw) else completion(answer))

    def _send(self, raw):
        if raw.status is None:
            return
        content = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
        with suppress(ConnectionError):  # The client may have given up.
            self.send_response(raw.status)
            for name, value in {"Content-Length": len(content), **raw.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def running():
    with StandIn() as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()

"""Talks to the server: tries again where that may help, and otherwise names the cause."""

import os
import re
import threading
import time
from concurrent.futures import Future, wait
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx2

from tellwise.errors import ModelError, NoAnswerError, RequestError
from tellwise.models.interruption import checkpoint

_PAUSES = (0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
"""In seconds, before each further try."""
_LONGEST_PAUSE = 60.0
_TRIES_WHEN_DOWN, _TRIES_WHEN_SLOW, _TRIES_WHEN_FAILING = 3, 2, 4
_SECONDS_TO_CONNECT, _SECONDS_TO_ANSWER = 10.0, 300
_REQUESTS_AT_ONCE = 4
_BUSY = (408, 429, 503)
_TEXT_ONLY = re.compile(
    r"(not|n't) (a )?(support|multi-?modal).{0,40}(image|vision|multi-?modal|model)"
    r"|(image|vision|multi-?modal).{0,60}(not |un|only )(supported|enabled)"
    r"|missing data required for image|mmproj|text-only",
    re.IGNORECASE,
)


class Reply(NamedTuple):
    text: str
    is_cut: bool
    """By the limit on its tokens."""
    has_reasoning: bool
    """In a field of its own."""
    tokens: list[tuple[str, dict[str, float]]]
    """Each one, with the log-probabilities of the likeliest in its place; none if not given."""


class Client:
    """Threads may share it."""

    def __init__(self, base: str, model: str, *, is_local: bool) -> None:
        self.base, self.model = base, model
        try:
            httpx2.URL(base).raw_host.decode().encode("idna")  # as the socket will
            model.encode()
        except (httpx2.InvalidURL, UnicodeError) as error:
            raise RequestError(f"the server's address or model is mistyped: {error}") from None
        self._key = _key(is_local or urlsplit(base).hostname == "api.openai.com")
        self.requests_at_once = int(_setting("TELLWISE_REQUESTS", _REQUESTS_AT_ONCE, least=1))
        self._seconds = _setting("TELLWISE_TIMEOUT", _SECONDS_TO_ANSWER, least=0.01)
        self._refused: set[str] = set()
        try:
            self._http = httpx2.Client(  # It follows no redirect, so pictures go nowhere else.
                headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
                timeout=httpx2.Timeout(self._seconds, connect=_SECONDS_TO_CONNECT),
                trust_env=not is_local,
            )
        except (ImportError, ValueError, OSError) as error:
            raise ModelError("the proxy or certificate settings cannot be used") from error
        if not model:  # The name is recorded with each caption, so it is never guessed.
            names = self._models()
            known = f"; its models are {', '.join(names[:20])}" if names else ""
            raise RequestError(f"add the model's name, as in {base}#NAME{known}")

    def chat(self, messages: list[dict[str, Any]], **options: Any) -> Reply:
        """An option that the server refuses is left out, from then on."""
        while True:
            sent = {name: value for name, value in options.items() if name not in self._refused}
            body = {"model": self.model, "messages": messages, "stream": False, **sent}
            response = self._send("/chat/completions", body)
            if response.is_success:
                return self._reply(response)
            said = self._said(response)
            named = {name for name in sent if name.removeprefix("top_") in said}
            if not named or _TEXT_ONLY.search(said):
                raise self._failure(response.status_code, said)
            self._refused |= named

    def text_only(self, said: str) -> ModelError:
        return ModelError(f'{self.model} at {self.base} takes no images; it says "{said[:200]}"')

    def _send(self, route: str, body: object = None) -> httpx2.Response:
        for tries, pause in enumerate(_PAUSES, 1):
            try:
                response = self._request(route, body)
            except httpx2.ReadTimeout as error:
                if tries >= _TRIES_WHEN_SLOW:
                    raise ModelError(
                        f"{self.base} timed out, with no answer in {self._seconds:g} seconds; "
                        "TELLWISE_TIMEOUT sets how long to wait"
                    ) from error
            except httpx2.HTTPError as error:
                if tries >= _TRIES_WHEN_DOWN:
                    cause = self._without_key(str(error)) or type(error).__name__
                    raise ModelError(f"cannot reach {self.base}: {cause}; is it running?") from None
            else:
                is_failing = response.is_server_error and tries < _TRIES_WHEN_FAILING
                is_passing = is_failing or response.status_code in _BUSY
                if not is_passing or _TEXT_ONLY.search(self._said(response)):
                    return response
                asked = response.headers.get("retry-after", "")
                if re.fullmatch(r"\d+(\.\d+)?", asked):
                    pause = min(float(asked), _LONGEST_PAUSE)
                if tries == len(_PAUSES):
                    break
            _sleep(pause)
        return response

    def _request(self, route: str, body: object) -> httpx2.Response:
        """On a thread of its own, so that Ctrl-C need not wait for a slow server."""
        answer: Future[httpx2.Response] = Future()

        def run() -> None:
            try:
                method = "POST" if body else "GET"
                answer.set_result(self._http.request(method, self.base + route, json=body))
            except Exception as error:  # Raised where the result is taken.
                answer.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        while not wait([answer], 0.1).done:
            checkpoint()
        return answer.result()

    def _reply(self, response: httpx2.Response) -> Reply:
        try:
            choice = (response.json()["choices"] or [{}])[0]
            message = choice.get("message") or {}
            content = message.get("content") or ""
            if not isinstance(content, str):
                content = "".join(part.get("text", "") for part in content)
            tokens = [
                (each["token"], {it["token"]: float(it["logprob"]) for it in each["top_logprobs"]})
                for each in (choice.get("logprobs") or {}).get("content") or ()
                if each.get("top_logprobs")
            ]
        except (ValueError, LookupError, TypeError, AttributeError):
            said = self._said(response)
            raise ModelError(f'{self.base} does not answer as a chat API does: "{said}"') from None
        has_reasoning = bool(message.get("reasoning_content") or message.get("reasoning"))
        text = self._without_key(content.encode(errors="ignore").decode())
        return Reply(text, choice.get("finish_reason") == "length", has_reasoning, tokens)

    def _failure(self, status: int, said: str) -> ModelError:
        answered = f'{self.base} answered {status}, "{said}"'
        if _TEXT_ONLY.search(said):
            return self.text_only(said)
        if status in (401, 403):
            advice = "it refuses the key" if self._key else "put its key in TELLWISE_API_KEY"
            return ModelError(f"{answered}; {advice}")
        if status in (404, 405):
            names = self._models()
            has = f"its models are {', '.join(names[:20])}" if names else "does the URL end in /v1?"
            return ModelError(f"{answered}; {has}")
        if status in _BUSY:
            return ModelError(f"{answered}; it is busy or over a quota, so lower TELLWISE_REQUESTS")
        if status < 400:
            return ModelError(
                f"{self.base} redirects ({status}); name the address that it leads to"
            )
        # These may be about one picture alone.
        return (NoAnswerError if status in (400, 413, 415, 422, 500) else ModelError)(answered)

    def _models(self) -> list[str]:
        try:
            return [str(each["id"]) for each in self._send("/models").json()["data"]]
        except (ValueError, LookupError, TypeError):
            return []

    def _said(self, response: httpx2.Response) -> str:
        """The server's own words, on one line."""
        try:
            said = response.json()
        except ValueError:
            said = re.sub("<[^<>]*>", " ", response.text[:2000])
        for field in ("error", "message", "detail"):
            said = said.get(field, said) if isinstance(said, dict) else said
        words = self._without_key(str(said)).split()
        return "".join(filter(str.isprintable, " ".join(words)))[:300] or response.reason_phrase

    def _without_key(self, text: str) -> str:
        # A placeholder such as "ollama" or "x" is no secret, and may be a word of the text.
        return text.replace(self._key, "[key]") if len(self._key) > 7 else text


def _key(takes_openais: bool) -> str:
    """OpenAI's key goes to no other company's server."""
    for name in ("TELLWISE_API_KEY", *(["OPENAI_API_KEY"] if takes_openais else [])):
        if key := os.environ.get(name, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise RequestError(f"{name} holds characters that no key has")
            return key
    return ""


def _setting(name: str, default: float, least: float) -> float:
    text = os.environ.get(name, "").strip() or str(default)
    if not re.fullmatch(r"\d{1,6}(\.\d+)?", text) or float(text) < least:
        raise RequestError(f"{name} must be a number of at least {least:g}, not {text!r}")
    return float(text)


def _sleep(seconds: float) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        checkpoint()
        time.sleep(min(left, 0.1))

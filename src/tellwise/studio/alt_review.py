"""The studio's page for `alt --review`: each proposed text beside its picture and its context."""

import io
import json
import socket
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from fastapi import FastAPI, HTTPException, Response
from pydantic import BaseModel, Field

from tellwise.models.interruption import Interrupted, interrupted_when
from tellwise.pages.approval import Approvals, Item
from tellwise.pages.context import Context
from tellwise.pages.fill import shown_by
from tellwise.pages.findings import Finding
from tellwise.pages.texts import Text
from tellwise.studio.app import guarded_app
from tellwise.studio.errors import message_of
from tellwise.studio.server import serving

_LONGEST_TEXT = 2000
_SHOWN_SIDE = 1600


class Decision(BaseModel):
    text: str = Field(max_length=_LONGEST_TEXT)
    approved: bool


class AltReview:
    """drafts: gives one for each item, in order. It runs beside the server, in another thread."""

    def __init__(self, approvals: Approvals, drafts: Callable[[], Iterable[Text]]) -> None:
        self._approvals, self._drafts = approvals, drafts
        self._stopping = threading.Event()
        self._trouble: str | None = None
        self.server = serving(self._app(), self._stopping.set)

    def run(self, listener: socket.socket) -> None:
        """Until Ctrl-C."""
        drafting = threading.Thread(target=self._draft, daemon=True)
        drafting.start()
        with suppress(KeyboardInterrupt):
            self.server.run([listener])
        self._stopping.set()
        with suppress(KeyboardInterrupt):
            drafting.join()

    def _draft(self) -> None:
        try:
            with suppress(Interrupted), interrupted_when(self._stopping.is_set):
                for item, draft in zip(self._approvals.items, self._drafts(), strict=True):
                    item.draft = draft
                    if self._stopping.is_set():
                        break
        except Exception as error:  # The person can still write the rest.
            self._trouble = message_of(error)
            for item in self._approvals.items:
                item.draft = item.draft or Text(None, "the model has stopped")

    def _app(self) -> FastAPI:
        app, approvals = guarded_app("alt.html"), self._approvals

        def find(key: str) -> Item:
            if item := approvals.get(key):
                return item
            raise HTTPException(404, "this page belongs to an earlier review; reload it")

        @app.get("/api/v1/alt")
        def items(start: int = 0, count: int | None = None) -> Response:
            listed = [_record(item) for item in approvals.items[start:][:count]]
            return _json({"items": listed, "trouble": self._trouble})

        @app.put("/api/v1/alt/{key}")
        def decide(key: str, decision: Decision) -> Response:
            approvals.decide(item := find(key), decision.text, approved=decision.approved)
            return _json(_record(item))

        @app.post("/api/v1/alt/apply")
        def apply() -> Response:
            approvals.write()
            return items()

        @app.get("/api/v1/alt/{key}/picture")
        def picture(key: str) -> Response:
            # Always drawn anew: an SVG, served as it is, could run its scripts here.
            item, file = find(key), io.BytesIO()
            image = shown_by(item.gap, item.page, item.site).image(_SHOWN_SIDE // 2)
            image.thumbnail((_SHOWN_SIDE, _SHOWN_SIDE))
            image.save(file, "JPEG", quality=90, subsampling=0)
            return Response(file.getvalue(), media_type="image/jpeg")

        return app


def _record(item: Item) -> dict[str, Any]:
    gap, draft = item.gap, item.draft
    finding = Finding.of(item.page, gap, "missing", None)
    return {
        "id": item.id,
        "page": finding.page,
        "within": finding.within,
        "image": finding.image,
        "context": asdict(item.page.contexts.get(gap, Context())),
        "placeholder": gap.placeholder,
        "writable": bool(gap.slot),
        "may_be_decorative": bool(gap.slot and gap.slot.may_be_empty),
        "drafted": draft is not None,
        "draft": draft and asdict(draft),
        "reason": draft and draft.reason,
        "text": item.text,
        "approved": item.is_approved,
        "written": item.is_written,
        "error": item.error,
    }


def _json(content: object) -> Response:
    """In ASCII, because a file's name may not be valid Unicode."""
    return Response(json.dumps(content), media_type="application/json")

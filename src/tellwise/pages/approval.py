"""Proposed texts that wait for a person, and are written only once they are approved."""

import secrets
import threading
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from tellwise.errors import RequestError
from tellwise.pages.escaping import one_line
from tellwise.pages.findings import Finding
from tellwise.pages.gaps import Gap
from tellwise.pages.page import Page, PageError
from tellwise.pages.placeholders import is_placeholder
from tellwise.pages.site import Site
from tellwise.pages.texts import Text


@dataclass(eq=False)
class Item:
    """One image of one page."""

    page: Page
    site: Site
    gap: Gap
    draft: Text | None = None
    """None until the model has come to it."""
    typed: str | None = None
    is_approved: bool = False
    is_written: bool = False
    error: str | None = None
    """Why it could not be written."""
    # Random, so that a tab left from another review cannot approve text for this one's images.
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def text(self) -> str:
        if self.typed is not None:
            return self.typed
        return (self.draft and self.draft.text) or ""

    def finding(self) -> Finding:
        return Finding.of(self.page, self.gap, "approved", self.text)


class Approvals:
    """Threads may share it."""

    def __init__(self, pages: Sequence[tuple[Page, Site]]) -> None:
        self.items = [Item(page, site, gap) for page, site in pages for gap in page.gaps]
        self._by_id = {item.id: item for item in self.items}
        self._lock = threading.Lock()

    def get(self, key: str) -> Item | None:
        return self._by_id.get(key)

    def decide(self, item: Item, text: str, *, approved: bool) -> None:
        """An approved text that is empty marks the image as decorative."""
        text, slot = one_line(text), item.gap.slot
        with self._lock:
            if item.is_written or not slot:
                raise RequestError("this text can be changed only in the page itself")
            if approved and not (text or slot.may_be_empty):
                raise RequestError(
                    "this format cannot mark the image as decorative, so give it text"
                )
            if approved and text and is_placeholder(text, item.gap.address):
                raise RequestError(f'"{text}" is a placeholder; say what the image shows')
            item.typed, item.is_approved, item.error = text, approved, None

    def write(self) -> list[PageError]:
        """Write every approved text. A page that fails keeps its approvals for another try."""
        errors = []
        waiting: dict[Page, list[Item]] = defaultdict(list)
        with self._lock:
            for item in self.items:
                waiting[item.page] += [] if item.is_written else [item]
            for page, items in waiting.items():
                if not (approved := [item for item in items if item.is_approved]):
                    continue
                cause = None
                try:
                    # Since it was first read, it may have got other texts, or the author's edits.
                    now = Page.read(page.path)
                    gaps = _matched(items, now)
                    now.save({gaps[item]: item.text for item in approved})
                except PageError as error:
                    errors.append(error)
                    cause = error.cause
                for item in approved:
                    item.is_written, item.error = not cause, cause
        return errors


def _matched(items: Sequence[Item], page: Page) -> dict[Item, Gap]:
    """Images of one address are told apart by their order, so their number must be the same."""
    before, now = _by_picture(item.gap for item in items), _by_picture(page.gaps)
    gaps: dict[Gap, Gap] = {}
    for key, old in before.items():
        if len(old) == len(now[key]):
            gaps |= zip(old, now[key], strict=True)
    found = {item: gap for item in items if (gap := gaps.get(item.gap)) and gap.slot}
    if any(item.is_approved and item not in found for item in items):
        raise PageError(page.path, "its images have changed since the review began")
    return found


def _by_picture(gaps: Iterable[Gap]) -> dict[Hashable, list[Gap]]:
    grouped: dict[Hashable, list[Gap]] = defaultdict(list)
    for gap in gaps:
        grouped[gap.part, gap.address, gap.embedded].append(gap)
    return grouped

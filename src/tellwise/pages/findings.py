"""What is reported about an image."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from tellwise.pages.markup import Gap
from tellwise.pages.page import Page

Status = Literal["missing", "placeholder", "captioned", "approved", "review", "manual"]

_LONGEST_DATA_ADDRESS = 30


@dataclass(frozen=True)
class Finding:
    page: str
    line: int
    image: str
    """Its address in the page."""
    status: Status
    text: str | None
    reason: str | None

    @classmethod
    def of(
        cls, page: Page, gap: Gap, status: Status, text: str | None, reason: str | None = None
    ) -> "Finding":
        address = gap.address
        if address.lower().startswith("data:") and len(address) > _LONGEST_DATA_ADDRESS:
            address = f"{address[:_LONGEST_DATA_ADDRESS]}..."
        return cls(str(page.path), page.line_of(gap), address, status, text, reason)


def check(page: Page) -> Iterator[Finding]:
    """Each image that surely lacks proper alt text. No picture is opened."""
    for gap in page.gaps:
        if gap.certain:
            status: Status = "missing" if gap.placeholder is None else "placeholder"
            yield Finding.of(page, gap, status, gap.placeholder)

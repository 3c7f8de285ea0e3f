"""What is reported about an image."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Literal

from tellwise.pages.gaps import Gap
from tellwise.pages.page import Page

Status = Literal["missing", "placeholder", "captioned", "approved", "review", "manual"]

_LONGEST_DATA_ADDRESS = 30
_ONLY_IF_KNOWN = ("place", "context", "kind", "printed")


@dataclass(frozen=True)
class Finding:
    page: str
    line: int | None
    image: str
    """Its address in the page."""
    status: Status
    text: str | None
    reason: str | None
    place: str = ""
    context: str = ""
    kind: str | None = None
    printed: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, page: Page, gap: Gap, status: Status, text: str | None, reason: str | None = None
    ) -> "Finding":
        address = gap.address
        if address.lower().startswith("data:") and len(address) > _LONGEST_DATA_ADDRESS:
            address = f"{address[:_LONGEST_DATA_ADDRESS]}..."
        line, context = page.line_of(gap), str(page.contexts.get(gap, ""))
        return cls(str(page.path), line, address, status, text, reason, gap.place, context)

    @property
    def within(self) -> str:
        """Where it is in its page, for a person."""
        return ", ".join(filter(None, (self.place, f"line {self.line}" if self.line else "")))

    def record(self) -> dict[str, object]:
        fields = asdict(self).items()
        return {name: value for name, value in fields if value or name not in _ONLY_IF_KNOWN}


def check(page: Page) -> Iterator[Finding]:
    """Each image that surely lacks proper alt text. No picture is opened."""
    for gap in page.gaps:
        if gap.certain:
            status: Status = "placeholder" if gap.placeholder else "missing"
            yield Finding.of(page, gap, status, gap.placeholder or None)

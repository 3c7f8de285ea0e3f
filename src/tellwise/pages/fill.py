"""Each page as it would be with its missing alt text written."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from tellwise.errors import ImageError
from tellwise.pages.addresses import locate
from tellwise.pages.findings import Finding, Status
from tellwise.pages.markup import Gap
from tellwise.pages.page import Page
from tellwise.pages.site import Site
from tellwise.pages.texts import Approved, Describe, Picture, Text, texts_for

_DECORATIVE_IN_MARKDOWN = Text(
    None, 'it is approved as decorative, which Markdown cannot say: write an <img> with alt=""'
)


@dataclass(frozen=True)
class Proposal:
    page: Page
    source: str
    findings: list[Finding]


def propose(
    pages: Sequence[tuple[Page, Site]], describe: Describe, approved: Approved
) -> Iterator[Proposal]:
    """Each as soon as its own pictures are done, so that a run that is stopped keeps its work."""
    located = [[_picture_of(gap, page, site) for gap in page.gaps] for page, site in pages]
    pictures = [each for in_page in located for each in in_page if not isinstance(each, Text)]
    with closing(texts_for(pictures, describe, approved)) as texts:
        for (page, _), in_page in zip(pages, located, strict=True):
            yield _proposal(
                page, [each if isinstance(each, Text) else next(texts) for each in in_page]
            )


def _picture_of(gap: Gap, page: Page, site: Site) -> Picture | Text:
    if gap.obstacle:
        return Text(None, gap.obstacle)
    try:
        return locate(gap.address, gap.base, page.path, site)
    except ImageError as error:
        return Text(None, str(error))


def _proposal(page: Page, texts: Sequence[Text]) -> Proposal:
    filled, findings = {}, []
    for gap, text in zip(page.gaps, texts, strict=True):
        if gap.slot and text.text == "" and gap.slot.quote is None:
            text = _DECORATIVE_IN_MARKDOWN
        if gap.slot and text.text is not None:
            filled[gap.slot] = text.text
        findings.append(Finding.of(page, gap, _status(text), text.text, text.reason))
    return Proposal(page, page.filled(filled), findings)


def _status(text: Text) -> Status:
    if text.reason:
        return "manual" if text.text is None else "review"
    return "approved" if text.approved else "captioned"

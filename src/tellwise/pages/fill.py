"""The alt text that each page would get."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from tellwise.errors import ImageError
from tellwise.pages.addresses import locate
from tellwise.pages.findings import Finding, Status
from tellwise.pages.gaps import Gap
from tellwise.pages.page import Page
from tellwise.pages.site import Site
from tellwise.pages.texts import Approved, Describe, Shown, Text, texts_for

_CANNOT_BE_EMPTY = Text(
    None, 'it is approved as decorative, which this format cannot say as HTML does with alt=""'
)


@dataclass(frozen=True)
class Proposal:
    page: Page
    texts: dict[Gap, str]
    findings: list[Finding]


def propose(
    pages: Sequence[tuple[Page, Site]], describe: Describe, approved: Approved
) -> Iterator[Proposal]:
    """Each as soon as its own pictures are done, so that a run that is stopped keeps its work."""
    with closing(drafts(pages, describe, approved)) as found:
        for page, _ in pages:
            texts = {gap: next(found) for gap in page.gaps}
            yield Proposal(
                page,
                {gap: each.text for gap, each in texts.items() if each.text is not None},
                [finding_of(page, gap, text) for gap, text in texts.items()],
            )


def drafts(
    pages: Sequence[tuple[Page, Site]],
    describe: Describe,
    approved: Approved,
    *,
    over_placeholders: bool = False,
) -> Generator[Text, None, None]:
    """One for each gap of each page, in order."""
    wanted = {
        gap: _wanted(gap, page, site, over_placeholders)
        for page, site in pages
        for gap in page.gaps
    }
    pictures = [each for each in wanted.values() if isinstance(each, Shown)]
    with closing(texts_for(pictures, describe, approved)) as texts:
        for gap, each in wanted.items():
            yield each if isinstance(each, Text) else _fitted(next(texts), gap)


def shown_by(gap: Gap, page: Page, site: Site) -> Shown:
    """Raises ImageError if its picture is out of reach."""
    return Shown(locate(gap, page.path, site), gap.crop, str(page.contexts.get(gap, "")))


def finding_of(page: Page, gap: Gap, text: Text) -> Finding:
    status: Status = "approved" if text.approved else "captioned"
    if text.reason:
        status = "manual" if text.text is None else "review"
    finding = Finding.of(page, gap, status, text.text, text.reason)
    return replace(finding, kind=text.kind, printed=text.printed)


def _wanted(gap: Gap, page: Page, site: Site, over_placeholders: bool) -> Shown | Text:
    if gap.placeholder is not None and not (gap.is_automatic or over_placeholders):
        return Text(None, f'its text "{gap.placeholder}" is a placeholder')
    if gap.obstacle:
        return Text(None, gap.obstacle)
    if gap.own_words:
        return Text(gap.own_words, "it is made from the drawing's own labels, so add what it shows")
    try:
        return shown_by(gap, page, site)
    except ImageError as error:
        return Text(None, str(error))


def _fitted(text: Text, gap: Gap) -> Text:
    if text.text == "" and not (gap.slot and gap.slot.may_be_empty):
        return _CANNOT_BE_EMPTY
    if text.text and gap.caution:
        return replace(text, reason="; ".join(filter(None, (gap.caution, text.reason))))
    return text

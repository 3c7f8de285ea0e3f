"""The `alt` command."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from tellwise.cli import options
from tellwise.cli.output import complain
from tellwise.errors import ImageError, RequestError
from tellwise.request import LONGEST_PASSAGE, Request
from tellwise.results import Caption

if TYPE_CHECKING:
    from PIL import Image

    from tellwise.captioner import Captioner
    from tellwise.cli.alt_report import Report
    from tellwise.pages.fill import Proposal
    from tellwise.pages.page import Page
    from tellwise.pages.site import Site
    from tellwise.pages.texts import Describe, Text


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"


@options.styled(preset="alt-text")
def alt(
    context: typer.Context,
    paths: Annotated[
        list[Path], Argument(metavar="PATH", exists=True, help="Folders, pages or documents.")
    ],
    check: Annotated[
        bool,
        Option("--check", help="Only list what is missing or unread, and exit with 1 if any."),
    ] = False,
    apply: Annotated[bool, Option("--apply", help="Write the text into the pages.")] = False,
    review: Annotated[
        bool, Option("--review", help="Approve each text in the browser, and write those.")
    ] = False,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="For --review; 0 is any that is free.")
    ] = 0,
    no_browser: Annotated[
        bool, Option("--no-browser", help="For --review: only print the address.")
    ] = False,
    root: Annotated[
        Path | None,
        Option(
            metavar="FOLDER", exists=True, file_okay=False, help="Where an address with / leads."
        ),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        Option(metavar="PATTERN", help="Pass over these files or folders, as in .gitignore."),
    ] = None,
    model: options.Model = None,
    device: options.Device = "auto",
    lexicon: options.LexiconFile = None,
    lexicon_scale: options.LexiconScale = None,
    output: Annotated[
        Format, Option("--format", help="github prints annotations for GitHub Actions.")
    ] = Format.TEXT,
    json: Annotated[bool, Option("--json", help="Print one line of JSON an image.")] = False,
) -> None:
    """Fill in missing alt text in sites, documents and notebooks. By default, only print a diff."""
    from tellwise.cli.alt_report import Report
    from tellwise.pages import findings
    from tellwise.pages.site import read_pages

    if check + apply + review > 1:
        raise RequestError("give only one of --check, --apply and --review")
    if (port or no_browser) and not review:
        raise RequestError("--port and --no-browser are for --review")
    if json and output is Format.GITHUB:
        raise RequestError("give --json or --format github, not both")
    style = options.style_of(context)
    Request.of(**style)  # a wrong call is refused even if nothing needs a caption
    report = Report(Format.JSON if json else output, check)
    found = report.pages_with_gaps(read_pages(paths, root, exclude or (), to_fill=not check), paths)
    if check:
        for page, _ in found:
            report.show(findings.check(page), page)
        report.finish("{missing} missing, {placeholder} with a placeholder.")

    from tellwise.captioner import Captioner
    from tellwise.collection.review.approved import ApprovedTexts
    from tellwise.pages.fill import propose

    captioner = Captioner(model, device=device, lexicon=options.ratings_of(lexicon, lexicon_scale))
    pages, describe = list(found), _describer(captioner, dict(style))
    if review:
        _review(pages, describe, report, port, open_browser=not no_browser)
        report.finish("{filled} written, {unapproved} not approved.")
    with ApprovedTexts() as approved:
        for proposal in propose(pages, describe, approved.get):
            (_apply if apply else _preview)(proposal, report)
    done = "written" if apply else "to write with --apply"
    report.finish(f"{{filled}} {done} ({{review}} to review), {{manual}} left for a person.")


def _describer(captioner: "Captioner", style: dict[str, Any]) -> "Describe":
    """The user's own context comes before the page's."""

    def describe(images: Iterable["Image.Image"], around: str) -> Iterator[Caption | ImageError]:
        context = "\n\n".join(filter(None, (style.get("context"), around)))[:LONGEST_PASSAGE]
        choices: dict[str, Any] = style | {"context": context or None}
        return captioner.stream(images, **choices)

    return describe


def _review(
    pages: list[tuple["Page", "Site"]],
    describe: "Describe",
    report: "Report",
    port: int,
    *,
    open_browser: bool,
) -> None:
    import webbrowser
    from threading import Thread

    from tellwise.collection.review.approved import ApprovedTexts
    from tellwise.pages.approval import Approvals
    from tellwise.pages.fill import drafts
    from tellwise.studio.alt_review import AltReview
    from tellwise.studio.server import address_of, listen

    def drafted() -> Iterator["Text"]:
        with ApprovedTexts() as approved:  # here, as a database belongs to the thread that opens it
            yield from drafts(pages, describe, approved.get, over_placeholders=True)

    if not pages:
        return
    approvals = Approvals(pages)
    with listen("127.0.0.1", port) as listener:
        address = address_of(listener, None)
        complain(f"The review is at {address} until you press Ctrl-C.")
        if open_browser:  # A terminal's browser would not return until it is closed.
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        AltReview(approvals, drafted).run(listener)
    for error in approvals.write():
        report.fail(error)
    for item in approvals.items:
        report.counts["unapproved"] += not item.is_approved
        if item.is_written:
            report.show([item.finding()], item.page)
        elif item.is_approved:  # so that the person's words are not lost
            complain(f'{item.page.path}: not written: {item.finding().image}: "{item.text}"')


def _apply(proposal: "Proposal", report: "Report") -> None:
    from tellwise.pages.page import PageError

    try:
        if proposal.texts:
            proposal.page.save(proposal.texts)
    except PageError as error:
        report.fail(error)
    else:
        report.show(proposal.findings, proposal.page)


def _preview(proposal: "Proposal", report: "Report") -> None:
    report.diff(proposal.page, proposal.texts)
    report.show(proposal.findings, proposal.page, beside_diff=True)

"""The `alt` command."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from tellwise.cli import options
from tellwise.cli.output import complain, print_json, printable
from tellwise.errors import RequestError
from tellwise.request import Request

if TYPE_CHECKING:
    from tellwise.pages.fill import Proposal
    from tellwise.pages.findings import Finding
    from tellwise.pages.page import Page, PageError
    from tellwise.pages.site import Site

_MESSAGES = {
    "missing": "missing alt text: {image}",
    "placeholder": 'placeholder alt text "{text}": {image}',
    "captioned": 'captioned: {image}: "{text}"',
    "approved": 'approved text: {image}: "{text}"',
    "review": 'needs review: {image}: "{text}": {reason}',
    "manual": "left for a person: {image}: {reason}",
}


@options.styled(preset="alt-text")
def alt(
    context: typer.Context,
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH", exists=True, help="Folders, or pages.")
    ],
    check: Annotated[
        bool, typer.Option("--check", help="Only list what is missing, and exit with 1 if any.")
    ] = False,
    apply: Annotated[bool, typer.Option("--apply", help="Write the text into the pages.")] = False,
    root: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", exists=True, file_okay=False, help="Where an address with / leads."
        ),
    ] = None,
    model: options.Model = None,
    device: options.Device = "auto",
    lexicon: options.LexiconFile = None,
    lexicon_scale: options.LexiconScale = None,
    json: Annotated[bool, typer.Option("--json", help="Print one line of JSON an image.")] = False,
) -> None:
    """Fill in missing alt text in Markdown, MDX and HTML. By default, only print a diff."""
    from tellwise.pages import findings

    if check and apply:
        raise RequestError("give --check or --apply, not both")
    style = options.style_of(context)
    Request.of(**style)  # a wrong call is refused even if nothing needs a caption
    report = _Report(json, sys.stdout.isatty())
    if check:
        for page, _ in report.pages_with_gaps(paths, root):
            report.show(findings.check(page))
        report.finish("{missing} missing, {placeholder} with a placeholder.")

    from tellwise.captioner import Captioner
    from tellwise.collection.review.approved import ApprovedTexts
    from tellwise.pages.fill import propose

    captioner = Captioner(model, device=device, lexicon=options.ratings_of(lexicon, lexicon_scale))
    pages = list(report.pages_with_gaps(paths, root))
    with ApprovedTexts() as approved:
        for proposal in propose(pages, partial(captioner.stream, **style), approved.get):
            (_apply if apply else _preview)(proposal, report)
    done = "written" if apply else "to write with --apply"
    report.finish(f"{{filled}} {done} ({{review}} to review), {{manual}} left for a person.")


@dataclass
class _Report:
    json: bool
    in_terminal: bool
    counts: Counter[str] = field(default_factory=Counter)

    def pages_with_gaps(
        self, paths: list[Path], root: Path | None
    ) -> Iterator[tuple["Page", "Site"]]:
        from tellwise.pages.site import read_pages

        for read in read_pages(paths, root):
            if isinstance(read, Exception):
                self.fail(read)
                continue
            self.counts["pages"] += 1
            if read[0].gaps:
                yield read

    def show(self, findings: Iterable["Finding"], *, beside_diff: bool = False) -> None:
        for finding in findings:
            self.counts[finding.status] += 1
            self.counts["filled"] += finding.status in ("captioned", "approved", "review")
            message = _MESSAGES[finding.status].format_map(vars(finding))
            line = f"{finding.page}:{finding.line}: {message}"
            if self.json:
                print_json(asdict(finding))
            elif not beside_diff:
                print(printable(line))
            elif finding.reason:
                complain(line)

    def fail(self, error: "PageError") -> None:
        self.counts["failed"] += 1
        complain(f"error: {error}")
        if self.json:
            print_json({"page": str(error.path), "error": error.cause})

    def finish(self, summary: str) -> NoReturn:
        pages = self.counts["pages"]
        complain(f"Read {pages} page{'s' * (pages != 1)}: {summary.format_map(self.counts)}")
        raise typer.Exit(
            int(any(self.counts[kind] for kind in ("failed", "missing", "placeholder")))
        )


def _apply(proposal: "Proposal", report: _Report) -> None:
    from tellwise.pages.page import PageError

    try:
        if proposal.source != proposal.page.source:
            proposal.page.save(proposal.source)
    except PageError as error:
        report.fail(error)
    else:
        report.show(proposal.findings)


def _preview(proposal: "Proposal", report: _Report) -> None:
    from tellwise.pages.diff import unified_diff

    if not report.json:
        lines = unified_diff(proposal.page.path, proposal.page.source, proposal.source)
        if report.in_terminal:
            for line in lines:
                shown = printable(line.rstrip("\r\n").expandtabs())
                print(typer.style(shown, fg={"+": "green", "-": "red"}.get(line[0])))
        else:
            # As bytes, because a patch holds the page's own line ends.
            sys.stdout.buffer.write("".join(lines).encode())
            sys.stdout.buffer.flush()
    report.show(proposal.findings, beside_diff=True)

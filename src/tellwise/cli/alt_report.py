"""What the `alt` command prints, and its exit status."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

import typer

from tellwise.cli.output import complain, print_json, printable
from tellwise.pages.annotations import annotation
from tellwise.pages.diff import unified_diff
from tellwise.pages.findings import Finding
from tellwise.pages.gaps import Gap
from tellwise.pages.page import Page, PageError
from tellwise.pages.site import Site
from tellwise.pages.unread import Unread, summary_of

_MESSAGES = {
    "missing": "missing alt text: {image}",
    "placeholder": 'placeholder alt text "{text}": {image}',
    "captioned": 'captioned: {image}: "{text}"',
    "approved": 'approved text: {image}: "{text}"',
    "review": 'needs review: {image}: "{text}": {reason}',
    "manual": "left for a person: {image}: {reason}",
}
_LEVELS = {"missing": "error", "placeholder": "error", "review": "warning", "manual": "warning"}
_LONGEST_SHOWN_CONTEXT = 200  # a notebook holds a whole picture in one line


@dataclass
class Report:
    format: str
    is_check: bool
    counts: Counter[str] = field(default_factory=Counter)
    unread: list[Unread] = field(default_factory=list)

    def pages_with_gaps(
        self, found: Iterable[tuple[Page, Site] | Unread | PageError], named: list[Path]
    ) -> Iterator[tuple[Page, Site]]:
        for read in found:
            if isinstance(read, PageError):
                self.fail(read)
            elif isinstance(read, Unread):
                self.unread.append(read)
                if self.is_check or read.path in named:
                    self._skip(read)
            else:
                self.counts["pages"] += 1
                self.counts["unsure"] += sum(not gap.certain for gap in read[0].gaps)
                if read[0].gaps:
                    yield read

    def show(self, findings: Iterable[Finding], page: Page, *, beside_diff: bool = False) -> None:
        for finding in findings:
            self.counts[finding.status] += 1
            self.counts["filled"] += finding.status in ("captioned", "approved", "review")
            message = _MESSAGES[finding.status].format_map(vars(finding))
            if finding.place:
                within = f":{finding.line}" if page.is_zipped and finding.line else ""
                message = f"{finding.place}{within}: {message}"
            number = None if page.is_zipped else finding.line
            line = f"{finding.page}{f':{number}' if number else ''}: {message}"
            if self.format == "json":
                print_json(finding.record())
            elif self.format == "github":
                level = _LEVELS.get(finding.status, "notice")
                print(printable(annotation(level, page.path, number, "Alt text", message)))
            elif not beside_diff:
                print(printable(line))
            elif page.is_zipped and finding.text:
                print(printable(f"# {line}"))  # no patch can hold it, and one may hold a comment
            elif finding.reason:
                complain(line)

    def diff(self, page: Page, texts: dict[Gap, str]) -> None:
        if self.format != "text" or page.is_zipped or not texts:
            return
        lines = unified_diff(page.path, page.sources[""], page.filled(texts)[""])
        if sys.stdout.isatty():
            for line in lines:
                shown = line[:_LONGEST_SHOWN_CONTEXT] if line[0] == " " else line
                shown = printable(shown.rstrip("\r\n").expandtabs())
                print(typer.style(shown, fg={"+": "green", "-": "red"}.get(line[0])))
        else:
            # As bytes, because a patch holds the page's own line ends.
            sys.stdout.flush()
            sys.stdout.buffer.write("".join(lines).encode())
            sys.stdout.buffer.flush()

    def fail(self, error: PageError, **more: str) -> None:
        self.counts["failed"] += 1
        complain(f"error: {error}")
        if self.format == "json":
            print_json({"page": str(error.path), "error": error.cause, **more})
        elif self.format == "github":
            print(printable(annotation("error", error.path, None, "Alt text", error.cause)))

    def finish(self, summary: str) -> NoReturn:
        pages, skipped = self.counts["pages"], len(self.unread)
        complain(f"Read {pages} page{'s' * (pages != 1)}: {summary.format_map(self.counts)}")
        if skipped:
            suffixes = sorted({each.path.suffix for each in self.unread})
            flags = " ".join(f"--exclude '*{suffix}'" for suffix in suffixes)
            advice = f" To pass without them, add {flags}."
            complain(
                f"Skipped {skipped} document{'s' * (skipped != 1)} that Tellwise cannot read: "
                f"{summary_of(self.unread)}.{advice * self.is_check}"
            )
        if self.is_check and (unsure := self.counts["unsure"]):
            complain(
                f"Not checked: {unsure} image{'s' * (unsure != 1)} whose attributes are set by "
                "code, which may add the text."
            )
        faults = ("failed", "missing", "placeholder")
        raise typer.Exit(int(any(self.counts[kind] for kind in faults)))

    def _skip(self, document: Unread) -> None:
        cause = f"skipped: {document.type} files are not read, so its images are not checked"
        self.fail(PageError(document.path, cause), skipped=document.type)

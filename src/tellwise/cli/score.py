"""The `score` command."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from io import TextIOWrapper
from typing import Annotated, Literal

import typer

from tellwise.cli import options
from tellwise.cli.output import complain, print_json, printable
from tellwise.errors import DataError
from tellwise.results import Score


def score(
    texts: Annotated[
        list[str] | None,
        typer.Argument(metavar="TEXT", help="Without any, each line of standard input."),
    ] = None,
    method: Annotated[
        Literal["tellwise", "paper"],
        typer.Option(case_sensitive=False, help="Our score, or the paper's Eq. 1."),
    ] = "tellwise",
    lexicon: options.LexiconFile = None,
    lexicon_scale: options.LexiconScale = None,
    json: options.Json = False,
) -> None:
    """Show how easily a text calls up a picture, and each word's part in that."""
    from tellwise.language.scoring import open_lexicon, score_with

    ratings = open_lexicon(options.ratings_of(lexicon, lexicon_scale))
    failed = False
    for text in texts or _typed_lines():
        try:
            result = score_with(ratings, text, method)
        except DataError as error:
            failed = True
            complain(f"error: {text[:40]!r}: {error}")
            if json:
                print_json({"text": text, "error": str(error)})
            continue
        if json:
            print_json(asdict(result))
        else:
            _show(result)
    raise typer.Exit(int(failed))


def _typed_lines() -> Iterator[str]:
    try:
        for line in TextIOWrapper(sys.stdin.buffer, "utf-8-sig"):
            if text := line.strip():
                yield text
    except UnicodeDecodeError as error:
        raise DataError("standard input is not UTF-8 text") from error


def _show(result: Score) -> None:
    print(printable(f"{result.imageability:.2f}  level {result.level}  {result.text}"))
    width = max((len(part.word) for part in result.parts), default=0)
    for part in result.parts:
        share = "" if part.share is None else f"+{part.share:.2f}"
        rating = f"rated {part.rating:.2f} ({part.source})"
        print(f"  {share:5} {part.word:{width}}  {part.role:13}  {rating}")

"""Private. The command line, which only translates. Commands import what they need when run."""

import io
import logging
import sys
from typing import Annotated

import typer

from tellwise import __version__
from tellwise.cli import (
    alt,
    captions,
    collection,
    evaluate,
    evidence,
    score,
    search,
    studio,
    study,
    train,
)
from tellwise.cli.output import WRONG_CALL, complain
from tellwise.cli.wildcards import paths_expanded
from tellwise.errors import RequestError, TellwiseError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    captions.caption,
    captions.grid,
    captions.tags,
    evidence.describe,
    evidence.explain,
    score.score,
    collection.batch,
    collection.export,
    collection.status,
    collection.restore,
    search.search,
    studio.studio,
    alt.alt,
    evaluate.evaluate,
    captions.download,
):
    app.command()(command)
app.add_typer(train.app, name="train")
app.add_typer(study.app, name="study")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"tellwise {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Describe images the way you ask: at a chosen length, from abstract to vivid."""


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows would write redirected output in its ANSI code page.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace", line_buffering=True)
    logger = logging.getLogger("tellwise")
    logger.handlers, logger.propagate = [logging.StreamHandler()], False
    logger.setLevel(logging.INFO)
    if arguments is None and sys.platform == "win32":  # Its shells leave wildcards to programs.
        arguments = paths_expanded(typer.main.get_command(app), sys.argv[1:])
    try:
        app(arguments, prog_name="tellwise")
    except (TellwiseError, OSError) as error:
        complain(f"error: {error}")
        sys.exit(WRONG_CALL if isinstance(error, RequestError) else 1)

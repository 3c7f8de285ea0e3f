"""The `caption`, `grid` and `download` commands."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from itertools import groupby
from typing import TypeVar

import typer

from tellwise.cli import options
from tellwise.cli.output import complain, print_json, printable
from tellwise.errors import ImageError, UnmetLimitWarning
from tellwise.results import Caption, Grid

_Result = TypeVar("_Result", Caption, Grid)


def caption(
    context: typer.Context,
    images: options.Images,
    words: options.Words = None,
    max_chars: options.MaxChars = None,
    imageability: options.Imageability = None,
    preset: options.Preset = None,
    neutral: options.Neutral = None,
    subject: options.Subject = None,
    avoid: options.Avoid = None,
    prefix: options.Prefix = None,
    suffix: options.Suffix = None,
    model: options.Model = None,
    device: options.Device = "auto",
    lexicon: options.LexiconFile = None,
    lexicon_scale: options.LexiconScale = None,
    json: options.Json = False,
) -> None:
    """Describe each image in one sentence."""
    from tellwise.captioner import Captioner

    def show(image: str, result: Caption) -> None:
        print(printable(f"{image}: {result}" if len(images) > 1 else str(result)))

    captioner = Captioner(model, device=device, lexicon=options.ratings_of(lexicon, lexicon_scale))
    _report(images, captioner.stream(images, **options.style_of(context)), None if json else show)


def grid(
    context: typer.Context,
    images: options.Images,
    max_chars: options.MaxChars = None,
    preset: options.Preset = None,
    neutral: options.Neutral = None,
    subject: options.Subject = None,
    avoid: options.Avoid = None,
    prefix: options.Prefix = None,
    suffix: options.Suffix = None,
    model: options.Model = None,
    device: options.Device = "auto",
    lexicon: options.LexiconFile = None,
    lexicon_scale: options.LexiconScale = None,
    json: options.Json = False,
) -> None:
    """Describe each image at 4 lengths and 5 levels of imageability."""
    from tellwise.captioner import Captioner

    def grids() -> Iterator[Grid | ImageError]:
        for image in images:
            try:
                yield captioner.grid(image, **options.style_of(context))
            except ImageError as error:
                yield error

    captioner = Captioner(model, device=device, lexicon=options.ratings_of(lexicon, lexicon_scale))
    with warnings.catch_warnings(action="ignore", category=UnmetLimitWarning):
        _report(images, grids(), None if json else _show_grid)


def download(device: options.Device = "auto") -> None:
    """Fetch and prepare the model, so that everything works offline."""
    from PIL import Image

    from tellwise.captioner import Captioner

    Captioner(device=device).caption(Image.new("RGB", (64, 64)))
    complain("Ready: Tellwise now works offline.")


def _show_grid(image: str, result: Grid) -> None:
    print(printable(image))
    for (low, high), cells in groupby(result.cells, lambda cell: cell.asked_words):
        print(f"  {low}-{high} words")
        for cell in cells:
            print(printable(f"    {cell.asked_level}{' ' if cell.met else '!'} {cell}"))


def _report(
    images: list[str],
    results: Iterable[_Result | ImageError],
    show: Callable[[str, _Result], None] | None,
) -> None:
    """Print each result with `show`, or without one as JSON."""
    failed = False
    for image, result in zip(images, results, strict=True):
        if isinstance(result, ImageError):
            failed = True
            complain(f"error: {result}")
            if not show:
                print_json({"image": image, "error": str(result)})
            continue
        for each in result.cells if isinstance(result, Grid) else [result]:
            if not each.met:
                complain(f"warning: {image}: the nearest caption misses: {'; '.join(each.unmet)}")
        if show:
            show(image, result)
        else:
            print_json({"image": image, **asdict(result)})
    raise typer.Exit(int(failed))

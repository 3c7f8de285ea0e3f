"""The `caption`, `grid`, `tags` and `download` commands."""

from itertools import groupby

import typer

from tellwise.cli import options
from tellwise.cli.output import complain, printable
from tellwise.cli.reporting import each_of, report
from tellwise.request import NOT_FOR_TAGS, USUAL_TAGS
from tellwise.results import Caption, Grid, Tags


@options.styled()
def caption(
    context: typer.Context,
    images: options.Images,
    candidates: options.Candidates = None,
    rank: options.Rank = None,
    focus: options.Focus = None,
    ignore: options.Ignore = None,
    model: options.Model = None,
    device: options.Device = "auto",
    lexicon: options.LexiconFile = None,
    lexicon_scale: options.LexiconScale = None,
    json: options.Json = False,
) -> None:
    """Describe each image in one sentence, or in a paragraph."""

    def show(image: str, result: Caption) -> None:
        print(printable(f"{image}: {result}" if len(images) > 1 else str(result)))
        for each in result.candidates if candidates else ():
            print(printable(f"  {each.score:7.3f}  {each}"))

    results = options.captioner_of(context).stream(images, **options.choices_of(context))
    report(images, results, None if json else show)


@options.styled(without=("words", "imageability"))
def grid(
    context: typer.Context,
    images: options.Images,
    model: options.Model = None,
    device: options.Device = "auto",
    lexicon: options.LexiconFile = None,
    lexicon_scale: options.LexiconScale = None,
    json: options.Json = False,
) -> None:
    """Describe each image at 4 lengths and 5 levels of imageability."""
    captioner, style = options.captioner_of(context), options.style_of(context)
    grids = each_of(images, lambda image: captioner.grid(image, **style))
    report(images, grids, None if json else _show_grid)


@options.styled(without=NOT_FOR_TAGS)
def tags(
    context: typer.Context,
    images: options.Images,
    top: options.Top = None,
    model: options.Model = None,
    device: options.Device = "auto",
    lexicon: options.LexiconFile = None,
    lexicon_scale: options.LexiconScale = None,
    json: options.Json = False,
) -> None:
    """List each image's things, attributes, actions, setting, medium and framing, best first."""

    def show(image: str, result: Tags) -> None:
        print(printable(f"{image}: {result}" if len(images) > 1 else str(result)))

    captioner, style = options.captioner_of(context), options.style_of(context)
    most = USUAL_TAGS if top is None else top
    found = each_of(images, lambda image: captioner.tags(image, top=most, **style))
    report(images, found, None if json else show)


def download(device: options.Device = "auto") -> None:
    """Fetch and prepare every model, so that everything works offline."""
    from tellwise.scene import Models

    Models(None, device).prepare()
    complain("Ready: Tellwise now works offline.")


def _show_grid(image: str, result: Grid) -> None:
    print(printable(image))
    for (low, high), cells in groupby(result.cells, lambda cell: cell.asked_words):
        print(f"  {low}-{high} words")
        for cell in cells:
            mark = "!" if not cell.met else "?" if cell.doubts else " "
            print(printable(f"    {cell.asked_level}{mark} {cell}"))

"""The `study` commands."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from tellwise.cli import options
from tellwise.cli.evaluate import show_figures, summary_of
from tellwise.cli.output import complain, print_json
from tellwise.request import Request

app = typer.Typer(
    no_args_is_help=True, help="Ask people which of two captions is easier to imagine."
)

Folder = Annotated[Path, typer.Argument(file_okay=False, help="The study's folder.")]


@app.command()
@options.styled(only=["words"])
def pairs(
    context: typer.Context,
    folder: Folder,
    captions: options.Captions = None,
    images: options.ImageFolder = None,
    split: options.Split = None,
    limit: options.Limit = None,
    model: options.Model = None,
    device: options.Device = "auto",
) -> None:
    """Caption photos at low, mid and high, and write the pairs to be rated."""
    from tellwise.datasets import read_captions
    from tellwise.evaluation import run, study
    from tellwise.language.lexicon import Lexicon
    from tellwise.scene import Models

    request, levels = Request.of(**options.style_of(context)), study.LEVELS.values()
    options.require_dataset(captions, images)
    study.require_unused(folder)
    photos = read_captions(captions, images, split, default_split="test")[:limit]
    asked = [[replace(request, level=level)] * len(photos) for level in levels]
    written = run.caption_photos(
        Models(model, device), [it.path for it in photos], asked, Lexicon()
    )
    ladders = {
        photo.id: dict(zip(levels, own, strict=True))
        for photo, *own in zip(photos, *written, strict=True)
    }
    count = study.write_study(folder, ladders)
    sheet, key = study.files_in(folder)
    complain(f"Wrote {count} pairs to {sheet}, for raters to fill in. Keep {key} from them.")


@app.command()
def results(
    folder: Folder,
    votes: Annotated[
        list[Path], typer.Argument(exists=True, dir_okay=False, help="Tables of pair and choice.")
    ],
    json: Annotated[bool, typer.Option("--json", help="Print JSON, with every photo.")] = False,
) -> None:
    """Read the votes: Thurstone's scores, and their correlation with the levels."""
    from tellwise.evaluation.study import read_study

    found = read_study(folder, votes)
    if found.incomplete:
        complain(f"Left out {found.incomplete} photos that lack votes on some pair")
    if not json:
        return show_figures({f"{found.votes} votes": found.figures})
    photos = [
        {"image_id": photo, "thurstone": scores, "rho": found.correlations[photo]}
        for photo, scores in found.scores.items()
    ]
    return print_json(
        {"votes": found.votes, "figures": summary_of(found.figures), "photos": photos}
    )

"""The `train` commands."""

import importlib.util
from pathlib import Path
from typing import Annotated

import typer

from tellwise.cli import options
from tellwise.cli.output import complain
from tellwise.errors import ModelError, RequestError

app = typer.Typer(no_args_is_help=True, help="Train a model on your own captions.")


@app.command()
def adapter(
    out: Annotated[
        Path, typer.Option(file_okay=False, help="The folder to write; use it as --model.")
    ],
    captions: options.Captions = None,
    images: options.ImageFolder = None,
    split: options.Split = None,
    limit: options.Limit = None,
    recipe: Annotated[
        str,
        typer.Option(metavar="NAME|FILE", help="cpu (go on from ours), scratch, or a TOML file."),
    ] = "cpu",
    steps: Annotated[int | None, typer.Option(min=1, help="Train for this many steps.")] = None,
    minutes: Annotated[
        float | None, typer.Option(min=0.01, help="Or for this long, not counting encoding.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Fixes every random choice.")] = 0,
    device: options.Device = "auto",
) -> None:
    """Adapt the default engine to your captions. Run the same command again to resume."""
    from tellwise.datasets import read_captions
    from tellwise.engine.base import default_base
    from tellwise.training.recipe import read_recipe

    if steps and minutes:
        raise RequestError("give --steps or --minutes, not both")
    options.require_dataset(captions, images)
    if not all(map(importlib.util.find_spec, ("torch", "accelerate"))):
        raise ModelError('training needs the train extra: pip install ".[train]"')
    settings = read_recipe(recipe)
    photos = read_captions(captions, images, split, default_split="train")[:limit]

    from tellwise.training.adapter import train_adapter

    made = train_adapter(
        default_base(),
        photos,
        out,
        settings,
        steps=steps,
        minutes=minutes,
        seed=seed,
        device=device,
    )
    complain(f"Trained for {made} steps on {len(photos)} photos. Use it with --model {out}")

"""The `train` commands."""

import importlib.util
from pathlib import Path
from typing import Annotated

import typer

from tellwise.cli import options
from tellwise.cli.output import complain
from tellwise.errors import ModelError, RequestError

app = typer.Typer(no_args_is_help=True, help="Train a model on your own captions.")


@app.command("adapter", help="Adapt captions to yours.")
@app.command("region-adapter", help="Adapt the phrases for boxes; it needs --regions.")
@app.command("fusion-adapter", help="Adapt dense descriptions to your long captions.")
def adapter(
    context: typer.Context,
    out: Annotated[
        Path,
        typer.Option(
            file_okay=False, help="The folder to write, for --model. A run in it is resumed."
        ),
    ],
    captions: options.Captions = None,
    images: options.ImageFolder = None,
    regions: options.Regions = None,
    region_images: options.RegionImages = None,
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
    from tellwise.datasets import read_captions, read_regions
    from tellwise.engine.adapter import Role
    from tellwise.engine.base import default_base
    from tellwise.training import courses
    from tellwise.training.recipe import read_recipe

    role = Role(str(context.info_name))
    if steps and minutes:
        raise RequestError("give --steps or --minutes, not both")
    if not all(map(importlib.util.find_spec, ("torch", "accelerate"))):
        raise ModelError('training needs the train extra: pip install ".[train]"')
    settings = read_recipe(recipe)
    if role is Role.REGION:
        source = options.region_dataset(regions, region_images or images)
        course = courses.region_course(read_regions(*source)[:limit])
    else:
        options.require_dataset(captions, images)
        photos = read_captions(captions, images, split, default_split="train")[:limit]
        course = (courses.caption_course if role is Role.CAPTION else courses.fusion_course)(photos)

    from tellwise.training.adapter import train_adapter

    made = train_adapter(
        default_base(),
        course,
        out,
        settings,
        steps=steps,
        minutes=minutes,
        seed=seed,
        device=device,
    )
    complain(f"Trained for {made} steps on {len(course.paths)} photos. Use it with --model {out}")

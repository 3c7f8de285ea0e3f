"""The `train` commands."""

from __future__ import annotations

import importlib.util
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tellwise.cli import options
from tellwise.cli.output import complain
from tellwise.errors import ModelError, RequestError

if TYPE_CHECKING:
    from tellwise.datasets import Photo, RegionPhoto

app = typer.Typer(no_args_is_help=True, help="Train a model on your own captions.")

_MOST_VALIDATION_PHOTOS = 500


def _held_out(text: str, **kind: Any) -> Any:
    return typer.Option(exists=True, help=text, rich_help_panel="Validation", **kind)


Out = Annotated[
    Path,
    typer.Option(file_okay=False, help="The folder to write, for --model. A run in it is resumed."),
]
PaperRecipe = Annotated[
    str, typer.Option(metavar="NAME|FILE", help="cpu, paper (as published), or a TOML file.")
]
Steps = Annotated[int | None, typer.Option(min=1, help="Train for this many steps.")]
Minutes = Annotated[
    float | None, typer.Option(min=0.01, help="Or for this long, not counting encoding.")
]
Seed = Annotated[int, typer.Option(min=0, max=2**32, help="Fixes every random choice.")]
ValCaptions = Annotated[Path | None, _held_out("Held-out captions; of splits, `val` is taken.")]
ValImages = Annotated[Path | None, _held_out("Their photos, if not in --images.", file_okay=False)]
ValRegions = Annotated[Path | None, _held_out("Held-out phrases on boxes.", dir_okay=False)]
ValRegionImages = Annotated[
    Path | None, _held_out("Their photos, if not in --region-images.", file_okay=False)
]


@app.command("adapter", help="Adapt captions to yours.")
@app.command("region-adapter", help="Adapt the phrases for boxes; it needs --regions.")
@app.command("fusion-adapter", help="Adapt dense descriptions to your long captions.")
def adapter(
    context: typer.Context,
    out: Out,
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
    steps: Steps = None,
    minutes: Minutes = None,
    seed: Seed = 0,
    device: options.Device = "auto",
    val_captions: ValCaptions = None,
    val_images: ValImages = None,
    val_regions: ValRegions = None,
    val_region_images: ValRegionImages = None,
) -> None:
    from tellwise.models.engine.adapter import Role
    from tellwise.models.engine.base import default_base
    from tellwise.training import courses
    from tellwise.training.recipe import read_recipe

    role = Role(str(context.info_name))
    _check(steps, minutes)
    settings = read_recipe(recipe)
    if role is Role.REGION:
        boxed = _regions(regions, region_images or images, val_regions, val_region_images, limit)
        course = courses.region_course(boxed[0])
        held_out = courses.region_course(boxed[1]) if boxed[1] else None
    else:
        photos, checked = _photos(captions, images, split, val_captions, val_images, limit)
        course_of = courses.caption_course if role is Role.CAPTION else courses.fusion_course
        course, held_out = course_of(photos), course_of(checked)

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
        validation=held_out,
    )
    _report(made, len(course.paths), out)


@app.command("maskpredict", help="Kastner et al.: length and imageability, by mask-predict.")
@app.command("attend", help="Biswas et al.: an LSTM that attends to a grid and to objects.")
def captioning_model(
    context: typer.Context,
    out: Out,
    captions: options.Captions = None,
    images: options.ImageFolder = None,
    split: options.Split = None,
    limit: options.Limit = None,
    recipe: PaperRecipe = "cpu",
    steps: Steps = None,
    minutes: Minutes = None,
    seed: Seed = 0,
    device: options.Device = "auto",
    val_captions: ValCaptions = None,
    val_images: ValImages = None,
) -> None:
    _check(steps, minutes)
    photos, checked = _photos(captions, images, split, val_captions, val_images, limit)

    from tellwise.models.papers.attend.recipe import RECIPES as ATTEND
    from tellwise.models.papers.maskpredict.recipe import RECIPES as MASKPREDICT
    from tellwise.training.attend import train_attend
    from tellwise.training.maskpredict import train_maskpredict
    from tellwise.training.papers import Options
    from tellwise.training.recipe import read_paper_recipe

    run = Options(out, steps, minutes, seed, device)
    if context.info_name == "attend":
        made = train_attend(photos, checked, read_paper_recipe(recipe, ATTEND), run)
    else:
        made = train_maskpredict(photos, checked, read_paper_recipe(recipe, MASKPREDICT), run)
    _report(made, len(photos), out)


@app.command(help="Khurram et al.: describes regions, then fuses them. It needs --regions too.")
def densecaptionnet(
    out: Out,
    captions: options.Captions = None,
    images: options.ImageFolder = None,
    regions: options.Regions = None,
    region_images: options.RegionImages = None,
    attributes: options.Attributes = None,
    iapr: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="IAPR TC-12's folder of annotations."),
    ] = None,
    split: options.Split = None,
    limit: options.Limit = None,
    recipe: PaperRecipe = "cpu",
    steps: Steps = None,
    minutes: Minutes = None,
    seed: Seed = 0,
    device: options.Device = "auto",
    val_captions: ValCaptions = None,
    val_images: ValImages = None,
    val_regions: ValRegions = None,
    val_region_images: ValRegionImages = None,
) -> None:
    from tellwise.datasets import read_attributes, read_captions

    _check(steps, minutes)
    folder = region_images or images
    boxed, checked_boxes = _regions(regions, folder, val_regions, val_region_images, limit)
    photos, checked = _photos(captions, images, split, val_captions, val_images, limit)
    attributed = read_attributes(attributes, folder)[:limit] if attributes and folder else []
    described = read_captions(iapr, None, need_files=False)[:limit] if iapr else []

    from tellwise.models.papers.densecaptionnet.recipe import RECIPES
    from tellwise.training.densecaptionnet import Data, train_densecaptionnet
    from tellwise.training.papers import Options
    from tellwise.training.recipe import read_paper_recipe

    made = train_densecaptionnet(
        Data(photos, boxed, attributed, [it.text for each in described for it in each.captions]),
        Data(checked, checked_boxes),
        read_paper_recipe(recipe, RECIPES),
        Options(out, steps, minutes, seed, device),
    )
    _report(made, len({photo.path for photo in photos} | {photo.path for photo in boxed}), out)


def _check(steps: int | None, minutes: float | None) -> None:
    if steps and minutes:
        raise RequestError("give --steps or --minutes, not both")
    if not all(map(importlib.util.find_spec, ("torch", "accelerate", "tensorboard"))):
        raise ModelError('training needs the train extra: pip install ".[train]"')


def _photos(
    captions: Path | None,
    images: Path | None,
    split: str | None,
    val_captions: Path | None,
    val_images: Path | None,
    limit: int | None,
) -> tuple[list[Photo], list[Photo]]:
    """To train on, and to validate on."""
    from tellwise.datasets import read_captions

    options.require_dataset(captions, images)
    photos = read_captions(captions, images, split, default_split="train")[:limit]
    if not (val_captions or val_images):
        return photos, []
    checked = read_captions(val_captions, val_images or images, default_split="val")
    return photos, checked[:limit][:_MOST_VALIDATION_PHOTOS]


def _regions(
    regions: Path | None,
    images: Path | None,
    val_regions: Path | None,
    val_images: Path | None,
    limit: int | None,
) -> tuple[list[RegionPhoto], list[RegionPhoto]]:
    from tellwise.datasets import read_regions

    file, folder = options.region_dataset(regions, images)
    checked = read_regions(val_regions, val_images or folder) if val_regions else []
    return read_regions(file, folder)[:limit], checked[:limit][:_MOST_VALIDATION_PHOTOS]


def _report(steps: int, photos: int, out: Path) -> None:
    complain(f"Trained for {steps} steps on {photos} photos. Use it with --model {out}")

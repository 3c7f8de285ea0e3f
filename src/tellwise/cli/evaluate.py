"""The `evaluate` command."""

from __future__ import annotations

import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tellwise.cli import options
from tellwise.cli.output import complain, print_json
from tellwise.errors import RequestError
from tellwise.request import LEVELS, Request

if TYPE_CHECKING:
    from tellwise.evaluation.report import Figures


def evaluate(
    context: typer.Context,
    captions: options.Captions = None,
    images: options.ImageFolder = None,
    instances: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="COCO boxes, for CHAIR and object recall."),
    ] = None,
    results: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True,
            dir_okay=False,
            help="Score this COCO results file, not a model; with --dial, five, level 1 first.",
        ),
    ] = None,
    dial: Annotated[
        bool, typer.Option("--dial", help="Caption at all five levels: variety, range and RMSE.")
    ] = False,
    meteor: Annotated[bool, typer.Option(help="METEOR is slow, and needs Java.")] = True,
    split: options.Split = None,
    limit: options.Limit = None,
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
    json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with every photo's caption and scores.")
    ] = False,
) -> None:
    """Score a model's captions, or a results file, against reference captions."""
    from tellwise.datasets import read_captions, read_instances
    from tellwise.engine.model import Engine
    from tellwise.evaluation import report, run
    from tellwise.language.scoring import open_lexicon
    from tellwise.metrics.overlap import require_scorers

    request = Request.of(**options.style_of(context))
    conditions = (
        {f"level_{level}": replace(request, level=level) for level in LEVELS}
        if dial
        else {"captions": request}
    )
    options.require_dataset(captions, images)
    if dial and imageability:
        raise RequestError("--dial sets the imageability itself")
    if results and (model or len(results) != len(conditions)):
        raise RequestError("give one --results file (five with --dial), and no --model with it")
    require_scorers()
    ratings = open_lexicon(options.ratings_of(lexicon, lexicon_scale))

    photos = read_captions(captions, images, split, default_split="test", need_files=not results)
    if results:
        known = len(photos)
        photos, written = run.captions_from_files(results, photos, limit)
        if len(photos) < known:
            complain(f"Scoring {len(photos)} of the {known} photos that have references")
    photos = photos[:limit]
    labels = report.labels_for(photos, read_instances(instances)) if instances else None
    asked = [[each] * len(photos) for each in conditions.values()]
    if not results:
        paths = [photo.path for photo in photos]
        written = run.caption_photos(Engine.open(model, device), paths, asked, ratings)

    sections = {
        name: report.quality(texts, photos, labels, meteor=meteor)
        | report.control(texts, requests, ratings)
        for name, texts, requests in zip(conditions, written, asked, strict=True)
    }
    if dial:
        sections["dial"] = report.dial(written, ratings)
    if json:
        texts = dict(zip(conditions, written, strict=True))
        print_json(_as_record(sections, [photo.id for photo in photos], texts))
    else:
        _show(sections, len(photos))


def _show(sections: dict[str, Figures], photos: int) -> None:
    for name, figures in sections.items():
        print(f"{name.replace('_', ' ')} ({photos} photos, 95% bootstrap intervals)")
        for figure, measure in figures.items():
            print(f"  {figure:20}{measure.value:7.3f}  [{measure.low:.3f}, {measure.high:.3f}]")


def _as_record(
    sections: dict[str, Figures], ids: list[str], texts: dict[str, list[str]]
) -> dict[str, object]:
    def number(value: float) -> float | None:
        return None if math.isnan(value) else value

    return {
        name: {
            "figures": {
                figure: {part: number(getattr(measure, part)) for part in ("value", "low", "high")}
                for figure, measure in figures.items()
            },
            "photos": [
                {"image_id": photo_id}
                | ({"caption": texts[name][index]} if name in texts else {})
                | {figure: measure.per_photo[index] for figure, measure in figures.items()}
                for index, photo_id in enumerate(ids)
            ],
        }
        for name, figures in sections.items()
    }

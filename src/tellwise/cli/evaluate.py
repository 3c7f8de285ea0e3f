"""The `evaluate` command."""

from __future__ import annotations

import math
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tellwise.cli import options
from tellwise.cli.output import complain, print_json
from tellwise.errors import RequestError
from tellwise.request import DENSE_WORDS, LEVELS, Request, candidate_count

if TYPE_CHECKING:
    from tellwise.evaluation.report import Figures

_EXCLUSIVE = {
    "dial": ("imageability", "candidates"),
    "results": ("model", "candidates", "regions"),
    "dense": ("candidates",),
    "spice": ("candidates",),
}


@options.styled()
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
            metavar="FILE",
            help="Score this COCO results file, not a model; with --dial, five, level 1 first.",
        ),
    ] = None,
    dial: Annotated[
        bool, typer.Option("--dial", help="Caption at all five levels: variety, range and RMSE.")
    ] = False,
    candidates: Annotated[
        int | None,
        typer.Option(metavar="K", help="Compare the rankers and the oracles on K candidates."),
    ] = None,
    pools: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="Keep those candidates in this file, and reuse them."),
    ] = None,
    dense: Annotated[bool, typer.Option("--dense", help="Score `describe`'s sentences.")] = False,
    regions: options.Regions = None,
    region_images: options.RegionImages = None,
    attributes: options.Attributes = None,
    meteor: Annotated[bool, typer.Option(help="METEOR is slow, and needs Java.")] = True,
    spice: Annotated[
        bool, typer.Option("--spice", help="Add SPICE. It asks before its 400 MB download.")
    ] = False,
    split: options.Split = None,
    limit: options.Limit = None,
    model: options.Model = None,
    device: options.Device = "auto",
    lexicon: options.LexiconFile = None,
    lexicon_scale: options.LexiconScale = None,
    json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with every photo's caption and scores.")
    ] = False,
) -> None:
    """Score a model's captions, or a results file, against reference captions."""
    from tellwise.datasets import read_attributes, read_captions, read_instances, read_regions
    from tellwise.evaluation import report, run
    from tellwise.evaluation.rankers import format_table_two, table_two
    from tellwise.evaluation.regions import region_figures
    from tellwise.language.scoring import open_lexicon
    from tellwise.metrics.overlap import require_scorers
    from tellwise.scene import Models

    style = options.style_of(context)
    request = Request.of(DENSE_WORDS, **style) if dense else Request.of(**style)
    conditions = (
        {f"level_{level}": replace(request, level=level) for level in LEVELS}
        if dial
        else {"captions": request}
    )
    _check_modes(context, results_wanted=len(conditions))
    require_scorers()
    if spice:
        _offer_spice()
    ratings = open_lexicon(options.ratings_of(lexicon, lexicon_scale))
    models, record = Models(model, device), {}

    if regions:
        file, folder = options.region_dataset(regions, region_images or images)
        boxed = read_regions(file, folder)[:limit]
        attributed = read_attributes(attributes, folder) if attributes else []
        sections = region_figures(models, boxed, ratings, meteor=meteor, attributed=attributed)
        record = {name: {"figures": summary_of(figures)} for name, figures in sections.items()}
        if not json:
            show_figures(sections)
        if not captions:
            return print_json(record) if json else None

    options.require_dataset(captions, images)
    photos = read_captions(captions, images, split, default_split="test", need_files=not results)
    if results:
        known = len(photos)
        photos, written = run.captions_from_files(results, photos, limit)
        if len(photos) < known:
            complain(f"Scoring {len(photos)} of the {known} photos that have references")
    photos = photos[:limit]
    paths = [photo.path for photo in photos]
    labels = report.labels_for(photos, read_instances(instances)) if instances else None
    asked = [[each] * len(photos) for each in conditions.values()]
    if candidates is not None:
        found = run.gather_pools(
            models, photos, request, candidate_count(candidates), ratings, pools
        )
        table = table_two(found, [[it.text for it in photo.captions] for photo in photos], labels)
        rankers = {"rows": list(map(asdict, table.rows)), "gain": summary_of(table.gain)}
        return print_json(record | {"rankers": rankers}) if json else print(format_table_two(table))
    if dense and not results:
        written = [
            run.describe_photos(models, paths, each, ratings) for each in conditions.values()
        ]
    elif not results:
        written = run.caption_photos(models, paths, asked, ratings)

    sections = {
        name: report.quality(texts, photos, labels, meteor=meteor, spice=spice)
        | report.control(texts, requests, ratings)
        | (report.repetition(texts) if dense else {})
        for name, texts, requests in zip(conditions, written, asked, strict=True)
    }
    if dial:
        sections["dial"] = report.dial(written, ratings)
    texts = dict(zip(conditions, written, strict=True))
    ids = [photo.id for photo in photos]
    return print_json(record | _as_record(sections, ids, texts)) if json else show_figures(sections)


def _check_modes(context: typer.Context, results_wanted: int) -> None:
    values = {**context.params, **options.style_of(context)}
    given = {name for name, value in values.items() if value not in (None, False, (), [])}
    for one, others in _EXCLUSIVE.items():
        if one in given and (clash := given.intersection(others)):
            raise RequestError(f"--{one} does not go with --{min(clash)}")
    if "pools" in given and "candidates" not in given:
        raise RequestError("--pools needs --candidates")
    if "attributes" in given and "regions" not in given:
        raise RequestError("--attributes needs --regions")
    if "results" in given and len(context.params["results"]) != results_wanted:
        raise RequestError("give one --results file, or five with --dial")


def _offer_spice() -> None:
    from tellwise.metrics import spice

    if spice.is_installed():
        return
    complain(f"{spice.DOWNLOAD}.")
    if not (sys.stdin.isatty() and typer.confirm("Download it now?", err=True)):
        raise RequestError("SPICE's parser is not there; agree to its download once, in a terminal")
    spice.install()


def show_figures(sections: dict[str, Figures]) -> None:
    for name, figures in sections.items():
        count = len(next(iter(figures.values())).per_photo)
        scored = f"{count} {'boxes' if name == 'given_boxes' else 'photos'}"
        print(f"{name.replace('_', ' ')} ({scored}, 95% bootstrap intervals)")
        for figure, measure in figures.items():
            print(f"  {figure:20}{measure.value:7.3f}  [{measure.low:.3f}, {measure.high:.3f}]")


def summary_of(figures: Figures) -> dict[str, object]:
    def number(value: float) -> float | None:
        return None if math.isnan(value) else value

    return {
        figure: {part: number(getattr(measure, part)) for part in ("value", "low", "high")}
        for figure, measure in figures.items()
    }


def _as_record(
    sections: dict[str, Figures], ids: list[str], texts: dict[str, list[str]]
) -> dict[str, object]:
    return {
        name: {
            "figures": summary_of(figures),
            "photos": [
                {"image_id": photo_id}
                | ({"caption": texts[name][index]} if name in texts else {})
                | {figure: measure.per_photo[index] for figure, measure in figures.items()}
                for index, photo_id in enumerate(ids)
            ],
        }
        for name, figures in sections.items()
    }

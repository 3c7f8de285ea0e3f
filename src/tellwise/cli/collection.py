"""The `batch`, `export`, `status` and `restore` commands."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from tellwise.cli import options
from tellwise.cli.output import complain
from tellwise.errors import RequestError

if TYPE_CHECKING:
    from tellwise.captioner import Captioner
    from tellwise.collection.export.outputs import Outputs


def _files(text: str, *names: str, metavar: str | None = None) -> Any:
    return Option(*names, help=text, metavar=metavar, rich_help_panel="Files", show_default=False)


Folder = Annotated[Path, Argument(metavar="FOLDER", help="Photos, at any depth.")]
Db = Annotated[
    Path | None,
    Option(dir_okay=False, metavar="FILE", help="The collection, if not in your data folder."),
]
Include = Annotated[
    list[str] | None, Option(metavar="PATTERN", help="Take only these files or folders.")
]
Exclude = Annotated[
    list[str] | None, Option(metavar="PATTERN", help="Pass over these files or folders.")
]
Write = Annotated[
    list[str] | None,
    _files("txt, caption, xmp, jsonl, coco, csv or html; repeatable.", metavar="FORMAT"),
]
Out = Annotated[Path | None, _files("Where jsonl, coco, csv or html goes.", metavar="FILE")]
Overwrite = Annotated[
    bool, _files("Replace people's text too, keeping it for `restore`.", "--overwrite")
]
XmpPlace = Annotated[
    str | None,
    _files("stem (photo.xmp, the default), full-name (photo.jpg.xmp) or embed.", metavar="PLACE"),
]
XmpDescription = Annotated[
    bool, _files("Also fill dc:description if the photo has no caption.", "--xmp-description")
]
XmpKeywords = Annotated[bool, _files("Also merge checked tags into dc:subject.", "--xmp-keywords")]
Dense = Annotated[bool, Option("--dense", help="Write a detailed sentence, as `describe` does.")]
Tags = Annotated[bool, Option("--tags", help="Write tags, as `tags` does.")]
Redo = Annotated[bool, Option("--redo", help="Refresh Tellwise's own untouched text.")]
Index = Annotated[
    bool | None,
    Option(
        "--index/--no-index",
        help="Also index the photos for `search`; by default, if the folder has been searched.",
        show_default=False,
    ),
]
DryRun = Annotated[bool, Option("--dry-run", help="Show the plan, and change nothing.")]
Ray = Annotated[
    str | None,
    Option(
        metavar="ADDRESS",
        help="Run on Ray (local, auto or HOST:PORT), over photos and .tar shards, and write"
        " parquet or jsonl into the folder --out.",
        rich_help_panel="Cluster",
    ),
]
Workers = Annotated[
    int | None,
    Option(min=1, metavar="N", help="Models at once; as many as fit.", rich_help_panel="Cluster"),
]


@options.styled()
def batch(
    context: typer.Context,
    folder: Folder,
    candidates: options.Candidates = None,
    rank: options.Rank = None,
    focus: options.Focus = None,
    ignore: options.Ignore = None,
    dense: Dense = False,
    tags: Tags = False,
    top: options.Top = None,
    redo: Redo = False,
    index: Index = None,
    dry_run: DryRun = False,
    include: Include = None,
    exclude: Exclude = None,
    db: Db = None,
    write: Write = None,
    out: Out = None,
    overwrite: Overwrite = False,
    xmp_place: XmpPlace = None,
    xmp_description: XmpDescription = False,
    xmp_keywords: XmpKeywords = False,
    ray: Ray = None,
    workers: Workers = None,
    model: options.Model = None,
    device: options.Device = "auto",
    lexicon: options.LexiconFile = None,
    lexicon_scale: options.LexiconScale = None,
    json: options.Json = False,
) -> None:
    """Caption every photo in a folder. Run it again to resume, or to add new photos."""
    from tellwise.cli import summaries
    from tellwise.collection.batch.job import BatchJob
    from tellwise.collection.batch.plan import plan_of
    from tellwise.collection.batch.run import Batch
    from tellwise.collection.export.keywords import tag_along
    from tellwise.collection.export.survey import surveying
    from tellwise.collection.index.indexer import index_along
    from tellwise.collection.report import Report
    from tellwise.collection.scan.selection import Selection
    from tellwise.collection.store import embeddings
    from tellwise.collection.store.collection import Collection

    if ray is not None:
        from tellwise.cli.cluster import batch_on_ray

        raise typer.Exit(int(bool(batch_on_ray(context, folder).failed)))
    if workers:
        raise RequestError("--workers needs --ray; on one machine, use --ray local")
    ratings = options.ratings_of(lexicon, lexicon_scale)
    job = BatchJob(options.choices_of(context), model, lexicon, dense, redo, _outputs_of(context))
    job = replace(job, tags=options.tags_of(context))
    open_model = _opener(model, device=device, lexicon=ratings)
    selection, report = Selection(include or (), exclude or ()), Report()
    with (
        Collection(folder, db, scratch=dry_run) as collection,
        surveying(collection, job.outputs, selection, report) as survey,
    ):
        _warn(folder, survey.documents.warnings)
        if not dry_run:
            summaries.warn_ahead(folder, report)
        plan = plan_of(survey, job.with_taste_of(collection))
        if dry_run:
            summaries.show_plan(folder, survey, plan, as_json=json)
        else:
            with summaries.following(folder, survey, plan, as_json=json) as on_caption:
                Batch(survey, plan, open_model, on_caption).run()
                if xmp_keywords:
                    tag_along(survey, open_model, job.settings)
                    survey.write_all()
                if embeddings.exists(collection) if index is None else index:
                    index_along(survey, device)
    raise typer.Exit(int(bool(report.failed)))


def export(
    context: typer.Context,
    folder: Folder,
    write: Write = None,
    out: Out = None,
    overwrite: Overwrite = False,
    xmp_place: XmpPlace = None,
    xmp_description: XmpDescription = False,
    xmp_keywords: XmpKeywords = False,
    include: Include = None,
    exclude: Exclude = None,
    db: Db = None,
) -> None:
    """Write a folder's stored captions to files. Only --xmp-keywords may run a model."""
    from tellwise.cli import summaries
    from tellwise.collection.export.outputs import FORMATS
    from tellwise.collection.export.run import export
    from tellwise.collection.scan.selection import Selection
    from tellwise.collection.store.collection import Collection

    if not (outputs := _outputs_of(context)).formats:
        raise RequestError(f"say what to --write: {', '.join(FORMATS)}")
    with Collection(folder, db, create=False) as collection:
        report = export(collection, outputs, Selection(include or (), exclude or ()), _opener())
    _warn(folder, report.warnings)
    summaries.show_export(folder, report)
    raise typer.Exit(int(bool(report.failed)))


def status(
    folder: Folder = Path(),
    db: Db = None,
    json: Annotated[bool, Option("--json", help="Print it as one line of JSON.")] = False,
) -> None:
    """Summarise a folder's collection. It changes nothing, and works during a batch."""
    from tellwise.cli import summaries
    from tellwise.cli.output import print_json
    from tellwise.collection.status import status_of
    from tellwise.collection.store.collection import Collection

    with Collection(folder, db, create=db is None, scratch=True) as collection:
        (print_json if json else summaries.show_status)(status_of(collection))


def restore(
    folder: Folder, include: Include = None, exclude: Exclude = None, db: Db = None
) -> None:
    """Put back the text that --overwrite replaced."""
    from tellwise.cli import summaries
    from tellwise.collection.export.restore import restore
    from tellwise.collection.scan.selection import Selection
    from tellwise.collection.store.collection import Collection

    with Collection(folder, db, create=False) as collection:
        report = restore(collection, Selection(include or (), exclude or ()))
    summaries.show_restore(folder, report)
    raise typer.Exit(int(bool(report.failed)))


def _opener(model: str | None = None, **options: Any) -> Callable[[], "Captioner"]:
    """The model is imported and loaded only if it turns out to be needed, and then once."""

    @cache
    def open_model() -> "Captioner":
        from tellwise.captioner import Captioner

        return Captioner(model, **options)

    return open_model


def _warn(folder: Path, warnings: dict[str, str]) -> None:
    for path, warning in warnings.items():
        complain(f"warning: {folder / path}: {warning}")


def _outputs_of(context: typer.Context) -> "Outputs":
    from tellwise.collection.export.outputs import Outputs, format_names

    given = context.params
    return Outputs(
        format_names(given["write"] or ()),
        given["overwrite"],
        Path(given["out"]) if given["out"] else None,
        given["xmp_place"],
        given["xmp_description"],
        given["xmp_keywords"],
    )

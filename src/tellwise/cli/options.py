"""The options that several commands share."""

import inspect
import re
from collections.abc import Callable, Container, Iterable, Mapping
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast, get_args

from typer import Argument, Context, Option

from tellwise.errors import RequestError
from tellwise.request import MOST_CANDIDATES, STYLE_OPTIONS, STYLE_TYPES, USUAL_TAGS, Choices, Style

if TYPE_CHECKING:
    from tellwise.captioner import Captioner


_Command = Callable[..., None]
# A style option's parameter is named apart, as commands already have a `context`.
_STYLE = "style_"


def styled(
    *,
    only: Container[str] = STYLE_OPTIONS,
    without: Container[str] = (),
    helps: Mapping[str, str] | None = None,
    **defaults: Any,
) -> Callable[[_Command], _Command]:
    """Gives a command a flag for each style option. It reads their values with `style_of`."""
    flags = [
        _style_flag(name, (helps or {}).get(name), defaults.get(name))
        for name in STYLE_OPTIONS
        if name in only and name not in without
    ]

    def decorate(command: _Command) -> _Command:
        @wraps(command)
        def with_style(**given: Any) -> None:
            command(**{name: v for name, v in given.items() if not name.startswith(_STYLE)})

        signature = inspect.signature(command, eval_str=True)
        parameters = [*signature.parameters.values(), *flags]
        with_style.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        with_style.__annotations__ = {each.name: each.annotation for each in parameters}
        return with_style

    return decorate


def _style_flag(name: str, text: str | None, default: Any) -> inspect.Parameter:
    option, types = STYLE_OPTIONS[name], get_args(STYLE_TYPES[name])
    kind: Any = list[str] if Iterable[str] in types else str if str in types else types[0]
    flag = name.replace("_", "-")
    declared = Option(
        f"--{flag}/--no-{flag}" if kind is bool else f"--{flag}",
        help=text or option.help,
        metavar=option.metavar,
        rich_help_panel="Style",
        show_default=False,
    )
    return inspect.Parameter(
        _STYLE + name,
        inspect.Parameter.KEYWORD_ONLY,
        default=default,
        annotation=Annotated[kind | None, declared],
    )


Candidates = Annotated[
    int | None, Option(metavar="K", help=f"Show the best K captions, up to {MOST_CANDIDATES}.")
]
Top = Annotated[int | None, Option(metavar="N", help=f"At most N tags; {USUAL_TAGS} by default.")]
Rank = Annotated[
    str | None,
    Option(metavar="NAME", help="learned (the default), likelihood, match, bow or tfidf."),
]
Focus = Annotated[
    list[str] | None, Option(metavar="X,Y,W,H", help="Turn toward this box, in pixels; repeatable.")
]
Ignore = Annotated[
    list[str] | None, Option(metavar="X,Y,W,H", help="Leave out what is in this box; repeatable.")
]

Images = Annotated[list[str], Argument(metavar="IMAGE", help="Image files.")]
Json = Annotated[bool, Option("--json", help="Print one line of JSON an input.")]
Model = Annotated[
    str | None,
    Option(
        metavar="FOLDER|NAME",
        help="From `tellwise train`; or base, hf:NAME or a server's URL#NAME.",
    ),
]
Device = Annotated[str, Option(metavar="NAME", help="auto, cpu, cuda, cuda:N, mps or torch-cpu.")]
LexiconFile = Annotated[
    Path | None,
    Option("--lexicon", exists=True, dir_okay=False, help="People's word ratings, used first."),
]
LexiconScale = Annotated[
    str | None, Option(metavar="LO-HI", help="The scale of those ratings, if it is not clear.")
]

Captions = Annotated[
    Path | None,
    Option(exists=True, help="COCO or Karpathy JSON, a Flickr token file, JSON Lines or CSV."),
]
ImageFolder = Annotated[
    Path | None,
    Option(
        "--images",
        exists=True,
        file_okay=False,
        help="The photos; alone, a folder with .txt sidecars or a metadata file.",
    ),
]
Regions = Annotated[
    Path | None,
    Option(exists=True, dir_okay=False, help="Phrases on boxes, in Visual Genome's JSON layout."),
]
RegionImages = Annotated[
    Path | None, Option(exists=True, file_okay=False, help="Their photos, if not in --images.")
]
Attributes = Annotated[
    Path | None,
    Option(exists=True, dir_okay=False, help="Visual Genome's attributes.json, for those photos."),
]
Split = Annotated[str | None, Option(metavar="NAME", help="Which split, if the file has several.")]
Limit = Annotated[int | None, Option(min=1, metavar="PHOTOS", help="Use only the first photos.")]


def style_of(context: Context) -> Style:
    """Those of the running command's options that make up a request."""
    names = (name for name in STYLE_OPTIONS if _STYLE + name in context.params)
    return cast(Style, {name: context.params[_STYLE + name] for name in names})


def choices_of(context: Context) -> Choices:
    """The same with the candidates, ranker and boxes."""
    names = Choices.__annotations__.keys() & context.params.keys()
    return cast(Choices, {**style_of(context), **{name: context.params[name] for name in names}})


def tags_of(context: Context) -> int | None:
    """How many tags a batch writes in place of a sentence, if it does."""
    wanted, top = context.params["tags"], context.params["top"]
    if top is not None and not wanted:
        raise RequestError("--top needs --tags")
    return (USUAL_TAGS if top is None else top) if wanted else None


def captioner_of(context: Context) -> "Captioner":
    from tellwise.captioner import Captioner

    given = context.params
    lexicon = given["lexicon"] and Path(given["lexicon"])
    ratings = ratings_of(lexicon, given["lexicon_scale"])
    return Captioner(given["model"], device=given["device"], lexicon=ratings)


def ratings_of(file: Path | None, scale: str | None) -> dict[str, float]:
    from tellwise.language.ratings import read_ratings

    if file is None:
        if scale:
            raise RequestError("--lexicon-scale needs --lexicon")
        return {}
    if scale is None:
        return read_ratings(file)
    if not (limits := re.fullmatch(r"(-?\d+(?:\.\d+)?)-(\d+(?:\.\d+)?)", scale.strip())):
        raise RequestError(f"--lexicon-scale must look like 1-7, not {scale!r}")
    return read_ratings(file, (float(limits[1]), float(limits[2])))


def require_dataset(captions: Path | None, images: Path | None) -> None:
    if not (captions or images):
        raise RequestError("give --captions, --images or both")


def region_dataset(regions: Path | None, images: Path | None) -> tuple[Path, Path]:
    if not (regions and images):
        raise RequestError("give --regions, and their photos' folder as --region-images")
    return regions, images

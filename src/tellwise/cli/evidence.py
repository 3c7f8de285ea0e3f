"""The `explain` and `describe` commands."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from tellwise.boxes import written
from tellwise.cli import options
from tellwise.cli.output import printable
from tellwise.cli.reporting import each_of, report
from tellwise.errors import RequestError
from tellwise.results import Description, Explanation
from tellwise.storage import replacing

if TYPE_CHECKING:
    from PIL import Image

_Result = TypeVar("_Result", Explanation, Description)
_PICTURE_KINDS = (".png", ".jpg", ".jpeg", ".webp")
_DRAWN_SIDE = 1024

Out = Annotated[
    Path | None,
    typer.Option(metavar="PICTURE", help="Draw the result as this PNG, or into this folder."),
]


@options.styled()
def explain(
    context: typer.Context,
    images: options.Images,
    caption: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Explain this, not a caption of our own.")
    ] = None,
    method: Annotated[
        str, typer.Option(metavar="NAME", help="attention, or grad-cam (needs PyTorch).")
    ] = "attention",
    out: Out = None,
    model: options.Model = None,
    device: options.Device = "auto",
    lexicon: options.LexiconFile = None,
    lexicon_scale: options.LexiconScale = None,
    json: options.Json = False,
) -> None:
    """Show where each thing in a caption is, and flag what the image does not bear out."""
    from tellwise.drawing import draw_explanation

    captioner, style = options.captioner_of(context), options.style_of(context)
    answer = _drawing(
        lambda image: captioner.explain(image, caption, method=method, **style),
        draw_explanation,
        _pictures(images, out),
    )
    report(images, each_of(images, answer), None if json else _headed(images, _show_groundings))


@options.styled(
    helps={"words": "20 to 150; over 60 make a paragraph. By default, as many as it is sure of."}
)
def describe(
    context: typer.Context,
    images: options.Images,
    box: Annotated[
        list[str] | None,
        typer.Option(metavar="X,Y,W,H", help="Describe this box, not those found; repeatable."),
    ] = None,
    upright: Annotated[
        bool, typer.Option("--upright", help="First turn a sideways or upside-down photo.")
    ] = False,
    out: Out = None,
    model: options.Model = None,
    device: options.Device = "auto",
    lexicon: options.LexiconFile = None,
    lexicon_scale: options.LexiconScale = None,
    json: options.Json = False,
) -> None:
    """Describe each image region by region, and fuse that into one detailed sentence."""
    from tellwise.drawing import draw_description
    from tellwise.vision.upright import turned

    captioner, style = options.captioner_of(context), options.style_of(context)
    answer = _drawing(
        lambda image: captioner.describe(image, boxes=box, upright=upright, **style),
        lambda picture, result: draw_description(turned(picture, result.turned), result),
        _pictures(images, out),
    )
    report(images, each_of(images, answer), None if json else _headed(images, _show_regions))


def _pictures(images: list[str], out: Path | None) -> dict[str, Path]:
    """Where each image's drawing goes."""
    if out is None:
        return {}
    if out.is_dir() or not out.suffix:
        paths = {image: out / f"{Path(image).name}.png" for image in images}
    elif out.suffix.lower() in _PICTURE_KINDS:
        paths = dict.fromkeys(images, out)
    else:
        raise RequestError(f"--out must be a folder or end in {', '.join(_PICTURE_KINDS)}")
    if len(set(paths.values())) < len(paths):
        raise RequestError("several images would share one drawing; give --out a folder")
    if {path.resolve() for path in paths.values()} & {Path(image).resolve() for image in images}:
        raise RequestError("--out would overwrite an image")
    return paths


def _drawing(
    answer: Callable[[str], _Result],
    draw: Callable[["Image.Image", _Result], "Image.Image"],
    pictures: dict[str, Path],
) -> Callable[[str], _Result]:
    from tellwise.images import load_image

    def answer_and_draw(image: str) -> _Result:
        result = answer(image)
        if image in pictures:
            with replacing(pictures[image]) as draft:
                draw(load_image(image, min_side=_DRAWN_SIDE), result).save(draft)
        return result

    return answer_and_draw


def _headed(images: list[str], show: Callable[[_Result], None]) -> Callable[[str, _Result], None]:
    def show_all(image: str, result: _Result) -> None:
        print(printable(f"{image}: {result}" if len(images) > 1 else str(result)))
        show(result)

    return show_all


def _show_groundings(result: Explanation) -> None:
    width = max((len(each.text) for each in result.groundings), default=0)
    for each in result.groundings:
        place = f"at {written(each.box)}" if each.supported and each.box else "not found"
        print(printable(f"  {each.text:{width}}  support {each.support:.2f}  {place}"))
    ends = {each.span[1] for each in result.groundings}
    for claim in (it for it in result.doubts if it.span[1] not in ends):
        print(
            printable(f"  {claim.text:{width}}  support {claim.support:.2f}  doubted {claim.kind}")
        )


def _show_regions(result: Description) -> None:
    if result.turned:
        print(f"  turned {result.turned} degrees clockwise")
    width = max((len(each.phrase) for each in result.regions), default=0)
    for number, region in enumerate(result.regions, 1):
        print(printable(f"  {number:2} {region.phrase:{width}}  at {written(region.box)}"))
    for relation in result.relations:
        subject, target = (result.regions[at].label for at in (relation.subject, relation.object))
        print(printable(f"  - {subject} {relation.predicate} {target}"))

"""The `search` command."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tellwise.cli.collection import Db, Folder
from tellwise.cli.options import Device
from tellwise.cli.output import complain, print_json, printable
from tellwise.collection.index.query import USUAL_TOP
from tellwise.errors import RequestError

if TYPE_CHECKING:
    from tellwise.results import Hit

_MOST_WARNINGS = 20


def search(
    folder: Folder,
    query: Annotated[
        list[str] | None,
        Argument(metavar="[QUERY]", help="What the photo shows, or words of its caption or name."),
    ] = None,
    like: Annotated[
        Path | None, Option(metavar="IMAGE", help="Find the photos that are like this picture.")
    ] = None,
    top: Annotated[int, Option(min=1, metavar="N", help="The most hits.")] = USUAL_TOP,
    duplicates: Annotated[
        bool, Option("--duplicates", help="List every group of copies and near-copies instead.")
    ] = False,
    no_ocr: Annotated[
        bool, Option("--no-ocr", help="Leave the text in screenshots and documents unread.")
    ] = False,
    no_update: Annotated[
        bool, Option("--no-update", help="Use the index as it is, without a look at the folder.")
    ] = False,
    db: Db = None,
    device: Device = "auto",
    json: Annotated[bool, Option("--json", help="Print a line of JSON for each hit.")] = False,
) -> None:
    """Find photos by what they show. The first search indexes the folder; it needs no captions."""
    from tellwise.collection.index.photo_index import PhotoIndex

    if duplicates == bool(query or like):
        raise RequestError("give a query or --like IMAGE, or else --duplicates")
    with PhotoIndex(folder, db, device=device, ocr=not no_ocr) as index:
        if duplicates:
            found = _show_groups(index.duplicates(update=not no_update), as_json=json)
        else:
            text = " ".join(query) if query else None
            hits = index.search(text, like=like, top=top, update=not no_update)
            found = _show_hits(hits, as_json=json)
        for path, cause in list(index.unreadable.items())[:_MOST_WARNINGS]:
            complain(f"warning: {path}: {cause}")
        if len(index.unreadable) > _MOST_WARNINGS:
            complain(f"warning: and {len(index.unreadable) - _MOST_WARNINGS:,} more")
        if no_update and (pending := index.pending()):
            complain(
                f"warning: {pending:,} of {len(index):,} photos are not indexed, so only their"
                " words can match; search once without --no-update"
            )
        if not len(index):
            complain("Nothing is indexed yet." if no_update else "No photos were found.")
        elif not found:
            nothing = "No near-duplicates" if duplicates else "Nothing matches"
            complain(f"{nothing} among {len(index):,} photo{'s' * (len(index) != 1)}.")


def _show_hits(hits: list["Hit"], *, as_json: bool) -> bool:
    for hit in hits:
        if as_json:
            print_json(asdict(hit))
        else:
            print(printable(f"{hit.score:.2f}  {hit.image}  {hit.caption or ''}".rstrip()))
    return bool(hits)


def _show_groups(groups: list[list[str]], *, as_json: bool) -> bool:
    for number, group in enumerate(groups, 1):
        for place, image in enumerate(group):
            if as_json:
                print_json({"image": image, "group": number, "copy": place > 0})
            else:
                print(f"{'  ' * (place > 0)}{printable(image)}")
    return bool(groups)

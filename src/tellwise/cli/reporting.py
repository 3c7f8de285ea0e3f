"""One result or error for each image, as text or as JSON."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import NoReturn, TypeVar

import typer

from tellwise.cli.output import complain, print_json
from tellwise.errors import CaptionWarning, ImageError
from tellwise.results import Caption, Explanation, Grid, as_record, doubts_in_words

_Result = TypeVar("_Result", bound=Caption | Grid)


def each_of(images: list[str], answer: Callable[[str], _Result]) -> Iterator[_Result | ImageError]:
    for image in images:
        try:
            with warnings.catch_warnings(action="ignore", category=CaptionWarning):
                result = answer(image)
        except ImageError as error:
            yield error
        else:
            yield result


def report(
    images: list[str],
    results: Iterable[_Result | ImageError],
    show: Callable[[str, _Result], None] | None,
) -> NoReturn:
    """Print each result with `show`, or without one as JSON, and exit."""
    failed = False
    for image, result in zip(images, results, strict=True):
        if isinstance(result, ImageError):
            failed = True
            complain(f"error: {result}")
            if not show:
                print_json({"image": image, "error": str(result)})
            continue
        for each in result.cells if isinstance(result, Grid) else [result]:
            if not each.met:
                complain(f"warning: {image}: the nearest caption misses: {'; '.join(each.unmet)}")
            if each.doubts and type(each) is not Explanation:  # which lists them itself
                complain(f"warning: {image}: doubtful: {doubts_in_words(each)}")
        if show:
            show(image, result)
        else:
            print_json({"image": image, **as_record(result)})
    raise typer.Exit(int(failed))

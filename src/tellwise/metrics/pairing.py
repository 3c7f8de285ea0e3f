"""The check that every score makes of its input."""

from collections.abc import Sized

from tellwise.errors import DataError


def check_paired(captions: Sized, **others: Sized) -> None:
    if not len(captions):
        raise DataError("there are no captions to score")
    for name, other in others.items():
        if len(other) != len(captions):
            raise DataError(f"there are {len(captions)} captions, but {name} for {len(other)}")

"""The settings of an adapter's training: a built-in recipe, or a TOML file that changes some."""

import tomllib
from dataclasses import dataclass, replace
from pathlib import Path

from tellwise.errors import DataError, RequestError


@dataclass(frozen=True)
class Recipe:
    from_scratch: bool = False
    """Otherwise it goes on from the shipped adapter of its kind, which keeps its abilities."""
    epochs: float = 3.0
    photos_per_step: int = 2
    captions_per_photo: int = 12
    learning_rate: float = 5e-4
    control_learning_rate: float = 1e-3
    int8: bool = True
    """Run the frozen layers in int8 on x86 CPUs."""


RECIPES = {
    "cpu": Recipe(),
    "scratch": Recipe(
        from_scratch=True, epochs=1.0, learning_rate=1.5e-3, control_learning_rate=8e-3
    ),
}


def read_recipe(name: str) -> Recipe:
    if name in RECIPES:
        return RECIPES[name]
    if not Path(name).is_file():
        raise RequestError(f"unknown recipe {name!r}; use {', '.join(RECIPES)} or a TOML file")
    try:
        changes = tomllib.loads(Path(name).read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise DataError(f"{name}: not readable as TOML ({error})") from error
    kinds = {name: type(value) for name, value in vars(Recipe()).items()}
    for key, value in changes.items():
        if key not in kinds:
            raise DataError(f"{name}: unknown setting {key!r}; use {', '.join(kinds)}")
        fits = type(value) is kinds[key] or (kinds[key] is float and type(value) is int)
        if not fits or not (isinstance(value, bool) or 0 < value < float("inf")):
            wanted = {bool: "true or false", int: "a whole number above 0"}
            raise DataError(f"{name}: {key} must be {wanted.get(kinds[key], 'a number above 0')}")
    return replace(RECIPES["scratch" if changes.get("from_scratch") else "cpu"], **changes)

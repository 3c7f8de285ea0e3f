"""The settings of a training: a built-in recipe, or a TOML file that changes some."""

import math
import tomllib
from collections.abc import Mapping
from dataclasses import Field, dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from tellwise.errors import DataError, RequestError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

_Recipe = TypeVar("_Recipe", bound="DataclassInstance")


@dataclass(frozen=True)
class Recipe:
    """An adapter's."""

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
    changes = _changes(name, RECIPES)
    return _changed(RECIPES["scratch" if changes.get("from_scratch") else "cpu"], changes, name)


def read_paper_recipe(name: str, recipes: Mapping[str, _Recipe]) -> _Recipe:
    """A file changes the recipe that it names as `base`, or else `cpu`."""
    if name in recipes:
        return recipes[name]
    changes = _changes(name, recipes)
    if (base := str(changes.pop("base", "cpu"))) not in recipes:
        raise DataError(f"{name}: base must be {' or '.join(recipes)}")
    return _changed(recipes[base], changes, name)


def _changes(name: str, recipes: Mapping[str, object]) -> dict[str, Any]:
    if not Path(name).is_file():
        raise RequestError(f"unknown recipe {name!r}; use {', '.join(recipes)} or a TOML file")
    try:
        return tomllib.loads(Path(name).read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise DataError(f"{name}: not readable as TOML ({error})") from error


def _changed(recipe: _Recipe, changes: Mapping[str, Any], name: str) -> _Recipe:
    settings = {setting.name: setting for setting in fields(recipe)}
    for key, value in changes.items():
        if key not in settings:
            raise DataError(f"{name}: unknown setting {key!r}; use {', '.join(settings)}")
        if wanted := _wanted_instead(value, settings[key]):
            raise DataError(f"{name}: {key} must be {wanted}")
    return replace(recipe, **changes)


def _wanted_instead(value: Any, setting: Field[Any]) -> str | None:
    """A setting's metadata may give its `choices`, or its `least` and `most`."""
    kind: type = type(setting.default)
    limits = setting.metadata
    if kind is bool:
        return None if type(value) is bool else "true or false"
    if kind is str:
        choices = list(limits["choices"])
        return None if value in choices else " or ".join(choices)
    least, most = limits.get("least"), limits.get("most")
    is_number = type(value) in (int, kind) and abs(value) < math.inf
    if is_number and (value > 0 if least is None else value >= least) and value <= (most or value):
        return None
    lower = "above 0" if least is None else f"of at least {least}"
    return f"a {'whole ' * (kind is int)}number {lower}{f' and at most {most}' if most else ''}"

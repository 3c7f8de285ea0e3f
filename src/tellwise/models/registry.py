"""From what `--model` names to a model. A new kind of model is one file and one line here."""

import os
from collections.abc import Mapping
from typing import Protocol

from tellwise.errors import RequestError
from tellwise.models.engine import spec as engine
from tellwise.models.hf import spec as hf
from tellwise.models.papers import catalogue as papers
from tellwise.models.protocol import Ability, Spec
from tellwise.models.server import spec as server


class Family(Protocol):
    """The module of one kind of model. Importing it must not load a model library."""

    @property
    def ABILITIES(self) -> Mapping[str, frozenset[Ability]]:  # noqa: N802
        """Of each of its models, by what messages call it."""

    def find(self, name: str) -> Spec | None:
        """None if the name is not one of its own."""


FAMILIES: list[Family] = [
    server,
    hf,
    papers,
]
"""A name that none of them knows is the default engine's: "base", or a folder of adapters."""


def find(name: str | os.PathLike[str] | None) -> Spec:
    text = os.fsdecode(name or "")
    known = (family.find(text) for family in FAMILIES if text)
    return next(filter(None, known), None) or engine.find(text)


def require(spec: Spec, ability: Ability) -> None:
    """Refuse what a model cannot do, naming those that can."""
    if ability not in spec.abilities:
        known = (each for family in (engine, *FAMILIES) for each in family.ABILITIES.items())
        *others, last = (label for label, abilities in known if ability in abilities)
        able = f"{', '.join(others)} or {last}" if others else last
        raise RequestError(f"{spec.label} cannot {ability}; use {able}")

"""The default engine's entry in the registry."""

import os
from functools import partial

from tellwise.models.protocol import UNADAPTED, Ability, Model, Spec

_ALL = frozenset(Ability) - {
    Ability.INSTRUCTION,
    Ability.LANGUAGE,
    Ability.ATTENTION,  # `explain/` reads its heads itself, whichever model wrote the caption
    Ability.REGIONS,  # `dense/` finds them with the detector
}
ABILITIES = {"the default model": _ALL}


def find(name: str) -> Spec:
    """The name is empty, "base", or a folder of adapters."""
    load = partial(_load, name)
    if name == UNADAPTED:
        return Spec(name, "the base model", _ALL - {Ability.DESCRIBE}, load)
    return Spec(name and os.path.realpath(name), name or "the default model", _ALL, load)


def _load(name: str, device: str) -> Model:
    from tellwise.models.engine.model import Engine

    return Engine.open(name or None, device)

"""The published architectures' entry in the registry."""

import importlib.util
import os
from functools import partial
from importlib import import_module
from pathlib import Path

from tellwise.errors import ModelError
from tellwise.models.papers.model_file import FILE, about, architecture_in
from tellwise.models.protocol import UNADAPTED, Ability, Model, Spec

ABILITIES = {
    "maskpredict": frozenset({Ability.LIKELIHOOD, Ability.IMAGEABILITY}),
    "attend": frozenset({Ability.LIKELIHOOD, Ability.EXPLAIN, Ability.ATTENTION}),
    "densecaptionnet": frozenset({Ability.LIKELIHOOD, Ability.DESCRIBE, Ability.REGIONS}),
}


def find(name: str) -> Spec | None:
    if name == UNADAPTED or not (held := architecture_in(name)):
        return None
    return Spec(os.path.realpath(name), held, ABILITIES[held], partial(open_model, name))


def open_model(folder: str | os.PathLike[str], device: str) -> Model:
    path = Path(folder, FILE)
    name = about(path)["architecture"]
    if not importlib.util.find_spec("torch"):
        raise ModelError(f'{name} needs PyTorch: pip install ".[train]"')
    model: Model = import_module(f"tellwise.models.papers.{name}.model").Model.load(path, device)
    return model

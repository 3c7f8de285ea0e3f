"""The entry of `hf:NAME_OR_FOLDER` in the registry."""

import importlib.util
import os
from functools import partial

from tellwise.errors import ModelError, RequestError
from tellwise.models.instructions import INSTRUCTED, LARGE_SIDE
from tellwise.models.protocol import Ability, Model, Spec

_SCHEME = "hf:"
_ABILITIES = INSTRUCTED | {Ability.LIKELIHOOD}
ABILITIES = {"an hf: model": _ABILITIES}


def find(name: str) -> Spec | None:
    if not name.lower().startswith(_SCHEME):
        return None
    source = os.path.expanduser(name[len(_SCHEME) :].strip())  # no shell expands "hf:~/model"
    if not source:
        raise RequestError("hf: needs a name or a folder, as in hf:Qwen/Qwen3-VL-2B-Instruct")
    source = os.path.realpath(source) if os.path.isdir(source) else source
    return Spec(_SCHEME + source, name, _ABILITIES, partial(_load, source), LARGE_SIDE)


def _load(source: str, device: str) -> Model:
    if not all(map(importlib.util.find_spec, ("torch", "transformers", "jinja2"))):
        raise ModelError('hf: models need PyTorch and transformers: pip install ".[hf]"')
    from tellwise.models.hf.loading import load
    from tellwise.models.hf.model import TransformersModel

    return TransformersModel(*load(source, device))

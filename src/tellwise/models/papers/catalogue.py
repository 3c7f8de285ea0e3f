"""Which models there are, what each can do, and the file that holds a trained one."""

import importlib.util
import os
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from safetensors import SafetensorError, safe_open

from tellwise.errors import ModelError, RequestError

if TYPE_CHECKING:
    from tellwise.models.papers.model import PaperModel

FILE = "model.safetensors"
VERSION = 1


class Ability(StrEnum):
    """What a model may do beyond captions of a given length."""

    IMAGEABILITY = "set the imageability"
    FOCUS = "focus on a box"
    EXPLAIN = "explain a caption"
    GRAD_CAM = "explain by Grad-CAM"
    DESCRIBE = "describe regions"


ABILITIES = {
    "maskpredict": {Ability.IMAGEABILITY},
    "attend": {Ability.EXPLAIN},
    "densecaptionnet": {Ability.DESCRIBE},
}


def require(architecture: str | None, ability: Ability) -> None:
    """None stands for the default engine, which has every ability."""
    if architecture and ability not in ABILITIES[architecture]:
        others = "".join(f" or {name}" for name, own in ABILITIES.items() if ability in own)
        raise RequestError(f"{architecture} cannot {ability}; use the default model{others}")


def architecture_in(folder: str | os.PathLike[str]) -> str | None:
    """None if the folder holds no such model."""
    path = Path(folder, FILE)
    return about(path)["architecture"] if os.path.isfile(path) else None


def about(path: Path) -> dict[str, str]:
    try:
        with safe_open(path, "np") as file:
            stored: dict[str, str] = file.metadata() or {}
    except (OSError, SafetensorError) as error:
        raise ModelError(f"{path}: damaged or unreadable") from error
    version = stored.get("version", "")
    if version.isdecimal() and "architecture" in stored and int(version) > VERSION:
        raise ModelError(f"{path}: made by a newer Tellwise; upgrade to use it")
    if version != str(VERSION) or stored.get("architecture") not in ABILITIES:
        raise ModelError(f"{path}: not a model from `tellwise train`")
    return stored


def open_model(folder: str | os.PathLike[str], device: str) -> "PaperModel":
    path = Path(folder, FILE)
    name = about(path)["architecture"]
    if not importlib.util.find_spec("torch"):
        raise ModelError(f'{name} needs PyTorch: pip install ".[train]"')
    model: PaperModel = import_module(f"tellwise.models.papers.{name}.model").Model.load(
        path, device
    )
    return model

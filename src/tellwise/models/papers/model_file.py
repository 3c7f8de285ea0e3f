"""The file that holds a trained published architecture."""

import os
from pathlib import Path

from safetensors import SafetensorError, safe_open

from tellwise.errors import ModelError

FILE = "model.safetensors"
VERSION = 1
ARCHITECTURES = ("maskpredict", "attend", "densecaptionnet")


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
    if version != str(VERSION) or stored.get("architecture") not in ARCHITECTURES:
        raise ModelError(f"{path}: not a model from `tellwise train`")
    return stored

"""Opens the back end that a device needs, and imports no other."""

from collections.abc import Callable

from tellwise.arrays import Pixels
from tellwise.models.engine.adapter import Adapter
from tellwise.models.engine.backend import Backend, BatchEncoder
from tellwise.models.engine.base import BaseModel, Features


def open_backend(base: BaseModel, adapter: Adapter, device: str) -> Backend:
    if device == "cpu":
        from tellwise.models.engine.openvino_backend.runtime import OpenVinoBackend

        return OpenVinoBackend(base, adapter)
    from tellwise.models.engine.torch_backend.runtime import TorchBackend

    return TorchBackend.open(base, adapter, device)


def open_batch_encoder(base: BaseModel, device: str, *, shared: bool = False) -> BatchEncoder:
    """A `shared` one divides the cores among callers: more images a second, but each is slower."""
    if device == "cpu":
        from tellwise.models.engine.openvino_backend.runtime import openvino_encoder

        return openvino_encoder(base, shared=shared)
    from tellwise.models.engine.torch_backend.runtime import torch_encoder

    return torch_encoder(base, device)


def open_encoder(base: BaseModel, device: str) -> Callable[[Pixels], Features]:
    """For one tile at a time."""
    encode = open_batch_encoder(base, device)
    return lambda pixels: encode([pixels])[0]

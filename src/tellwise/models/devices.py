"""The choice of a device, made without importing PyTorch where there is no GPU."""

import importlib.util
import logging
import platform
import re
import shutil
import sys

from tellwise.errors import ModelError, RequestError

_log = logging.getLogger(__name__)


def choose_device(device: str) -> str:
    """Check a device's name, and settle "auto"."""
    device = device.strip().lower()
    if not re.fullmatch(r"auto|cpu|torch-cpu|mps|cuda(:\d+)?", device):
        raise RequestError(
            f"unknown device {device!r}; use auto, cpu, cuda, cuda:N, mps or torch-cpu"
        )
    has_torch = importlib.util.find_spec("torch") is not None
    if device not in ("auto", "cpu") and not has_torch:
        raise ModelError(f"device {device} needs PyTorch; install it, or use --device cpu")
    if device != "auto":
        return device
    # Importing torch takes seconds, so ask it only where there may be a GPU.
    has_apple_gpu = sys.platform == "darwin" and platform.machine() == "arm64"
    if has_torch and (has_apple_gpu or shutil.which("nvidia-smi")):
        try:
            from tellwise.models.torch_devices import working_gpu
        except (ImportError, OSError) as error:  # such as a CUDA library that is missing
            _log.warning("Using the CPU, as PyTorch does not load: %s", error)
        else:
            return working_gpu("mps" if has_apple_gpu else "cuda") or "cpu"
    return "cpu"


def require_device(device: str) -> str:
    """A device from `choose_device`, once it has been seen to compute."""
    if device != "cpu":
        from tellwise.models.torch_devices import torch_device

        torch_device(device)
    return device

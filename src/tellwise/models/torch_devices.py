"""PyTorch's devices, each tried before it is trusted."""

import logging
import os
import warnings

import torch

from tellwise.errors import ModelError

_log = logging.getLogger(__name__)


def working_gpu(name: str) -> str | None:
    """That device if it computes; otherwise None, and the log says why."""
    if trouble := _trouble_with(torch.device(name)):
        _log.warning("Using the CPU, not %s: %s", name, trouble)
    return None if trouble else name


def torch_device(name: str) -> torch.device:
    device = torch.device(name.removeprefix("torch-"))
    if device.type != "cpu" and (trouble := _trouble_with(device)):
        raise ModelError(
            f"PyTorch finds no device {device} that works: {trouble}; use --device cpu"
        )
    return device


def has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def _trouble_with(device: torch.device) -> str | None:
    """A card is counted even if its driver is too old or this build has no code for it."""
    if device.type == "cuda" and not (torch.version.cuda or torch.version.hip):
        return "this PyTorch was built without CUDA (pytorch.org/get-started/locally has others)"
    if device.type == "mps" and not torch.backends.mps.is_available():
        return "this PyTorch or this computer has no Metal support"
    if device.type == "cuda" and device.index is None:
        # Each process of a distributed run must keep off the others' cards.
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
    try:
        with warnings.catch_warnings(action="ignore"):  # They repeat the error, at length.
            ones = torch.ones(2, 2, device=device)
            (ones @ ones).sum().item()
    except (RuntimeError, AssertionError, torch.cuda.DeferredCudaCallError) as error:
        return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    return None

"""Projections whose weights never train."""

import platform
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from tellwise.arrays import Floats
from tellwise.rotation import WEIGHT_LIMIT, hadamard, rotate

# cuDNN's kernel is left out: it is built anew for each shape, which takes longer than a caption.
_ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None = None) -> Tensor:
    with sdpa_kernel(_ATTENTION_KERNELS):
        return functional.scaled_dot_product_attention(query, key, value, bias)


class Frozen(nn.Module):
    """It computes in its weight's type, whatever it is given."""

    weight: Tensor
    bias: Tensor | None

    def __init__(self, weight: Floats, bias: Floats | None = None) -> None:
        super().__init__()
        self.register_buffer("weight", torch.from_numpy(weight), persistent=False)
        self.register_buffer("bias", None if bias is None else torch.from_numpy(bias), False)

    def forward(self, inputs: Tensor) -> Tensor:
        return functional.linear(inputs.to(self.weight.dtype), self.weight, self.bias)


class FrozenInt8(nn.Module):
    """The same with both passes in int8, which speeds training on x86 CPUs."""

    def __init__(self, weight: Floats) -> None:
        super().__init__()
        self.product = _Int8Product(weight)
        self.transposed = _Int8Product(weight.T)

    @staticmethod
    def is_supported() -> bool:
        is_x86 = platform.machine().lower() in ("x86_64", "amd64")
        return is_x86 and hasattr(torch.ops.onednn, "qlinear_pointwise")

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.as_tensor(_Int8Function.apply(inputs, self))  # type: ignore[no-untyped-call]


class _Int8Function(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: FrozenInt8) -> Tensor:
        context.layer = layer
        return layer.product(inputs)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.layer.transposed(gradients[0]), None


class _Int8Product:
    """`inputs @ weight.T`. As a convolution, it would repack its weights for most row counts."""

    _MIDDLE = 128

    def __init__(self, weight: Floats) -> None:
        self.rotation = torch.from_numpy(hadamard(weight.shape[1]))
        rotated = torch.from_numpy(rotate(weight))
        self.scales = rotated.abs().amax(1).clamp_min(1e-12) / WEIGHT_LIMIT
        steps = (rotated / self.scales[:, None]).round().to(torch.int8)
        self.offsets = -self._MIDDLE * self.scales * steps.sum(1)
        self.zero_points = torch.zeros(len(steps), dtype=torch.long)
        self.packed = torch.ops.onednn.qlinear_prepack(steps, [128, steps.shape[1]])

    def __call__(self, inputs: Tensor) -> Tensor:
        width = inputs.shape[-1]
        rows = (inputs.reshape(-1, len(self.rotation)) @ self.rotation).view(-1, width)
        step = rows.abs().amax(1, keepdim=True).clamp_min(1e-20) / (self._MIDDLE - 1)
        as_bytes = rows.div_(step).add_(self._MIDDLE + 0.5).to(torch.uint8)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            *(as_bytes, 1.0, 0, self.packed, self.scales, self.zero_points, self.offsets),
            *(1.0, 0, torch.float32, "none", [], ""),
        )
        return product.mul_(step).reshape(*inputs.shape[:-1], -1).detach()

"""The frozen image encoder: a vision transformer, and the connector that makes image tokens."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tellwise.models.engine.base import VISION, BaseModel
from tellwise.models.engine.torch_backend.layers import Frozen, attend


class Encoder(nn.Module):
    """Its projections run in `dtype`; the sums between them stay in float32."""

    positions: Tensor
    stretch: Tensor

    def __init__(self, base: BaseModel, dtype: torch.dtype = torch.float32) -> None:
        super().__init__()
        self.shape = shape = base.encoder
        weight, positions = base.patch_embedding()
        self.patches = Frozen(weight)
        self.register_buffer("positions", torch.from_numpy(positions), persistent=False)
        self.layers = nn.Sequential(*(_Layer(base, index, dtype) for index in range(shape.layers)))
        self.norm = _layer_norm(base, "post_layernorm")
        self.register_buffer("stretch", torch.from_numpy(shape.stretch), persistent=False)
        self.connector = Frozen(base.connector).to(dtype)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Bytes [images, side, side, 3] to each image's tokens and patches, as in `Features`."""
        side = self.shape.patches_per_side
        hidden = self.layers(self.patches(_merge_squares(pixels, side)) + self.positions)
        grid = self.norm(hidden).unflatten(1, (side, side))
        if side != self.shape.grid_side:
            grid = torch.einsum("ry,iyxw,cx->ircw", self.stretch, grid, self.stretch)
        return self.connector(_merge_squares(grid, self.shape.tokens_per_side)), grid


class _Layer(nn.Module):
    def __init__(self, base: BaseModel, index: int, dtype: torch.dtype) -> None:
        super().__init__()
        self.heads = base.encoder.heads
        self.attention_norm = _layer_norm(base, f"encoder.layers.{index}.layer_norm1")
        self.mlp_norm = _layer_norm(base, f"encoder.layers.{index}.layer_norm2")
        self.qkv, self.out, self.up, self.down = (
            Frozen(*base.encoder_projection(index, name)).to(dtype)
            for name in ("qkv", "out", "up", "down")
        )

    def forward(self, hidden: Tensor) -> Tensor:
        qkv = self.qkv(self.attention_norm(hidden)).unflatten(2, (3, self.heads, -1))
        attended = attend(*qkv.permute(2, 0, 3, 1, 4))
        hidden = hidden + self.out(attended.transpose(1, 2).flatten(2))
        wide = functional.gelu(self.up(self.mlp_norm(hidden)), approximate="tanh")
        return torch.add(hidden, self.down(wide))


def _merge_squares(grids: Tensor, side: int) -> Tensor:
    """Cut each of [images, rows, columns, channels] into side x side squares, and flatten those."""
    images, size = len(grids), grids.shape[1] // side
    squares = grids.reshape(images, side, size, side, -1).transpose(2, 3)
    return squares.reshape(images, side * side, -1)


def _layer_norm(base: BaseModel, name: str) -> nn.LayerNorm:
    norm = nn.LayerNorm(base.encoder.width, base.encoder.epsilon)
    parts = ("weight", "bias")
    norm.load_state_dict(
        {part: torch.tensor(base.weight(f"{VISION}.{name}.{part}")) for part in parts}
    )
    return norm.requires_grad_(False)

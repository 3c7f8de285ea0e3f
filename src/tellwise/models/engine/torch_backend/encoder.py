"""The frozen image encoder: a vision transformer, and the connector that makes image tokens."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tellwise.models.engine.base import VISION, BaseModel
from tellwise.models.engine.torch_backend.layers import Frozen


class Encoder(nn.Module):
    def __init__(self, base: BaseModel) -> None:
        super().__init__()
        self.shape = base.encoder
        self.patches = Frozen(*base.patch_embedding())
        self.layers = nn.Sequential(*(_Layer(base, index) for index in range(self.shape.layers)))
        self.norm = _layer_norm(base, "post_layernorm")
        self.connector = Frozen(base.connector)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Bytes [side, side, 3] to image tokens [tokens, width] and patches [side, side, width]."""
        side = self.shape.patches_per_side
        hidden = self.layers(self.patches(_merge_squares(pixels.float(), side)))
        grid = self.norm(hidden).view(side, side, -1)
        return self.connector(_merge_squares(grid, self.shape.tokens_per_side)), grid


class _Layer(nn.Module):
    def __init__(self, base: BaseModel, index: int) -> None:
        super().__init__()
        self.heads = base.encoder.heads
        self.attention_norm = _layer_norm(base, f"encoder.layers.{index}.layer_norm1")
        self.mlp_norm = _layer_norm(base, f"encoder.layers.{index}.layer_norm2")
        self.qkv, self.out, self.up, self.down = (
            Frozen(*base.encoder_projection(index, name)) for name in ("qkv", "out", "up", "down")
        )

    def forward(self, hidden: Tensor) -> Tensor:
        qkv = self.qkv(self.attention_norm(hidden)).view(1, len(hidden), 3, self.heads, -1)
        attended = functional.scaled_dot_product_attention(*qkv.permute(2, 0, 3, 1, 4))
        hidden = hidden + self.out(attended.transpose(1, 2).reshape(hidden.shape))
        wide = functional.gelu(self.up(self.mlp_norm(hidden)), approximate="tanh")
        return torch.add(hidden, self.down(wide))


def _merge_squares(grid: Tensor, side: int) -> Tensor:
    """Cut [rows, columns, channels] into side x side squares, and flatten each."""
    size = len(grid) // side
    return grid.reshape(side, size, side, -1).transpose(1, 2).reshape(side * side, -1)


def _layer_norm(base: BaseModel, name: str) -> nn.LayerNorm:
    norm = nn.LayerNorm(base.encoder.width, base.encoder.epsilon)
    parts = ("weight", "bias")
    norm.load_state_dict(
        {part: torch.tensor(base.weight(f"{VISION}.{name}.{part}")) for part in parts}
    )
    return norm.requires_grad_(False)

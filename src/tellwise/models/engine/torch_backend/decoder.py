"""The frozen language model with the adapter in it. Only the adapter's weights are parameters."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from tellwise.arrays import Floats
from tellwise.models.engine.adapter import Adapter
from tellwise.models.engine.backend import Tokens
from tellwise.models.engine.base import TEXT, BaseModel
from tellwise.models.engine.torch_backend.layers import Frozen


class Decoder(nn.Module):
    frequencies: Tensor
    gains: Tensor

    def __init__(
        self, base: BaseModel, adapter: Adapter, frozen: Callable[[Floats], nn.Module] = Frozen
    ) -> None:
        super().__init__()
        self.shape = shape = base.decoder
        self.projections = nn.ModuleDict(
            {
                f"{layer}_{name}": frozen(base.decoder_projection(layer, name))
                for layer in range(shape.layers)
                for name in shape.projections
            }
        )
        self.readout = frozen(base.readout())
        norms = [
            f"layers.{layer}.{name}"
            for layer in range(shape.layers)
            for name in ("input_layernorm", "post_attention_layernorm")
        ]
        gains = [torch.tensor(base.weight(f"{TEXT}.{name}.weight")) for name in (*norms, "norm")]
        self.register_buffer("gains", torch.stack(gains), persistent=False)
        self.register_buffer("frequencies", torch.tensor(shape.rope_frequencies), persistent=False)
        self.set_adapter(adapter)

    def set_adapter(self, adapter: Adapter) -> None:
        self.layout = adapter.layout
        weights = {name: torch.tensor(weight) for name, weight in adapter.weights.items()}
        self.adapter = nn.ParameterDict(weights).to(self.gains.device)

    def forward(
        self, tokens: Tokens, memory: Tensor | None, queries: list[Tensor] | None = None
    ) -> tuple[Tensor, Tensor]:
        """The final states [groups, tokens, width], and the new tokens' keys and values.

        Each layer's queries are appended to `queries`, if given.
        """
        hidden, positions, controls, bias = (
            torch.as_tensor(array, device=self.gains.device)
            for array in (tokens.embeddings, tokens.positions, tokens.controls, tokens.bias)
        )
        angles = positions[:, None, :, None] * self.frequencies
        cos, sin = angles.cos(), angles.sin()
        is_caption = controls[..., :1]
        has_captions = bool(tokens.controls.any())

        def project(inputs: Tensor, layer: int, name: str) -> Tensor:
            outputs: Tensor = self.projections[f"{layer}_{name}"](inputs)
            if layer < self.layout.first_layer or not has_captions:
                return outputs
            narrow = functional.linear(inputs, self.adapter[f"{layer}_{name}_a"]) * is_caption
            return functional.linear(narrow, self.adapter[f"{layer}_{name}_b"]).add_(outputs)

        heads, key_heads = self.shape.heads, self.shape.key_heads
        remembered = []
        for layer in range(self.shape.layers):
            qkv = project(self._normal(hidden) * self.gains[2 * layer], layer, "qkv")
            by_head = qkv.reshape(*qkv.shape[:2], -1, self.shape.head_width).transpose(1, 2)
            turning, value = torch.split(by_head, [heads + key_heads, key_heads], 1)
            query, key = torch.split(_turn(turning, cos, sin), [heads, key_heads], 1)
            remembered.append(torch.stack([key.detach(), value.detach()]))
            if queries is not None:
                queries.append(query)
            if memory is not None:
                key = torch.cat([memory[layer, 0], key], 2)
                value = torch.cat([memory[layer, 1], value], 2)
            attended = functional.scaled_dot_product_attention(
                query, key, value, bias[:, None], enable_gqa=True
            )
            hidden = hidden + project(attended.transpose(1, 2).flatten(2), layer, "out")

            normal = self._normal(hidden)
            if layer >= self.layout.first_layer:
                normal = normal + functional.linear(controls, self.adapter[f"{layer}_controls"])
            gate, up = project(normal * self.gains[2 * layer + 1], layer, "gate_up").chunk(2, -1)
            hidden = hidden + project(functional.silu(gate) * up, layer, "down")
        return self._normal(hidden) * self.gains[-1], torch.stack(remembered)

    def trained_adapter(self) -> Adapter:
        weights = {name: weight.detach().cpu().numpy() for name, weight in self.adapter.items()}
        return Adapter(self.layout, weights)

    def _normal(self, hidden: Tensor) -> Tensor:
        return functional.rms_norm(hidden, [self.shape.width], eps=self.shape.epsilon)


def _turn(heads: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    """Rotary position embedding."""
    first, second = heads.chunk(2, -1)
    return heads * cos + torch.cat([-second, first], -1) * sin

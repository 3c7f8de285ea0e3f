"""The frozen language model with the adapter in it. Only the adapter's weights are parameters."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from tellwise.arrays import Floats
from tellwise.models.engine.adapter import Adapter
from tellwise.models.engine.backend import Tokens
from tellwise.models.engine.base import TEXT, BaseModel
from tellwise.models.engine.torch_backend.layers import Frozen, attend


class Decoder(nn.Module):
    """Its projections, keys and values are in `dtype`; the sums between them stay in float32."""

    frequencies: Tensor
    gains: Tensor

    def __init__(
        self,
        base: BaseModel,
        adapter: Adapter,
        frozen: Callable[[Floats], nn.Module] = Frozen,
        dtype: torch.dtype = torch.float32,
    ) -> None:
        super().__init__()
        self.shape = shape = base.decoder
        self.dtype = dtype
        self.projections = nn.ModuleDict(
            {
                f"{layer}_{name}": frozen(base.decoder_projection(layer, name)).to(dtype)
                for layer in range(shape.layers)
                for name in shape.projections
            }
        )
        # bfloat16 would round a logit to the nearest eighth, and these need no great range.
        self.readout = frozen(base.readout()).to(torch.float16 if dtype.itemsize == 2 else dtype)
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
        self.adapter = nn.ParameterDict(weights).to(self.gains.device, self.dtype)

    def forward(
        self, tokens: Tokens, memory: Tensor | None, queries: list[Tensor] | None = None
    ) -> tuple[Tensor, Tensor]:
        """The final states [groups, tokens, width], and the new tokens' keys and values.

        Each layer's queries are appended to `queries`, if given.
        """
        is_adapted = bool(tokens.controls.any())
        return self.run(*self.tensors(tokens), memory, is_adapted=is_adapted, queries=queries)

    def tensors(self, tokens: Tokens) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        place = partial(torch.as_tensor, device=self.gains.device)
        embeddings, positions = place(tokens.embeddings), place(tokens.positions)
        return embeddings, positions, place(tokens.controls), place(tokens.bias)

    def run(
        self,
        hidden: Tensor,
        positions: Tensor,
        controls: Tensor,
        bias: Tensor,
        memory: Tensor | None,
        *,
        is_adapted: bool = True,
        queries: list[Tensor] | None = None,
    ) -> tuple[Tensor, Tensor]:
        """`forward` on tensors. It never waits for the device, so it can be recorded as a graph."""
        shape, controls = self.shape, controls.to(self.dtype)
        angles = positions[:, None, :, None] * self.frequencies
        cos, sin = angles.cos(), angles.sin()
        is_caption = controls[..., :1]
        first_adapted = self.layout.first_layer if is_adapted else shape.layers

        def project(inputs: Tensor, layer: int, name: str) -> Tensor:
            inputs = inputs.to(self.dtype)
            outputs: Tensor = self.projections[f"{layer}_{name}"](inputs)
            if layer < first_adapted:
                return outputs
            narrow = functional.linear(inputs, self.adapter[f"{layer}_{name}_a"]) * is_caption
            return functional.linear(narrow, self.adapter[f"{layer}_{name}_b"]).add_(outputs)

        heads, key_heads = shape.heads, shape.key_heads
        # The heads that share a key head are stacked like more tokens, so no key is repeated.
        bias = bias.to(self.dtype).repeat(1, heads // key_heads, 1)[:, None]
        remembered = []
        for layer in range(shape.layers):
            qkv = project(self._normal(hidden) * self.gains[2 * layer], layer, "qkv")
            by_head = torch.unflatten(qkv, 2, (-1, shape.head_width)).transpose(1, 2)
            turning, value = torch.split(by_head, [heads + key_heads, key_heads], 1)
            turned = _turn(turning, cos, sin).to(self.dtype)
            query, key = torch.split(turned, [heads, key_heads], 1)
            remembered += [key.detach(), value.detach()]
            if queries is not None:
                queries.append(query)
            if memory is not None:
                key = torch.cat([memory[layer, 0], key], 2)
                value = torch.cat([memory[layer, 1], value], 2)
            stacked = query.reshape(len(query), key_heads, -1, shape.head_width)
            attended = attend(stacked, key, value, bias).reshape(query.shape)
            hidden = hidden + project(attended.transpose(1, 2).flatten(2), layer, "out")

            normal = self._normal(hidden)
            if layer >= first_adapted:
                normal = normal + functional.linear(controls, self.adapter[f"{layer}_controls"])
            gate, up = project(normal * self.gains[2 * layer + 1], layer, "gate_up").chunk(2, -1)
            hidden = hidden + project(functional.silu(gate) * up, layer, "down")
        paired = torch.unflatten(torch.stack(remembered), 0, (-1, 2))
        return self._normal(hidden) * self.gains[-1], paired

    def trained_adapter(self) -> Adapter:
        weights = {name: weight.detach().cpu().numpy() for name, weight in self.adapter.items()}
        return Adapter(self.layout, weights)

    def _normal(self, hidden: Tensor) -> Tensor:
        return functional.rms_norm(hidden, [self.shape.width], eps=self.shape.epsilon)


def _turn(heads: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    """Rotary position embedding."""
    first, second = heads.chunk(2, -1)
    return heads * cos + torch.cat([-second, first], -1) * sin

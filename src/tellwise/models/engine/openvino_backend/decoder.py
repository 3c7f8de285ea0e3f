"""The language model and its output layer as OpenVINO graphs; the adapter's weights are inputs.

It computes what `torch_backend.decoder` does, and a test holds the two together.
"""

import numpy as np
import openvino as ov
import openvino.opset13 as ops

from tellwise.graphs.nodes import (
    Node,
    floats,
    frozen,
    project,
    reshape,
)
from tellwise.models.engine import controls
from tellwise.models.engine.adapter import Layout
from tellwise.models.engine.base import TEXT, BaseModel, DecoderShape


def build_decoder(base: BaseModel, layout: Layout, *, integers: bool) -> ov.Model:
    """Outputs the final states, then each layer's new keys, values and queries."""
    shape = base.decoder
    inputs: list[Node] = []

    def given(name: str, *sizes: int, dtype: type = np.float32) -> Node:
        inputs.append(ops.parameter(list(sizes), dtype, name=name))
        return inputs[-1]

    # All groups' tokens lie in one row for the projections, and are regrouped to attend.
    hidden = given("embeddings", 1, -1, shape.width)
    features = given("controls", 1, -1, controls.WIDTH)
    attention = _Attention(
        shape,
        positions=given("positions", -1, -1),
        bias=given("bias", -1, -1, -1),
    )
    adapter = {name: given(name, *sizes) for name, sizes in layout.shapes(shape).items()}
    is_caption = ops.slice(features, [0], [1], [1], [2])

    def normal(node: Node) -> Node:
        power = ops.reduce_mean(ops.power(node, floats(2)), [-1], keep_dims=True)
        size = ops.sqrt(ops.add(power, floats(shape.epsilon)))
        return ops.multiply(node, ops.power(size, floats(-1)))

    def gain(node: Node, name: str) -> Node:
        return ops.multiply(node, floats(base.weight(f"{TEXT}.{name}.weight")))

    def linear(node: Node, layer: int, name: str) -> Node:
        outputs = frozen(node, base.decoder_projection(layer, name), integers=integers)
        if layer < layout.first_layer:
            return outputs
        narrow = ops.multiply(project(node, adapter[f"{layer}_{name}_a"]), is_caption)
        return ops.add(outputs, project(narrow, adapter[f"{layer}_{name}_b"]))

    remembered: list[Node] = []
    for layer in range(shape.layers):
        qkv = linear(gain(normal(hidden), f"layers.{layer}.input_layernorm"), layer, "qkv")
        memory = (
            given(f"{name}_{layer}", -1, shape.key_heads, -1, shape.head_width)
            for name in ("keys", "values")
        )
        attended, *new = attention(qkv, *memory)
        remembered += new
        hidden = ops.add(hidden, linear(attended, layer, "out"))

        steered = normal(hidden)
        if layer >= layout.first_layer:
            steered = ops.add(steered, project(features, adapter[f"{layer}_controls"]))
        wide = linear(gain(steered, f"layers.{layer}.post_attention_layernorm"), layer, "gate_up")
        gate, up = ops.split(wide, 2, 2).outputs()
        hidden = ops.add(hidden, linear(ops.multiply(ops.swish(gate), up), layer, "down"))
    results = [ops.result(node) for node in (gain(normal(hidden), "norm"), *remembered)]
    return ov.Model(results, inputs, "decoder")


def build_readout(base: BaseModel, *, integers: bool) -> ov.Model:
    states = ops.parameter([1, -1, base.decoder.width], np.float32, name="states")
    return ov.Model([frozen(states, base.readout(), integers=integers)], [states], "readout")


class _Attention:
    """Attention to the memory and to the new tokens, scored apart so the memory is never copied."""

    def __init__(self, shape: DecoderShape, positions: Node, bias: Node) -> None:
        self.shape = shape
        self.sharing = shape.heads // shape.key_heads
        groups, tokens = ops.split(ops.shape_of(positions), 0, 2).outputs()

        def sizes(*parts: Node | int) -> Node:
            nodes = [
                ops.constant([part], np.int64) if isinstance(part, int) else part for part in parts
            ]
            return ops.concat(nodes, 0)

        self.by_head = sizes(groups, tokens, -1, shape.head_width)
        self.lengths = sizes(-1, tokens)
        angles = ops.multiply(reshape(positions, 0, 1, -1, 1), floats(shape.rope_frequencies))
        signs = np.repeat(np.array([-1, 1], np.float32), shape.head_width // 2)
        self.cos, self.sin = ops.cos(angles), ops.multiply(ops.sin(angles), floats(signs))
        # The heads that share a key head are stacked like more tokens.
        self.bias = ops.unsqueeze(ops.concat([bias] * self.sharing, 1), [1])

    def __call__(self, qkv: Node, keys: Node, values: Node) -> tuple[Node, ...]:
        heads, key_heads, width = self.shape.heads, self.shape.key_heads, self.shape.head_width
        by_head = ops.transpose(ops.reshape(qkv, self.by_head, False), [0, 2, 1, 3])
        turning, value = ops.variadic_split(by_head, 1, [heads + key_heads, key_heads]).outputs()
        swapped = ops.concat(ops.split(turning, 3, 2).outputs()[::-1], 3)
        turned = ops.add(ops.multiply(turning, self.cos), ops.multiply(swapped, self.sin))
        by_query_head, key = ops.variadic_split(turned, 1, [heads, key_heads]).outputs()
        query = reshape(by_query_head, 0, key_heads, -1, width)

        scores = ops.concat([project(query, keys), project(query, key)], 3)
        weights = ops.softmax(ops.add(ops.multiply(scores, floats(width**-0.5)), self.bias), 3)
        on_memory, on_new = ops.variadic_split(weights, 3, self.lengths).outputs()
        mixed = ops.add(
            ops.matmul(on_memory, values, False, False), ops.matmul(on_new, value, False, False)
        )
        by_token = ops.transpose(reshape(mixed, 0, heads, -1, width), [0, 2, 1, 3])
        return reshape(by_token, 1, -1, heads * width), key, value, by_query_head

"""Transformers' implementation, ours in torch and ours in OpenVINO all compute the same thing."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from tellwise.graphs.prepare import compile_for_cpu, has_fast_integers
from tellwise.models.engine import controls, prompt
from tellwise.models.engine.adapter import Adapter
from tellwise.models.engine.backend import Tokens
from tellwise.models.engine.model import Engine
from tellwise.models.engine.openvino_backend.encoder import build_encoder, measure_ranges
from tellwise.models.engine.runtimes import open_backend, open_encoder
from tellwise.models.engine.torch_backend.decoder import Decoder
from tellwise.models.engine.torch_backend.encoder import Encoder
from tellwise.models.engine.torch_backend.layers import Frozen, FrozenInt8

RANDOM = np.random.default_rng(0)
PIXELS = RANDOM.integers(0, 256, (32, 32, 3), np.uint8)


def relative_error(ours, expected):
    return np.linalg.norm(ours - expected) / np.linalg.norm(expected)


def random_step(groups=2, count=3, remembered=5):
    tokens = Tokens(
        RANDOM.standard_normal((groups, count, 64), np.float32),
        RANDOM.integers(0, 40, (groups, count)),
        RANDOM.random((groups, count, controls.WIDTH), np.float32),
        RANDOM.standard_normal((groups, count, remembered + count), np.float32),
    )
    return tokens, RANDOM.standard_normal((3, 2, groups, 2, remembered, 16), np.float32)


def test_torch_network_matches_transformers(tiny_base, tiny_adapter, tiny_reference):
    image_tokens = open_encoder(tiny_base, "torch-cpu")(PIXELS).tokens
    decoder = Decoder(tiny_base, tiny_adapter).requires_grad_(False)
    states, _ = decoder(prompt.prefix_tokens(tiny_base, image_tokens), None)

    text = prompt._BEFORE + "<image>" * len(image_tokens) + prompt.asking(prompt.QUESTION)
    pixels = torch.tensor(PIXELS).permute(2, 0, 1)[None, None] / 127.5 - 1
    with torch.no_grad():
        expected = tiny_reference[0](torch.tensor([tiny_base.tokens(text)]), pixel_values=pixels)
    torch.testing.assert_close(
        decoder.readout(states).log_softmax(-1), expected.logits.log_softmax(-1), atol=1e-3, rtol=0
    )


def test_encoders_agree(tiny_model):
    expected = open_encoder(tiny_model, "torch-cpu")(PIXELS).tokens
    assert relative_error(open_encoder(tiny_model, "cpu")(PIXELS).tokens, expected) < 0.01

    samples = [RANDOM.integers(0, 256, PIXELS.shape, np.uint8) for _ in range(30)]
    ranges = measure_ranges(tiny_model, samples)
    in_int8 = compile_for_cpu(build_encoder(tiny_model, ranges))(PIXELS)[0]
    assert 0.01 < relative_error(in_int8, expected) < 0.06


@pytest.mark.parametrize(("integers", "vnni"), [(True, True), (True, False), (False, False)])
def test_decoders_agree(tiny_model, tiny_adapter, integers, vnni, tmp_path, monkeypatch):
    monkeypatch.setattr("tellwise.graphs.nodes._has_fast_product", lambda: vnni)
    monkeypatch.setenv("TELLWISE_CACHE", str(tmp_path))
    monkeypatch.setattr(
        "tellwise.models.engine.openvino_backend.runtime.has_fast_integers", lambda: integers
    )
    tokens, memory = random_step()
    ours, reference = (
        open_backend(tiny_model, tiny_adapter, name) for name in ("cpu", "torch-cpu")
    )
    states, remembered = ours.decode(tokens, memory)
    expected_states, expected_memory = reference.decode(tokens, torch.tensor(memory))
    assert relative_error(states, expected_states) < 0.06
    assert relative_error(remembered, expected_memory.numpy()) < 0.06
    assert relative_error(ours.logits(states[0]), reference.logits(states[0])) < 0.03


@pytest.mark.parametrize("device", ["cpu", "torch-cpu"])
def test_adapter_acts_on_caption_tokens_only(tiny_model, tiny_adapter, device):
    untrained = Adapter.untrained(tiny_model.decoder, tiny_adapter.layout)
    engines = [Engine(tiny_model, adapter, device) for adapter in (tiny_adapter, untrained)]
    image_tokens = RANDOM.standard_normal((4, 64), np.float32)
    np.testing.assert_allclose(
        *(engine.reader.image(image_tokens).memory for engine in engines), atol=1e-5
    )

    tokens, memory = random_step()
    memory = memory if device == "cpu" else torch.tensor(memory)
    assert (
        relative_error(*(engine.reader.backend.decode(tokens, memory)[0] for engine in engines))
        > 0.2
    )


def test_torch_network_keeps_every_tensor_on_its_device(tiny_base, tiny_adapter):
    """The meta device refuses tensors left on the CPU, as a GPU does."""
    tokens, memory = random_step()
    decoder = Decoder(tiny_base, tiny_adapter).to("meta")
    states, _ = decoder(tokens, torch.tensor(memory, device="meta"))
    assert decoder.readout(states).is_meta
    outputs = Encoder(tiny_base).to("meta")(torch.tensor(PIXELS[None], device="meta"))
    assert [each.is_meta for each in outputs] == [True, True]


@pytest.mark.skipif(not FrozenInt8.is_supported(), reason="needs an x86 CPU")
def test_int8_training_layer_follows_floats_despite_an_outlier():
    weight = RANDOM.standard_normal((96, 128), np.float32)
    values = RANDOM.standard_normal((2, 5, 128), np.float32)
    values[..., 7] = 60
    results = []
    for layer in (FrozenInt8(weight), Frozen(weight)):
        inputs = torch.tensor(values, requires_grad=True)
        outputs = layer(inputs)
        outputs.square().sum().backward()
        results.append((outputs.detach().numpy(), inputs.grad.numpy()))
    for ours, expected in zip(*results, strict=True):
        assert relative_error(ours, expected) < 0.03


@pytest.mark.skipif(not has_fast_integers(), reason="needs an x86 CPU")
@pytest.mark.parametrize("limit", ["AVX2", "AVX512_CORE", "ALL"])
def test_no_instruction_set_saturates_or_refuses_a_product(limit):
    """In a process of its own, since oneDNN reads its limit once."""
    program = """
import numpy as np
from tellwise.graphs import nodes
from tellwise.graphs.prepare import compile_for_cpu
weight = np.sign(np.random.default_rng(0).standard_normal((64, 256), np.float32))
given = nodes.ops.parameter([1, 64, 256], np.float32)
products = [nodes.frozen(given, weight, integers=it) for it in (True, False)]
products.append(nodes.project_bytes(given, weight, weight[0] * 0, weight[:, 0] * 0))
rows = 255 * (weight > 0).astype(np.float32)
for found in compile_for_cpu(nodes.ov.Model(products, [given]))(rows[None]).to_tuple():
    np.testing.assert_allclose(found[0].diagonal(), rows.sum(1), rtol=0.02)
"""
    limited = os.environ | {"ONEDNN_MAX_CPU_ISA": limit}
    subprocess.run([sys.executable, "-c", program], env=limited, check=True)


def test_a_neuron_that_calibration_hardly_saw_fire_is_not_clipped(tiny_model):
    samples = [RANDOM.integers(0, 256, PIXELS.shape, np.uint8) for _ in range(30)]
    ranges = measure_ranges(tiny_model, samples)
    for name in (name for name in ranges if name.endswith("down")):
        ranges[name][2, ::2] = 0.01
    expected = open_encoder(tiny_model, "torch-cpu")(PIXELS).tokens
    assert (
        relative_error(compile_for_cpu(build_encoder(tiny_model, ranges))(PIXELS)[0], expected)
        < 0.06
    )


def test_bounding_openvinos_kernels_leaves_the_environment_as_it_was(python):
    program = (
        "import os; from tellwise.graphs.prepare import has_bfloat16;"
        "before = dict(os.environ); has_bfloat16(); print(before == dict(os.environ))"
    )
    assert python(program).strip() == "True"

import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tellwise.boxes import Box, holds
from tellwise.graphs.prepare import compile_for_cpu
from tellwise.images import load_image
from tellwise.metrics.object_names import OTHER_NAMES
from tellwise.vision.detector import _UNTRAINED, DETR, Detector, default_detector, working_copy
from tellwise.vision.networks.detr import backbone_of
from tellwise.vision.networks.resnet import measure_ranges, resnet

LABELS = {0: "N/A", 1: "cat", 2: "dog", 3: "hat"}
# From transformers' own names to those of the published checkpoint.
RENAMED = {
    r"backbone\.(conv_encoder\.)?model": "backbone.conv_encoder.model",
    r"embedder\.embedder": "layer.0",
    r"encoder\.stages\.(\d)\.layers": lambda found: f"layer{int(found[1]) + 1}",
    r"layer\.(\d)\.convolution": lambda found: f"conv{int(found[1]) + 1}",
    r"layer\.(\d)\.normalization": lambda found: f"bn{int(found[1]) + 1}",
    r"shortcut\.convolution": "downsample.0",
    r"shortcut\.normalization": "downsample.1",
    r"\.o_proj": ".out_proj",
    r"\.mlp": "",
}


@pytest.fixture(scope="module")
def reference():
    """A random DETR in transformers' own implementation."""
    import torch
    from transformers import DetrConfig, DetrForObjectDetection, ResNetConfig

    torch.manual_seed(0)
    torch.set_num_threads(1)
    backbone = ResNetConfig(
        embedding_size=8, hidden_sizes=[16, 32, 48, 64], depths=[2, 1, 2, 1], out_indices=[4]
    )
    sizes = {"d_model": 32, "encoder_ffn_dim": 48, "decoder_ffn_dim": 40, "num_queries": 7}
    sizes |= {"encoder_layers": 2, "encoder_attention_heads": 2}
    sizes |= {"decoder_layers": 3, "decoder_attention_heads": 4}
    model = DetrForObjectDetection(DetrConfig(backbone_config=backbone, id2label=LABELS, **sizes))
    for name, weight in model.state_dict().items():
        is_gain = "norm" in name and name.endswith(("weight", "running_var"))
        weight.normal_(float(is_gain), 0.2 if weight.ndim == 1 else weight[0].numel() ** -0.5)
    return model.eval()


@pytest.fixture(scope="module")
def weights(reference):
    renamed = {}
    for name, weight in reference.state_dict().items():
        for pattern, published in RENAMED.items():
            name = re.sub(pattern, published, name)
        renamed[name] = weight.numpy()
    return renamed


@pytest.fixture
def tiny_folder(reference, weights, tmp_path, _shared_cache, monkeypatch):
    from safetensors.numpy import save_file

    monkeypatch.setenv("TELLWISE_CACHE", str(_shared_cache))
    (tmp_path / "config.json").write_text(reference.config.to_json_string(use_diff=False))
    save_file(weights, tmp_path / "model.safetensors")
    return tmp_path


def noise(height, width, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)


@pytest.mark.parametrize("shape", [(64, 96), (131, 45), (32, 32)])
@pytest.mark.parametrize("device", ["cpu", "torch-cpu"])
def test_the_network_agrees_with_transformers(reference, tiny_folder, shape, device):
    import torch

    pixels = noise(*shape)
    normal = (pixels / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    with torch.no_grad():
        expected = reference(torch.from_numpy(normal).float().permute(2, 0, 1)[None])
    scores, boxes = Detector(tiny_folder, "tiny", device)._network(pixels)
    np.testing.assert_allclose(scores, expected.logits[0].softmax(-1)[:, :-1], atol=2e-5)
    np.testing.assert_allclose(boxes, expected.pred_boxes[0], atol=2e-5)


def test_the_int8_backbone_stays_near_the_float_one(weights):
    import openvino as ov
    import openvino.opset13 as ops

    def features(ranges):
        pixels = ops.parameter([-1, -1, 3], np.uint8)
        graph = ov.Model([resnet(pixels, backbone, ranges)], [pixels])
        return compile_for_cpu(graph)(noise(96, 64))[0]

    backbone = backbone_of(weights)
    exact = features({})
    rounded = features(measure_ranges(backbone, [noise(128, 128, seed) for seed in (1, 2)]))
    assert 1e-4 < np.linalg.norm(rounded - exact) / np.linalg.norm(exact) < 0.05


@pytest.fixture
def detect_among(monkeypatch):
    """What the detector makes of a network's answers: a query's scores, then its box."""

    def detect(*queries):
        class Canned:
            labels = LABELS

            def __call__(self, pixels):
                return tuple(np.array(part) for part in zip(*queries, strict=True))

        monkeypatch.setattr("tellwise.vision.networks.detr.Detr", lambda *_: Canned())
        return Detector(None, "canned").detect(Image.new("RGB", (8, 8)))

    return detect


def test_doubtful_labels_are_kept_best_first_and_untrained_ones_dropped(detect_among):
    found = detect_among(
        ([0.2, 0.1, 0.5, 0.2], [0.5, 0.5, 0.2, 0.2]), ([0, 0.9, 0.09, 0], [0.2, 0.2, 0.2, 0.2])
    )
    assert [(one.label, one.score) for one in found] == [("cat", 0.9), ("dog", 0.5), ("cat", 0.1)]


def test_boxes_are_clipped(detect_among):
    (cat,) = detect_among(([0, 1, 0, 0], [0.1, 0.9, 0.4, 0.6]))
    assert cat.box == pytest.approx(Box(0, 0.6, 0.3, 0.4))


def test_a_twin_box_is_merged_but_an_overlapping_neighbour_is_not(detect_among):
    found = detect_among(
        ([0, 0.6, 0, 0], [0.51, 0.5, 0.4, 0.4]),
        ([0, 0.9, 0, 0], [0.5, 0.5, 0.4, 0.4]),
        ([0, 0.8, 0, 0], [0.6, 0.5, 0.4, 0.4]),
    )
    assert [one.score for one in found] == [0.9, 0.8]


@given(st.integers(1, 900), st.integers(1, 900))
def test_every_shape_costs_about_the_same(width, height):
    rows, columns, _ = working_copy(Image.new("RGB", (width, height))).shape
    assert rows * columns == pytest.approx(480 * 640, rel=0.08)
    if 1 / 4 <= width / height <= 4:
        assert columns / rows == pytest.approx(width / height, rel=0.08)


@pytest.mark.parametrize("size", [(1, 1), (30_000, 2), (1, 5_000)])
def test_extreme_shapes_are_detected_in(tiny_folder, size):
    found = Detector(tiny_folder, "tiny").detect(Image.new("RGB", size, "teal"))
    assert found
    for box in (one.box for one in found):
        assert 0 <= box.x < box.right <= 1 + 1e-9 and 0 <= box.y < box.bottom <= 1 + 1e-9


def test_heavy_libraries_are_imported_late_or_never(tiny_folder, python):
    program = """
import sys, pathlib, PIL.Image, tellwise.vision.masks, tellwise.vision.detector as detector
print(*{"openvino", "cv2"} & set(sys.modules))
detector.Detector(pathlib.Path(sys.argv[1]), "tiny").detect(PIL.Image.new("RGB", (9, 9)))
print(*{"torch", "transformers", "timm"} & set(sys.modules))
"""
    assert python(program, tiny_folder).split() == []


@pytest.mark.real_model
def test_the_real_detector_finds_the_cat(examples):
    cat, *others = default_detector().detect(load_image(examples / "cat.jpg"))
    assert cat.label == "cat" and cat.score > 0.95
    assert cat.box.area > 0.7 and holds(cat.box, (0.5, 0.5))
    assert all(other.score < 0.7 for other in others)
    named = json.loads((DETR.folder() / "config.json").read_bytes())["id2label"].values()
    assert set(named) - _UNTRAINED == set(OTHER_NAMES)

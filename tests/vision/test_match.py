"""The matcher computes what transformers' SigLIP does."""

import string
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import SiglipConfig, SiglipModel

from tellwise.vision.match import Matcher, default_matcher

CONTEXT = 8
WORDS = "<pad> </s> <unk> a dog cat on the red table".split()
TEXTS = ["a dog", "a cat on the red table", "", "the table on a cat"]


@pytest.fixture(scope="module")
def reference():
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 128}
    sizes |= {"num_hidden_layers": 2, "num_attention_heads": 4}
    text = {"vocab_size": len(WORDS), "max_position_embeddings": CONTEXT}
    text |= {"bos_token_id": None, "eos_token_id": 1}
    vision = {"image_size": 32, "patch_size": 8}
    model = SiglipModel(SiglipConfig(text_config=sizes | text, vision_config=sizes | vision))
    for name, weight in model.requires_grad_(False).named_parameters():
        is_gain = "norm" in name and name.endswith("weight")
        weight.normal_(float(is_gain), 0.2 if weight.ndim == 1 else weight[0].numel() ** -0.5)
    model.logit_scale.fill_(2.0)
    model.logit_bias.fill_(-3.0)
    return model.eval()


@pytest.fixture(scope="module")
def folder(reference, tmp_path_factory):
    folder = tmp_path_factory.mktemp("siglip")
    reference.save_pretrained(folder)
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.add_special_tokens(WORDS[:3])
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


@pytest.fixture
def matcher(folder, monkeypatch):
    monkeypatch.setenv("TELLWISE_CACHE", str(folder / "cache"))
    return Matcher(folder, "tiny")


@pytest.fixture(scope="module")
def image():
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (40, 56, 3), np.uint8))


def pixel_values(image):
    pixels = torch.tensor(np.array(image.resize((32, 32), Image.Resampling.BICUBIC)))
    return pixels.permute(2, 0, 1)[None] / 127.5 - 1


@pytest.mark.parametrize(
    ("device", "integers", "tolerance"),
    [("cpu", False, 0.015), ("cpu", True, 0.03), ("torch-cpu", False, 1e-4)],
)
def test_agrees_with_transformers(
    reference, matcher, image, device, integers, tolerance, monkeypatch
):
    monkeypatch.setattr("tellwise.vision.networks.siglip.has_fast_integers", lambda: integers)
    matcher = Matcher(matcher.folder, f"integers: {integers}", device)
    tokens = [[WORDS.index(word) for word in text.split()] for text in TEXTS]
    padded = torch.tensor([own + [1] * (CONTEXT - len(own)) for own in tokens])
    expected = reference(padded, pixel_values(image))
    embedding = matcher.embed_image(image)
    np.testing.assert_allclose(embedding, expected.image_embeds[0], atol=tolerance)
    np.testing.assert_allclose(matcher.embed_texts(TEXTS), expected.text_embeds, atol=tolerance)
    logits = matcher.logits(embedding, TEXTS)
    np.testing.assert_allclose(logits, expected.logits_per_image[0], atol=tolerance * np.exp(2))
    assert logits.dtype == np.float32


@pytest.mark.parametrize("layers", [1, 2])
@pytest.mark.parametrize("device", ["cpu", "torch-cpu"])
def test_patches_are_transformers_inner_states(reference, matcher, image, layers, device):
    matcher = Matcher(matcher.folder, matcher.name, device)
    states = reference.vision_model(pixel_values(image), output_hidden_states=True).hidden_states
    expected = torch.layer_norm(states[layers], [64]).view(4, 4, 64)
    np.testing.assert_allclose(matcher.patches(image, layers), expected, atol=0.1)


@given(st.text(string.punctuation + " \n\t\ud800"))
def test_case_punctuation_and_spacing_do_not_matter(matcher, marks):
    plain, typed = matcher.embed_texts(["a red dog", f"{marks} A  Red{marks} DOG{marks}"])
    np.testing.assert_array_equal(plain, typed)


def test_special_tokens_in_a_text_are_only_text(matcher):
    plain, typed = matcher.embed_texts(["a dog", "a dog </s>"])
    assert not np.allclose(plain, typed, atol=1e-3)


def test_long_text_is_cut_before_the_last_pad(matcher):
    shorter, full, long = matcher.embed_texts(["dog " * n for n in (CONTEXT - 2, CONTEXT - 1, 999)])
    np.testing.assert_array_equal(full, long)
    assert not np.allclose(shorter, full, atol=1e-3)


def test_no_texts(matcher, image):
    assert matcher.embed_texts([]).shape == (0, 64)
    assert matcher.logits(matcher.embed_image(image), []).shape == (0,)


def test_changing_a_result_changes_no_later_one(matcher):
    matcher.embed_texts(["a dog"])[:] = 0
    assert np.linalg.norm(matcher.embed_texts(["a dog"])) == pytest.approx(1)


def test_threads_share_a_matcher(matcher, image):
    images = [image.rotate(degrees) for degrees in range(0, 360, 15)]
    expected = [matcher.embed_image(each) for each in images]
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(matcher.embed_image, images)), expected)


def test_loads_only_what_is_used(folder, python, tmp_path, monkeypatch):
    monkeypatch.setenv("TELLWISE_CACHE", str(tmp_path))
    program = """
import pathlib, sys
from tellwise.vision.match import Matcher
matcher = Matcher(pathlib.Path(sys.argv[1]), "tiny")
assert "openvino" not in sys.modules
matcher.embed_texts(["a dog"])
assert not {"torch", "transformers"} & set(sys.modules)
"""
    python(program, folder)
    assert [path.name.split()[0] for path in tmp_path.rglob("*.blob")] == ["text"]


@pytest.mark.real_model
def test_each_photo_matches_its_own_caption(examples):
    matcher = default_matcher()
    captions = {
        "cat": "A close-up of a tabby cat's face.",
        "coffee": "A cup of espresso on a red saucer.",
        "astronaut": "A smiling woman in an orange space suit.",
    }
    for own, name in enumerate(captions):
        embedding = matcher.embed_image(Image.open(examples / f"{name}.jpg"))
        logits = matcher.logits(embedding, list(captions.values()))
        assert logits[own] > -5 and np.delete(logits, own).max() < -10

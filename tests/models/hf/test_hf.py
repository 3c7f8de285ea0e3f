import json
import shutil
from functools import cache

import numpy as np
import pytest
import torch
from PIL import Image

from tellwise import Captioner, ModelError, RequestError
from tellwise.language.clip_tokens import count_tokens
from tellwise.models import registry
from tellwise.models.hf.chat import Chat
from tellwise.models.hf.rows import Rows, prefill
from tellwise.search.any_language import joined
from tests.models.hf import tiny

pytestmark = pytest.mark.filterwarnings("ignore::tellwise.UnmetLimitWarning")
every_family = pytest.mark.parametrize("family", tiny.FAMILIES)


@pytest.fixture(scope="module")
def folder_of(tmp_path_factory):
    return cache(lambda family: tiny.save(family, tmp_path_factory.mktemp(family)))


def _loaded(folder):
    model = registry.find(f"hf:{folder}").load("cpu")
    return model, Chat(model.processor, [1])


def _noise(width, height):
    return Image.fromarray(np.random.default_rng(width).integers(0, 256, (height, width, 3), "u1"))


def _reference(model, picture, text, reply):
    """By transformers alone: the whole turn in one pass, with no cache and no padding."""
    turn = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": text}]}]
    prompt = model.processor.apply_chat_template(turn, add_generation_prompt=True)
    inputs = model.processor(text=[prompt + reply], images=[[picture]], return_tensors="pt")
    with torch.no_grad():
        return model.network(**inputs).logits[0, -1].log_softmax(-1)


@every_family
def test_rows_of_unlike_pictures_and_prompts_match_transformers_own_pass(folder_of, family):
    model, chat = _loaded(folder_of(family))
    model.network.float()
    pictures, texts = (
        [_noise(40, 40), _noise(64, 16)],
        ["Caption", "Answer in one sentence of words"],
    )
    if family == "gemma3":  # Past its window, prompts of unlike lengths share no batch.
        texts[0] = texts[1]
    rows = Rows(model.network, [prefill(model.network, chat.prefix(it)) for it in pictures])
    first = rows.read([chat.asking(text) for text in texts])[:, 0]
    for row, picture, text in zip(first, pictures, texts, strict=True):
        torch.testing.assert_close(row, _reference(model, picture, text, ""), atol=1e-4, rtol=0)
    parents, replies = [1, 0, 0], [" dog", " cat", " horse"]
    rows.keep(parents)
    second = rows.read([chat.tokens(reply) for reply in replies])[:, 0]
    for row, at, reply in zip(second, parents, replies, strict=True):
        expected = _reference(model, pictures[at], texts[at], reply)
        torch.testing.assert_close(row, expected, atol=1e-4, rtol=0)


@every_family
def test_even_a_random_model_is_held_to_the_limits(folder_of, family):
    captioner = Captioner(f"hf:{folder_of(family)}", device="cpu")
    pictures = [_noise(40, 40), _noise(64, 16)]
    style = {"words": (7, 9), "max_chars": 70, "neutral": True, "avoid": "dog", "prefix": "zwx,"}
    for result in captioner.caption(pictures, effort="quick", **style):
        words = result.caption.lower().rstrip(".").split()
        assert result.met and 7 <= len(words) <= 9 and len(result.caption) <= 70
        assert words[0] == "zwx," and not {"dog", "man", "woman"} & set(words)


@pytest.mark.parametrize("family", ["qwen3-vl", "gemma3"])
def test_characters_that_are_split_over_tokens_are_put_together(folder_of, family):
    _, chat = _loaded(folder_of(family))
    text = " Größe 犬が走る"
    assert joined("".join(map(chat.piece, chat.tokens(text)))) == text


@pytest.mark.parametrize(
    ("style", "holds"),
    [
        ({"language": "de", "words": 6}, lambda text: len(text.split()) == 6),
        ({"language": "de", "max_tokens": 12}, lambda text: count_tokens(text) <= 12),
        ({"language": "ja", "max_chars": 20}, lambda text: len(text) <= 20 and text[-1] == "。"),
    ],
)
def test_lengths_are_held_in_other_languages(folder_of, style, holds):
    result = Captioner(f"hf:{folder_of('qwen3-vl')}").caption(_noise(40, 40), **style)
    assert holds(result.caption) and not result.claims
    result.caption.encode()  # no half of a character is left


@pytest.mark.parametrize("family", ["qwen2-vl", "gemma3"])
def test_answers_are_the_models_own(folder_of, family):
    model, chat = _loaded(folder_of(family))
    model.network.float()
    picture, answers = _noise(40, 40), ("red", "blue")
    texts = ["Answer", "Answer in one sentence of words"]
    (answered,) = model.ask([(model.encode(picture), [(text, answers) for text in texts])])
    either = [[chat.tokens(form)[0] for form in (it, it.title())] for it in answers]
    for text, own in zip(texts, answered, strict=True):
        logprobs = _reference(model, picture, text, "")[torch.tensor(either)]
        np.testing.assert_allclose(own, logprobs.logsumexp(1).log_softmax(0), atol=1e-4)


def test_candidates_focus_and_explanations(folder_of, detections):
    captioner, picture = Captioner(f"hf:{folder_of('llava')}", device="cpu"), _noise(64, 48)
    ranked = captioner.caption(picture, words=(5, 7), candidates=3, rank="likelihood")
    assert len({each.caption for each in ranked.candidates}) == 3
    assert captioner.caption(picture, words=5, focus=(0, 0, 20, 20)).words == 5
    explained = captioner.explain(picture, "A dog is sitting on a table.")
    assert [each.text for each in explained.groundings] == ["A dog", "a table"]
    assert explained.claims


def _with_remote_code(folder):
    (folder / "own.py").write_text("raise SystemExit('it ran')")
    code = {"AutoConfig": "own.Config", "AutoModelForImageTextToText": "own.Model"}
    (folder / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": code}))


def _text_only(folder):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config["text_config"]))


def _with_a_layer_more(folder):
    config = json.loads((folder / "config.json").read_text())
    config["text_config"]["num_hidden_layers"] += 1
    (folder / "config.json").write_text(json.dumps(config))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (_with_remote_code, "code of its own"),
        (_text_only, "not a model that takes images"),
        (_with_a_layer_more, "weights are missing"),
        (lambda it: (it / "model.safetensors").rename(it / "pytorch_model.bin"), "pickles"),
        (lambda it: (it / "chat_template.jinja").unlink(), "no chat template"),
        (lambda it: (it / "chat_template.jinja").write_text("{{ 1 + }}"), "chat template"),
        (lambda it: (it / "model.safetensors").write_bytes(b"cut"), "header"),
        (shutil.rmtree, "no such folder"),
    ],
)
def test_an_unfit_model_is_refused_with_its_cause(folder_of, tmp_path, photos, spoil, cause):
    spoil(folder := shutil.copytree(folder_of("llava"), tmp_path / "model"))
    with pytest.raises(ModelError, match=cause):
        Captioner(f"hf:{folder}").caption(photos.paths[0])


def test_a_name_is_needed():
    with pytest.raises(RequestError, match="needs a name"):
        Captioner("hf:").caption(_noise(8, 8))

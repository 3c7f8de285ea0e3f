import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from PIL import Image
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from tellwise.boxes import Box
from tellwise.cli import main
from tellwise.collection.decoding import pool
from tellwise.models.engine.adapter import Adapter, Layout, Role
from tellwise.models.engine.base import BaseModel
from tellwise.vision.detection import Detection
from tests.fake_matcher import FakeMatcher
from tests.faulty_decoder import FAULTY

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

SPECIAL = ["<|im_start|>", "<fake_token_around_image>", "<global-img>", "<image>"]
CORPUS = """
    A man woman person dog cat horse is riding sitting standing holding on in near a the and
    with red blue wooden table field street kite ball Two Some people animal outdoors his their.
    User: Assistant: Caption this image.
"""


@pytest.fixture
def faulty_decoder(monkeypatch):
    """A picture whose name or content starts with "crash" ends the process that decodes it."""
    monkeypatch.setattr(pool, "_COMMAND", [sys.executable, "-c", FAULTY])
    monkeypatch.setattr(pool, "_pool", fresh := pool._Pool())
    yield
    fresh.close()


@pytest.fixture
def colours(monkeypatch):
    """Puts a matcher that knows only colours in SigLIP's place, and a reader in the OCR's."""
    fake = FakeMatcher()
    monkeypatch.setattr("tellwise.vision.match.default_matcher", lambda _device: fake)
    monkeypatch.setattr("tellwise.collection.index.printed_text.read", fake.read)
    return fake


@pytest.fixture(autouse=True)
def _own_data_folder(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TELLWISE_DATA", str(tmp_path_factory.mktemp("data")))


@pytest.fixture(scope="session")
def tiny_reference():
    """A random Idefics3 in transformers' own implementation."""
    import torch
    from transformers import Idefics3Config, Idefics3ForConditionalGeneration

    torch.manual_seed(0)
    torch.set_num_threads(1)  # more only slow a model this small
    text = {"model_type": "llama", "hidden_size": 64, "intermediate_size": 128, "head_dim": 16}
    text |= {"num_hidden_layers": 3, "num_attention_heads": 4, "num_key_value_heads": 2}
    text |= {"vocab_size": 400, "rope_theta": 1000.0, "rms_norm_eps": 1e-5}
    vision = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}
    vision |= {"num_attention_heads": 2, "image_size": 32, "patch_size": 8, "layer_norm_eps": 1e-6}
    config = {"text_config": text, "vision_config": vision, "scale_factor": 2}
    model = Idefics3ForConditionalGeneration(
        Idefics3Config(**json.loads(json.dumps(config)), image_token_id=3, pad_token_id=0)
    )
    with torch.no_grad():
        for name, weight in model.named_parameters():
            is_gain = "norm" in name and name.endswith("weight")
            weight.normal_(float(is_gain), 0.2 if weight.ndim == 1 else weight[0].numel() ** -0.5)
    return model.eval(), config


@pytest.fixture(scope="session")
def tiny_base(tiny_reference, tmp_path_factory):
    from safetensors.torch import save_file

    model, config = tiny_reference
    folder = tmp_path_factory.mktemp("tiny-base")
    (folder / "config.json").write_text(json.dumps(config))
    save_file(model.state_dict(), folder / "model.safetensors")
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=399,
        special_tokens=[*SPECIAL, "<end_of_utterance>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator([f" {word}" for word in CORPUS.split()], trainer)
    tokenizer.save(str(folder / "tokenizer.json"))
    return BaseModel(folder, "tiny")


@pytest.fixture(scope="session")
def tiny_adapter(tiny_base):
    """One whose every weight matters."""
    adapter = Adapter.untrained(tiny_base.decoder, Layout(first_layer=1, rank=4))
    random = np.random.default_rng(1)
    for weight in adapter.weights.values():
        weight += random.normal(0, 0.1, weight.shape).astype(np.float32)
    return adapter


@pytest.fixture(scope="session")
def _shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def tiny_model(tiny_base, tiny_adapter, _shared_cache, tmp_path, monkeypatch):
    """Makes the tiny model the default one, with a cache of its own."""
    shipped = tmp_path / "shipped"
    for role in Role:
        tiny_adapter.save(shipped, tiny_base, role)
    monkeypatch.setenv("TELLWISE_CACHE", str(_shared_cache))
    monkeypatch.setattr("tellwise.models.engine.base.default_base", lambda: tiny_base)
    monkeypatch.setattr("tellwise.models.engine.model.default_base", lambda: tiny_base)
    for module in ("tellwise.models.engine.model", "tellwise.training.adapter"):
        monkeypatch.setattr(f"{module}.SHIPPED", shipped)
        monkeypatch.setattr(f"{module}.DEFAULT_LAYOUT", tiny_adapter.layout)
    return tiny_base


@pytest.fixture
def detections(tiny_model, monkeypatch):
    """Stands in for the detector and the matcher. Every picture holds what this list does."""
    found = [
        Detection("dog", 0.99, Box(0.1, 0.1, 0.4, 0.5)),
        Detection("horse", 0.97, Box(0.6, 0.2, 0.3, 0.7)),
    ]
    detector = SimpleNamespace(detect=lambda _: tuple(found))
    matcher = SimpleNamespace(
        embed_image=lambda _: None,
        logits=lambda _, texts: np.array([len(text) % 7 for text in texts], np.float32),
    )
    monkeypatch.setattr("tellwise.scene.default_detector", lambda _: detector)
    monkeypatch.setattr("tellwise.scene.default_matcher", lambda _: matcher)
    return found


@pytest.fixture
def photos(tmp_path):
    """Two pictures with a caption each, as sidecars."""
    folder = tmp_path / "photos"
    folder.mkdir()
    captions = {
        "red": "A dog is sitting on a table.",
        "blue": "Two people riding a horse outdoors.",
    }
    for colour, caption in captions.items():
        picture = Image.new("RGB", (48, 40), colour)
        picture.paste("white", (0, 0, 4, 4))  # or it would be blank
        picture.save(folder / f"{colour}.png")
        (folder / f"{colour}.txt").write_text(caption)
    return SimpleNamespace(
        folder=folder, paths=[folder / f"{colour}.png" for colour in captions], captions=captions
    )


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        records = [json.loads(line) for line in out.splitlines()] if "--json" in arguments else None
        return SimpleNamespace(status=stopped.value.code, out=out, err=err, records=records)

    return run


@pytest.fixture
def python():
    """Runs a program in a fresh interpreter, which must succeed, and returns what it prints."""

    def run(program, *arguments):
        done = subprocess.run(
            [sys.executable, "-c", program, *map(str, arguments)], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[1] / "examples"


@pytest.fixture
def answers(tiny_model, monkeypatch):
    """Stands in for the base model's answers: maps words of a question to its sure answer.

    The last match counts. Without one it says yes, or spreads its bets. `asked` lists them all.
    """

    class Known(dict):
        asked: list

    def answer(question, choices):
        known.asked.append(question)
        given = [it for words, it in known.items() if words in question and it in choices]
        sure = given[-1] if given else "yes"
        logits = np.array([9.0 * (it == sure) for it in choices], np.float32)
        return logits - np.logaddexp.reduce(logits)

    known = Known()
    known.asked = []
    monkeypatch.setattr(
        "tellwise.models.engine.reader.Reader.answers",
        lambda _, __, asked: [answer(*it) for it in asked],
    )
    return known

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellwise
from tellwise.datasets import Reference
from tellwise.models.engine.adapter import Adapter
from tellwise.training import loop
from tellwise.training.examples import make_example
from tellwise.training.recipe import read_recipe


@pytest.fixture
def train(cli, tiny_model, photos, tmp_path):
    def run(name, *arguments):
        arguments = ["--images", photos.folder, "--out", tmp_path / name, *arguments]
        return cli("train", "adapter", *arguments, "--device", "cpu")

    return run


def weights(folder, base):
    return np.concatenate([each.ravel() for each in Adapter.load(folder, base).weights.values()])


def test_adapter_learns_each_photo_s_caption(train, photos, tmp_path):
    (tmp_path / "fast.toml").write_text("from_scratch = true\nlearning_rate = 0.02\n")
    assert train("run", "--recipe", tmp_path / "fast.toml", "--steps", 150).status == 0
    captions = tellwise.Captioner(tmp_path / "run").caption(photos.paths, effort="quick")
    assert [each.caption for each in captions] == list(photos.captions.values())


def test_interrupted_run_resumes_to_the_same_weights(train, tiny_base, tmp_path, monkeypatch):
    train("whole", "--steps", 6)
    train("reseeded", "--steps", 6, "--seed", 1)

    save = loop._save

    def save_then_stop(job, path, step, seconds):
        save(job, path, step, seconds)
        if step == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(loop, "_save", save_then_stop)
    assert train("halves", "--steps", 6).status != 0
    assert "Resuming after step 3" in train("halves", "--steps", 6).err

    whole, halves, reseeded = (
        weights(tmp_path / name, tiny_base) for name in ("whole", "halves", "reseeded")
    )
    np.testing.assert_array_equal(halves, whole)
    assert not np.array_equal(reseeded, whole)


def test_another_run_s_folder_is_left_alone(train, tmp_path):
    train("run", "--steps", 1)
    before = (tmp_path / "run" / "adapter.safetensors").read_bytes()
    assert "choose another --out" in train("run", "--steps", 2, "--seed", 5).err
    (tmp_path / "run" / "checkpoint.safetensors").unlink()
    assert "already holds an adapter" in train("run", "--steps", 2).err
    assert (tmp_path / "run" / "adapter.safetensors").read_bytes() == before


def test_unreadable_photo_is_named_before_training(train, photos, tmp_path):
    photos.paths[0].write_bytes(b"not a picture")
    result = train("run", "--steps", 1)
    assert result.status == 1 and "red.png" in result.err
    assert not list((tmp_path / "run").iterdir())


@given(st.integers(1, 40), st.none() | st.integers(1, 5), st.integers())
def test_examples_meet_their_own_controls(length, level, seed):
    text = " ".join((["a", "red", "bus", "near"] * 10)[:length])
    example = make_example(Reference(text, level), random.Random(seed))
    low, high = example.controls.words or (length, length)
    assert low <= length <= high
    assert example.controls.level in (None, tellwise.score(example.text).level)


@pytest.mark.parametrize(
    "content",
    ["epoch = 2", "epochs = 0", "epochs = 'two'", "photos_per_step = 1.5", "int8 = 1", "="],
)
def test_bad_recipe_is_refused(tmp_path, content):
    (tmp_path / "recipe.toml").write_text(content)
    with pytest.raises(tellwise.DataError, match=r"recipe\.toml"):
        read_recipe(str(tmp_path / "recipe.toml"))

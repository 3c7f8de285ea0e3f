"""The adapter's format, and the cache of prepared models."""

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import save_file

from tellwise import ModelError
from tellwise.models.engine.adapter import Adapter, Role
from tellwise.models.engine.base import default_base
from tellwise.models.engine.runtimes import open_encoder
from tellwise.storage import replacing

PIXELS = np.zeros((32, 32, 3), np.uint8)


def test_adapter_round_trip(tiny_base, tiny_adapter, tmp_path):
    tiny_adapter.save(tmp_path, tiny_base)
    loaded = Adapter.load(tmp_path, tiny_base)
    assert loaded.layout == tiny_adapter.layout
    for name, weight in tiny_adapter.weights.items():
        np.testing.assert_allclose(loaded.weights[name], weight, atol=1e-3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": "2"}, "newer Tellwise"),
        ({"format": "pt"}, "not a Tellwise adapter"),
        ({"rank": "many"}, "damaged"),
        ({"rank": "5"}, "does not fit"),
        ({"base": "another"}, "trained on another"),
    ],
)
def test_foreign_adapter_is_refused(tiny_base, tiny_adapter, tmp_path, change, message):
    tiny_adapter.save(tmp_path, tiny_base)
    with safe_open(Role.CAPTION.file(tmp_path), "np") as file:
        about = file.metadata()
    save_file(tiny_adapter.weights, Role.CAPTION.file(tmp_path), about | change)
    with pytest.raises(ModelError, match=message):
        Adapter.load(tmp_path, tiny_base)


@pytest.mark.parametrize("kept", [0, 0.01, 0.9])
def test_cut_adapter_is_refused(tiny_base, tiny_adapter, tmp_path, kept):
    tiny_adapter.save(tmp_path, tiny_base)
    content = Role.CAPTION.file(tmp_path).read_bytes()
    Role.CAPTION.file(tmp_path).write_bytes(content[: int(len(content) * kept)])
    with pytest.raises(ModelError, match="damaged"):
        Adapter.load(tmp_path, tiny_base)


def test_prepared_model_is_reused(tiny_base, tmp_path, monkeypatch):
    monkeypatch.setenv("TELLWISE_CACHE", str(tmp_path))
    first = open_encoder(tiny_base, "cpu")(PIXELS).tokens
    monkeypatch.setattr("tellwise.models.engine.openvino_backend.runtime.build_encoder", None)
    np.testing.assert_array_equal(open_encoder(tiny_base, "cpu")(PIXELS).tokens, first)


@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.99])
def test_cut_prepared_model_is_rebuilt(tiny_base, tmp_path, monkeypatch, kept):
    monkeypatch.setenv("TELLWISE_CACHE", str(tmp_path))
    first = open_encoder(tiny_base, "cpu")(PIXELS).tokens
    (blob,) = tmp_path.rglob("*.blob")
    content = blob.read_bytes()
    blob.write_bytes(content[: int(len(content) * kept)])
    np.testing.assert_array_equal(open_encoder(tiny_base, "cpu")(PIXELS).tokens, first)


def test_unusable_cache_is_named(tiny_base, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TELLWISE_CACHE", str(tmp_path / "file"))
    with pytest.raises(ModelError, match="TELLWISE_CACHE"):
        open_encoder(tiny_base, "cpu")


def test_interrupted_write_leaves_the_old_file_alone(tmp_path):
    (tmp_path / "kept").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "kept") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("kept", "old")]


def test_failed_download_says_what_to_do(monkeypatch):
    def refuse(*_, **__):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    with pytest.raises(ModelError, match="tellwise download"):
        default_base()

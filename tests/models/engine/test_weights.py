"""Rows of a table are those of the checkpoint, whatever its type."""

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from tellwise import ModelError
from tellwise.models.engine.weights import Table, read_weight

WEIGHT = torch.linspace(-3, 5, 12).reshape(4, 3)


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("TELLWISE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "model.safetensors"


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32])
def test_weights_and_rows_are_read_exactly(path, dtype):
    save_file({"bias": torch.ones(5), "weight": WEIGHT.to(dtype)}, path)
    expected, table = WEIGHT.to(dtype).float().numpy(), Table(path, "weight", "tiny")
    np.testing.assert_array_equal(read_weight(path, "weight"), expected, strict=True)
    np.testing.assert_array_equal(np.stack(list(map(table.row, range(4)))), expected, strict=True)


def test_a_cached_table_needs_no_bfloat16(path, python):
    save_file({"weight": WEIGHT.bfloat16()}, path)
    Table(path, "weight", "tiny")
    program = (
        "import pathlib, sys; from tellwise.models.engine.weights import Table;"
        "table = Table(pathlib.Path(sys.argv[1]), 'weight', 'tiny');"
        "print(table.row(3)[2], 'ml_dtypes' in sys.modules)"
    )
    assert python(program, path).split() == ["5.0", "False"]


def test_a_cache_that_cannot_be_written_is_named(path):
    save_file({"weight": WEIGHT.bfloat16()}, path)
    path.with_name("cache").write_text("a file")
    with pytest.raises(ModelError, match="TELLWISE_CACHE"):
        Table(path, "weight", "tiny")


@pytest.mark.parametrize("kept", [0, 0.5, 0.99])
def test_a_cut_copy_is_made_again(path, kept):
    save_file({"weight": WEIGHT.bfloat16()}, path)
    Table(path, "weight", "tiny")
    (copy,) = path.with_name("cache").rglob("*.safetensors")
    content = copy.read_bytes()
    copy.write_bytes(content[: int(len(content) * kept)])
    assert Table(path, "weight", "tiny").row(3)[2] == 5

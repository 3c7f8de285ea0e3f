"""The reader of weights gives what the safetensors library does."""

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from tellwise import ModelError
from tellwise.models.engine.checkpoint import Checkpoint


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.safetensors"


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32])
def test_weights_and_rows_are_read_exactly(path, dtype):
    weight = torch.linspace(-3, 5, 12).reshape(4, 3).to(dtype)
    save_file({"bias": torch.ones(5), "weight": weight}, path, {"format": "pt"})
    checkpoint = Checkpoint(path)
    np.testing.assert_array_equal(checkpoint.read("weight"), weight.float().numpy(), strict=True)
    for row in (0, 3):
        np.testing.assert_array_equal(checkpoint.read("weight", row), weight[row].float().numpy())


@pytest.mark.parametrize("kept", [0, 5, 20, -1])
def test_a_file_that_was_cut_short_is_named(path, kept):
    save_file({"weight": torch.ones(4, 3)}, path)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(ModelError, match=r"model\.safetensors: damaged"):
        Checkpoint(path)

import logging
import sys

import pytest
import torch

from tellwise.errors import ModelError
from tellwise.models import devices
from tellwise.models.devices import choose_device
from tellwise.models.torch_devices import torch_device

OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 11040)"


@pytest.fixture
def card(monkeypatch):
    """A computer with one card, which PyTorch counts. It raises the errors in this list."""
    errors, ones = [], torch.ones

    def on_the_card(*shape, device):
        assert device == torch.device("cuda:0")
        if errors:
            raise errors[0]
        return ones(*shape)

    monkeypatch.setattr(devices.platform, "machine", lambda: "x86_64")
    monkeypatch.setattr(devices.shutil, "which", lambda _: "nvidia-smi")
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", on_the_card)
    monkeypatch.setattr(logging.getLogger("tellwise"), "propagate", True)  # The CLI turns it off.
    return errors


def test_a_card_that_computes_is_chosen(card, caplog):
    assert (choose_device("auto"), torch_device("cuda").type) == ("cuda", "cuda")
    assert not caplog.records


def test_a_card_that_is_counted_but_fails_gives_way_to_the_cpu(card, caplog):
    card.append(RuntimeError(f"{OLD_DRIVER}.\nA page of advice."))
    assert choose_device("auto") == "cpu"
    assert caplog.messages == [f"Using the CPU, not cuda: {OLD_DRIVER}"]
    with pytest.raises(ModelError, match=r"too old .*; use --device cpu"):
        torch_device("cuda")


def test_a_pytorch_without_cuda_says_where_to_get_another(card, caplog, monkeypatch):
    monkeypatch.setattr(torch.version, "cuda", None)
    assert choose_device("auto") == "cpu"
    assert "built without CUDA (pytorch.org" in caplog.text


def test_a_pytorch_that_does_not_load_gives_way_to_the_cpu(card, caplog, monkeypatch):
    monkeypatch.setitem(sys.modules, "tellwise.models.torch_devices", None)
    assert choose_device("auto") == "cpu"
    assert "PyTorch does not load" in caplog.text

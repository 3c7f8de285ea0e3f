"""The encoder of `--effort quick`."""

import numpy as np
import pytest
import torch
from PIL import Image

from scripts import calibrate_encoder
from scripts.distil_encoder import Student, losses
from tellwise import Captioner
from tellwise.models.engine import quick
from tellwise.models.engine.model import Engine
from tellwise.models.engine.openvino_backend import encoder as openvino_encoder
from tellwise.models.engine.reading import ImageEncoder
from tellwise.models.engine.runtimes import open_encoder
from tellwise.models.engine.torch_backend.encoder import Encoder
from tests.models.engine.test_network import PIXELS, relative_error

SIDE = 24


@pytest.fixture
def student(tiny_model, tmp_path, monkeypatch):
    """Its update, in which every weight matters, takes the place of the shipped one."""
    torch.manual_seed(0)
    student = Student(quick.SmallerTile(tiny_model, SIDE), torch.float32)
    update = {
        name: it.data.add_(torch.randn_like(it) / 30).numpy() for name, it in student.update.items()
    }
    monkeypatch.setattr(quick, "QUICK_UPDATE", tmp_path / "quick.safetensors")
    quick.save_update(update, tiny_model, SIDE, quick.QUICK_UPDATE)
    return student


@pytest.mark.parametrize("device", ["cpu", "torch-cpu"])
def test_the_merged_update_computes_what_was_trained(tiny_model, student, device):
    pixels = PIXELS[:SIDE, :SIDE].copy()
    expected = student(torch.tensor(pixels)[None])[0].detach().numpy()
    found = open_encoder(quick.quick_model(tiny_model), device)(pixels)
    assert relative_error(found.tokens, expected) < 0.02
    assert np.asarray(found.patches).shape == (4, 4, 32)
    untrained = open_encoder(quick.SmallerTile(tiny_model, SIDE), device)(pixels)
    assert relative_error(untrained.tokens, expected) > 0.2


def test_training_nears_the_full_encoders_tokens(tiny_base):
    torch.manual_seed(0)
    tile, picture = quick.SmallerTile(tiny_base, SIDE), Image.fromarray(PIXELS)
    wanted, _ = Encoder(tiny_base)(torch.tensor(PIXELS[None]))
    pixels = torch.tensor(tile.pixels(picture)[None])
    student = Student(tile, torch.float32)
    first, *_, last = losses(student, pixels, wanted, torch.eye(64), epochs=240)
    assert last < first / 2


def test_it_is_calibrated_apart(tiny_model, student, photos, tmp_path, monkeypatch):
    monkeypatch.setattr(openvino_encoder, "QUICK_RANGES", tmp_path / "ranges.safetensors")
    monkeypatch.setattr(calibrate_encoder, "default_base", lambda: tiny_model)
    calibrate_encoder.main(["--quick", *map(str, photos.paths)])
    assert len(openvino_encoder.encoder_ranges(quick.quick_model(tiny_model))) == 2 * 4
    assert not openvino_encoder.encoder_ranges(tiny_model)


def test_an_update_for_another_model_is_not_used(tiny_base):
    assert quick.quick_model(tiny_base) is None


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize(("effort", "side"), [("quick", SIDE), ("normal", 32)])
def test_each_effort_runs_its_own_encoder_alone(student, effort, side, count, monkeypatch):
    sides, encode = [], ImageEncoder._alone.func

    def counted(encoder):
        return lambda tiles: sides.extend(map(len, tiles)) or encode(encoder)(tiles)

    def propose(_, jobs, lexicon):
        return [[job.proposal("A dog is sitting.", 0.0, lexicon)] for job in jobs]

    monkeypatch.setattr(ImageEncoder, "_alone", property(counted))
    monkeypatch.setattr(Engine, "propose", propose)
    Captioner(device="torch-cpu").caption([Image.fromarray(PIXELS)] * count, effort=effort)
    assert sides == [side] * count

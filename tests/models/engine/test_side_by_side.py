import threading

import numpy as np
import pytest
from PIL import Image

from tellwise import Captioner
from tellwise.models.interruption import Interrupted, checkpoint, interrupted_when
from tellwise.models.side_by_side import side_by_side

pytestmark = pytest.mark.filterwarnings("ignore::tellwise.UnmetLimitWarning")
PICTURES = [
    Image.fromarray(pixels)
    for pixels in np.random.default_rng(0).integers(0, 256, (5, 32, 32, 3), np.uint8)
]


def test_pieces_run_at_the_same_time_and_come_back_in_order():
    both = threading.Barrier(2, timeout=30)

    def double(number):
        both.wait()
        return 2 * number

    assert side_by_side(double, range(6), threads=2) == [0, 2, 4, 6, 8, 10]


@pytest.mark.parametrize("failure", [ValueError, KeyboardInterrupt])
def test_a_failure_ends_the_other_pieces(failure):
    both, ended = threading.Barrier(2, timeout=30), []

    def work(fails):
        both.wait()
        if fails:
            raise failure
        for _ in range(3000):
            checkpoint()
            threading.Event().wait(0.01)
        ended.append("by itself")

    with pytest.raises(failure):
        side_by_side(work, [True, False], threads=2)
    assert not ended


@pytest.mark.parametrize("device", ["cpu", "torch-cpu"])
def test_photos_together_get_the_captions_that_each_gets_alone(tiny_model, device):
    captioner = Captioner(device=device)
    alone = [captioner.caption(picture, words=5) for picture in PICTURES]
    assert len(set(map(str, alone))) > 1
    assert captioner.caption(PICTURES, words=5) == alone


@pytest.mark.parametrize(
    "call",
    [
        lambda captioner: captioner.caption(PICTURES[0]),
        lambda captioner: captioner.caption(PICTURES),
        lambda captioner: captioner.caption(PICTURES[0], candidates=3),
        lambda captioner: captioner.grid(PICTURES[0]),
        lambda captioner: captioner.describe(PICTURES[0]),
        lambda captioner: captioner.explain(PICTURES[0]),
    ],
)
def test_every_call_that_writes_can_be_interrupted_midway(detections, call):
    captioner, asked = Captioner(device="cpu"), iter(range(10**6))
    before = captioner.caption(PICTURES[1], words=4)
    with pytest.raises(Interrupted), interrupted_when(lambda: next(asked) >= 2):
        call(captioner)
    assert captioner.caption(PICTURES[1], words=4) == before

"""What a GPU does differently, run on the CPU: batches, 16 bits, replayed steps, little memory."""

import threading

import numpy as np
import pytest
import torch
from PIL import Image

from tellwise import ModelError
from tellwise.images.ahead import opened_in_batches
from tellwise.models.engine.controls import Controls
from tellwise.models.engine.model import Engine
from tellwise.models.engine.selection import Selection, select
from tellwise.models.engine.stepper import Lane, run_searches
from tellwise.models.engine.torch_backend import replay, runtime
from tellwise.models.engine.torch_backend.decoder import Decoder
from tellwise.models.engine.torch_backend.encoder import Encoder
from tests.models.engine.test_network import PIXELS, random_step, relative_error
from tests.models.engine.test_stepper import AnyWords, RecordingSearch

PICTURES = [
    Image.fromarray(pixels)
    for pixels in np.random.default_rng(0).integers(0, 256, (16, 32, 32, 3), np.uint8)
]


@pytest.fixture
def engine(tiny_base, tiny_adapter):
    return Engine(tiny_base, tiny_adapter, "torch-cpu")


def texts(engine, batch_size, pictures=PICTURES):
    """Each picture's last beams. The searches are of three lengths, and half are guided."""
    engine.reader.backend.batch_size = batch_size
    readings = list(map(engine.encode, pictures))
    engine.prefetch(readings)
    lanes = []
    for at, reading in enumerate(readings):
        search = RecordingSearch(engine.base, AnyWords(1, 2 + at % 3), 2 - at % 2, check=None)
        lanes.append(Lane(reading.context, Controls(), search, guidance=at % 2 / 2))
    run_searches(engine.base, engine.reader.backend, lanes)
    return [tuple(beam.text for beam in lane.search.last) for lane in lanes]


@pytest.fixture
def recorded(monkeypatch):
    """Stands in for CUDA's graphs: a replay reads the tensors that were recorded, and no others."""
    recordings = []
    monkeypatch.setattr(replay, "Recorder", lambda _: lambda work: recordings.append(work) or work)
    return recordings


def test_batches_that_take_turns_write_what_single_photos_do(engine, recorded):
    expected, backend = [texts(engine, 1, PICTURES[:6]), texts(engine, 4)], engine.reader.backend
    backend._replayer = replay.Replayer(backend._decoder.run)
    found = texts(engine, 16)
    assert [found[:6], found] == expected
    assert len(set(found)) > 1 and recorded


def test_a_replay_is_padded_and_sees_nothing_of_the_one_before(tiny_base, tiny_adapter, recorded):
    decoder = Decoder(tiny_base, tiny_adapter).requires_grad_(False)
    replayer = replay.Replayer(decoder.run)
    for groups, slots in [(4, 9), (4, 9), (3, 5), (7, 40), (8, 33), (3, 2)]:
        tokens, memory = random_step(groups, 3, slots)
        found = replayer(decoder.tensors(tokens), torch.tensor(memory))
        torch.testing.assert_close(found, decoder(tokens, torch.tensor(memory)), atol=1e-4, rtol=0)
    assert len(recorded) == 3  # a larger buffer took the place of the first one's


@pytest.mark.parametrize(
    ("method", "message"), [("decode", "CUDA out of memory"), ("step", "MPS backend out of memory")]
)
def test_a_batch_is_halved_until_it_fits(engine, method, message):
    expected, backend = texts(engine, 16, PICTURES[:6]), engine.reader.backend
    work, room = getattr(backend, method), [2]

    def cramped(tokens, *rest):
        if len(tokens.bias) > room[0] and tokens.bias.shape[1] > 1:  # a search fails midway
            raise torch.OutOfMemoryError(message)
        return work(tokens, *rest)

    setattr(backend, method, cramped)
    assert texts(engine, 16, PICTURES[:6]) == expected
    assert backend.batch_size <= 2
    room[0] = 0
    with pytest.raises(ModelError, match="memory is full"):
        texts(engine, 16, PICTURES[:2])


@pytest.mark.parametrize(("gigabytes", "size"), [(0.01, 1), (3, 32), (80, 128)])
def test_a_batch_is_sized_to_the_free_memory(monkeypatch, gigabytes, size):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (gigabytes * 1e9, 0))
    assert runtime.fitting_batch_size(torch.device("cuda")) == size


def test_questions_about_many_photos_get_the_answers_of_each_alone(engine):
    reader = engine.reader
    tokens = np.random.default_rng(0).standard_normal((2, 4, 64), np.float32)
    first, second = reader.images(list(tokens))
    (longer,) = reader.prompted(second, ["A dog on a table?"])
    asked = [
        (first, [("A dog?", ["red", "blue"]), ("Two people riding?", list("123"))]),
        (longer, [("A cat?", ["dog", "red", "man"])]),
    ]
    reader.backend.batch_size = 2
    for found, each in zip(reader.answer_all(asked), asked, strict=True):
        np.testing.assert_allclose(np.hstack(found), np.hstack(reader.answers(*each)), atol=1e-4)


def test_the_device_chooses_the_tokens_that_the_host_would(engine):
    backend = engine.reader.backend
    (tokens, memory), watched = random_step(), np.array([[7, 8], [9, 9], [1, 2]])
    rows, guidance = np.array([0, 3, 4, 5]), np.array([[0.5]], np.float32)
    selection = Selection(rows, np.array([2]), guidance, watched, depth=5)
    found = backend.step(tokens, torch.tensor(memory), selection)[0]()
    states = backend.decode(tokens, torch.tensor(memory))[0].reshape(6, -1)
    expected = select(backend.logits(states[rows]), selection)
    np.testing.assert_array_equal(np.sort(found.tokens), np.sort(expected.tokens))
    np.testing.assert_allclose(np.sort(found.logprobs), np.sort(expected.logprobs), atol=1e-4)


@pytest.mark.parametrize(("dtype", "error"), [(torch.bfloat16, 0.04), (torch.float16, 0.005)])
def test_16_bits_stay_near_32(tiny_model, tiny_adapter, dtype, error, monkeypatch):
    pixels, (tokens, memory) = torch.tensor(PIXELS[None]), random_step()
    exact, rounded = (Encoder(tiny_model, it)(pixels)[0].float() for it in (torch.float32, dtype))
    assert 0 < relative_error(rounded.numpy(), exact.numpy()) < error
    exact = Decoder(tiny_model, tiny_adapter)(tokens, torch.tensor(memory))[0].detach()

    monkeypatch.setattr(runtime, "fastest_type", lambda _: dtype)
    engine = Engine(tiny_model, tiny_adapter, "torch-cpu")
    rounded, _ = engine.reader.backend.decode(tokens, torch.tensor(memory, dtype=dtype))
    assert 0 < relative_error(rounded, exact.numpy()) < error
    assert all(texts(engine, 2, PICTURES[:2]))


def test_a_large_batch_is_opened_while_the_one_before_is_in_use():
    last_opened, sizes = threading.Event(), [2]

    def open_one(number):
        if number == 41:
            last_opened.set()
        return -number

    batches = opened_in_batches(open_one, iter(range(42)), lambda: sizes[0])
    assert next(batches) == [0, -1]
    sizes[0] = 20
    assert next(batches) == [-it for it in range(2, 22)]
    assert last_opened.wait(30)
    assert list(batches) == [[-it for it in range(22, 42)]]

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from PIL import Image

from benchmarks.collection_fake import draw
from tellwise.collection.decoding import pool
from tellwise.collection.decoding.pool import Decoded, decode_ahead, decode_apart
from tellwise.collection.store.database import CollectionError
from tellwise.errors import ImageError
from tellwise.images import load_image
from tests.faulty_decoder import FAULTY


def test_a_file_that_crashes_or_hangs_the_decoder_fails_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "_COMMAND", [sys.executable, "-c", FAULTY])
    monkeypatch.setattr(pool, "_SECONDS_A_PHOTO", 3)
    names = ["a.png", "crash.png", "hang.png", "text.png", "b.png"]
    for seed, name in enumerate(names):
        draw(tmp_path / name, seed)
    (tmp_path / "text.png").write_text("?")
    first, *errors, last = decode_ahead(tmp_path, names)
    assert [str(error)[:26] for error in errors] == [
        "the decoder crashed on it",
        "the decoder did not finish",
        "not an image in a supporte",
    ]
    assert (first.image, last.image) == tuple(load_image(tmp_path / n) for n in ("a.png", "b.png"))


@pytest.mark.parametrize("last_words", [b"", b'["photo", 0, "hang.png", false]\n'])
def test_a_decoder_ends_by_itself_once_its_parent_is_gone(last_words):
    program = [sys.executable, "-c", FAULTY]
    ended = subprocess.run(program, input=last_words, capture_output=True, timeout=60)
    assert (ended.stdout, ended.returncode) == (b"ready\n", int(bool(last_words)))


def test_a_decoder_that_cannot_start_stops_the_run(folder, monkeypatch):
    monkeypatch.setattr(pool, "_COMMAND", [sys.executable, "-c", "pass"])
    with pytest.raises(CollectionError, match="did not start"):
        list(decode_ahead(folder, ["a.jpg"]))


@pytest.mark.parametrize(("side", "ahead"), [(10, 16), (3000, 2)])
def test_decoding_runs_ahead_within_its_budget(tmp_path, monkeypatch, side, ahead):
    decoded, image = threading.Semaphore(0), Image.new("1", (side, side))

    def decode(*_):
        decoded.release()
        return Decoded(image, b"", b"", 0)

    monkeypatch.setattr(pool._Worker, "decode", decode)
    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    with closing(decode_ahead(tmp_path, ["a"] * 100)) as results:
        next(results)
        assert all(decoded.acquire(timeout=30) for _ in range(1 + ahead))
        assert not decoded.acquire(timeout=0.1)


def test_several_workers_keep_the_order(tmp_path, monkeypatch, _decoding_in_process):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    names = [draw(tmp_path / f"{n}.png", n, (300 - 7 * n, 9)).name for n in range(40)]
    widths = [each.image.width for each in decode_ahead(tmp_path, names)]
    assert widths == [300 - 7 * n for n in range(40)]


def test_one_picture_apart_is_as_it_would_be_here_and_knows_its_full_size(tmp_path):
    files = [draw(tmp_path / f"{n}.jpg", n, (400 + n, 300)) for n in range(6)]
    sources = [*files[:3], *(file.read_bytes() for file in files[3:])]
    with ThreadPoolExecutor(2) as threads:
        pictures = list(threads.map(lambda each: decode_apart(each, min_side=100), sources))
    assert [each.image for each in pictures] == [load_image(it, min_side=100) for it in files]
    assert [each.full_size for each in pictures] == [(400 + n, 300) for n in range(6)]


def test_a_picture_apart_that_fails_or_is_interrupted_leaves_the_next_alone(
    tmp_path, monkeypatch, faulty_decoder
):
    one, other = draw(tmp_path / "a.png", 1), draw(tmp_path / "b.png", 2)
    for content, cause in ((b"", "the file is empty"), (b"crash", "the decoder crashed on it")):
        with pytest.raises(ImageError, match=f"^{cause}$"):
            decode_apart(content)

    def interrupt(_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pool.json, "loads", interrupt)
        decode_apart(one)
    assert decode_apart(other).image == load_image(other)

import io
import sys
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

from tellwise.collection.decoding import pool, worker
from tellwise.collection.store.collection import Collection
from tellwise.errors import ImageError

# The fake model and the test of kills are the benchmarks' own.
sys.path.append(str(Path(__file__).parents[2]))
from benchmarks.collection_fake import FakeCaptioner, caption_of, draw


@pytest.fixture
def folder(tmp_path):
    """Three photos, each of which the fake model gives a caption of its own."""
    top = tmp_path / "album"
    for number, name in enumerate(("a.jpg", "b.png", "trip/c.jpg")):
        draw(top / name, number)
    return top


@pytest.fixture
def collection(folder):
    with Collection(folder) as opened:
        yield opened


@pytest.fixture
def said():
    """What the fake model says of a file."""
    return lambda path, prefix=None: caption_of(Image.open(path).convert("RGB"), prefix)


@pytest.fixture
def shard(tmp_path, said):
    """Writes a WebDataset shard, and returns what the fake model says of each of its images."""

    def write(path, count, others=None):
        photos = [draw(tmp_path / f"unpacked/{n:03}.png", 1000 + n) for n in range(count)]
        members = {}
        for photo in photos:
            members |= {photo.name: photo.read_bytes(), f"{photo.stem}.json": b"{}"}
        path.parent.mkdir(exist_ok=True)
        with tarfile.open(path, "w") as archive:
            for name, content in (members | (others or {})).items():
                entry = tarfile.TarInfo(name)
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
        return {photo.name: said(photo) for photo in photos}

    return write


@pytest.fixture
def model(monkeypatch):
    """Puts the fake in the Captioner's place. `during` runs while it has a photo."""
    log = SimpleNamespace(loads=0, sizes=[], tagged=[], choices=None, during=lambda: None)

    class Watched(FakeCaptioner):
        def __init__(self, *_, **__):
            log.loads += 1

        def caption(self, image, **choices):
            log.sizes.append(image.size)
            log.choices = choices
            log.during()
            return super().caption(image, **choices)

        def tags(self, image, **style):
            log.tagged.append(style)
            return super().tags(image, **style)

    monkeypatch.setitem(sys.modules, "tellwise.captioner", SimpleNamespace(Captioner=Watched))
    return log


@pytest.fixture
def _decoding_in_process(monkeypatch):
    """Saves starting a process for each run."""

    def decode(_worker, path, whole, *span):
        header, pixels = worker._answer(str(path), whole, *span)
        if "error" in header:
            raise ImageError(header["error"])
        image = Image.frombytes("RGB", header["size"], pixels)
        marks = (bytes.fromhex(header[key]) for key in ("digest", "picture"))
        return pool.Decoded(image, *marks, header["pixels"])

    monkeypatch.setattr(pool._Worker, "decode", decode)


@pytest.fixture
def run(cli, folder, model, _decoding_in_process):
    """Runs a command on the folder, and checks its exit status."""

    def run(command, *arguments, status=0):
        result = cli(command, folder, *arguments)
        assert result.status == status, result.err
        return result

    return run


@pytest.fixture
def snapshot():
    def of(top):
        files = (path for path in top.rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}

    return of

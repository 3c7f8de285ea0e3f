"""`batch --ray`, with its pieces run in this process. Ray itself is in test_ray.py."""

import io
import json
import os
import shutil
import tarfile

import pyarrow.parquet as pq
import pytest
from filelock import FileLock

from benchmarks.collection_fake import draw
from tellwise.collection.cluster import pieces
from tellwise.collection.cluster.allocation import allocate
from tellwise.collection.cluster.shards import index_of
from tellwise.collection.cluster.worker import Worker


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def on_ray(run, out, monkeypatch):
    def in_process(work, job, open_model, _cluster):
        on_ray.starts += 1
        yield from map(Worker(work.folder, job, open_model).do, reversed(work.pieces))

    def on_ray(*options, status=0):
        return run("batch", "--ray", "local", "--out", out, *options, status=status)

    on_ray.starts = 0
    monkeypatch.setattr("tellwise.collection.cluster.run._on_ray", in_process)
    monkeypatch.setattr(pieces, "_FEWEST_BYTES", 8000)
    return on_ray


def rows_in(out):
    if any(out.glob("*.parquet")):
        return pq.read_table(out).to_pylist()
    return [json.loads(line) for f in out.glob("*.jsonl") for line in f.read_text().splitlines()]


def names_in(out):
    return sorted(f"{row['shard']}:{row['image']}" for row in rows_in(out))


LOOSE = [":a.jpg", ":b.png", ":trip/c.jpg"]


@pytest.mark.parametrize("kind", ["parquet", "jsonl"])
def test_photos_and_shards_appear_once_and_a_rerun_starts_nothing(
    on_ray, folder, out, shard, said, snapshot, kind
):
    texts = {f"s/0.tar:{name}": text for name, text in shard(folder / "s/0.tar", 20).items()}
    texts |= {name: said(folder / name[1:]) for name in LOOSE}
    before = snapshot(folder)
    assert "23 done, 0 skipped" in on_ray("--write", kind).out
    assert names_in(out) == sorted(texts)
    assert {f"{row['shard']}:{row['image']}": row["caption"] for row in rows_in(out)} == texts
    assert {row["key"] for row in rows_in(out)} == {"", *(f"{n:03}" for n in range(20))}
    assert len(list(out.glob(f"*.{kind}"))) > 3
    assert "0 done, 3 skipped (and 1 shard)" in on_ray("--write", kind).out
    assert (on_ray.starts, snapshot(folder)) == (1, before)


def test_a_shard_whose_stretches_hold_no_image_is_finished_too(on_ray, folder, shard):
    shard(folder / "0.tar", 1, {"notes.txt": bytes(50_000)})
    on_ray()
    assert "(and 1 shard)" in on_ray().out


@pytest.mark.parametrize("kind", ["parquet", "jsonl"])
def test_a_stop_at_each_write_in_turn_loses_and_doubles_nothing(
    on_ray, folder, out, shard, monkeypatch, kind
):
    names = shard(folder / "0.tar", 6, {"bad.jpg": b"?"})
    expected = sorted([*LOOSE, *(f"0.tar:{name}" for name in names)])
    for writes in range(100):
        left = iter(range(writes))

        def fsync(_file, left=left):
            if next(left, None) is None:
                raise OSError(28, "No space left on device")

        with monkeypatch.context() as full:
            full.setattr(os, "fsync", fsync)
            stopped = "no space left" in on_ray("--write", kind, status=1).err
        assert "0.tar/bad.jpg: not an image" in on_ray("--write", kind, status=1).err
        assert names_in(out) == expected
        if not stopped:
            break
        shutil.rmtree(out)
    assert 3 < writes < 99


def test_failures_are_named_on_every_run_and_captioned_once_mended(on_ray, folder, out, model):
    (folder / "bad.jpg").write_text("?")
    draw(folder / os.fsdecode(b"caf\xe9.png"), 5)
    for name in ("1.tar.gz", "2.tgz", "3.tar", "notes.txt.gz"):
        (folder / name).write_text("?")
    for summary in ("3 done, 0 skipped", "0 done, 3 skipped"):
        result = on_ray(status=1)
        assert f"{summary}, 0 unmet, 5 failed" in result.out
        for cause in ("bad.jpg: not an", "not UTF-8", "2.tgz: a compressed", "3.tar: truncated"):
            assert cause in result.err
    assert model.loads == 1
    draw(folder / "bad.jpg", 7)
    draw(folder / "0-first.png", 8)
    on_ray(status=1)
    assert names_in(out) == sorted([*LOOSE, ":bad.jpg", ":0-first.png"])


@pytest.mark.parametrize("cut", [0, 5120, 10_000, 20_480, 20_700])
def test_a_shard_that_was_still_arriving_is_completed(on_ray, folder, out, shard, cut):
    names = shard(folder / "0.tar", 20)
    whole = (folder / "0.tar").read_bytes()
    (folder / "0.tar").write_bytes(whole[:cut])
    for _ in range(2):
        assert "0.tar: truncated" in on_ray("--include", "0.tar", status=1).err
    (folder / "0.tar").write_bytes(whole)
    on_ray("--include", "0.tar")
    assert names_in(out) == [f"0.tar:{name}" for name in names]


def test_what_counts_as_an_image_in_a_shard(tmp_path):
    with tarfile.open(tmp_path / "0.tar", "w") as archive:
        for size, name in enumerate(("./a.JPG", "._a.jpg", "a.json", "d/b.seg.png", "a.JPG")):
            entry = tarfile.TarInfo(name)
            entry.size = size
            archive.addfile(entry, io.BytesIO(bytes(size)))
        link = tarfile.TarInfo("link.jpg")
        link.type, link.linkname = tarfile.SYMTYPE, "a.JPG"
        archive.addfile(link)
    images, fault = index_of(tmp_path, "0.tar")
    assert ({name: each.size for name, each in images.items()}, fault) == (
        {"a.JPG": 4, "d/b.seg.png": 3},
        None,
    )


def test_one_shard_can_be_given_alone(cli, on_ray, folder, out, shard):
    shard(folder / "0.tar", 2)
    assert cli("batch", folder / "0.tar", "--ray", "local", "--out", out).status == 0
    assert names_in(out) == ["0.tar:000.png", "0.tar:001.png"]


def test_candidates_regions_and_missed_limits_have_columns(on_ray, out):
    assert "b.png: too long" in on_ray("--candidates", "2", "--max-chars", "9").err
    row = rows_in(out)[0]
    assert (row["met"], row["unmet"]) == (False, "too long")
    assert row["candidates"][1] == {"caption": f"{row['caption']}!", "score": -1}
    shutil.rmtree(out)
    on_ray("--dense")
    region = {"box": [0, 0, 1, 1], "label": "dog", "score": 1, "phrase": "a brown dog"}
    assert rows_in(out)[0]["regions"][0] == region


def test_results_are_never_mixed(cli, on_ray, folder, out, tmp_path, snapshot):
    on_ray("--words", "7-9")
    before = snapshot(out)
    assert "begun with words [7, 9]" in on_ray(status=2).err
    assert "format parquet" in on_ray("--words", "7-9", "--write", "jsonl", status=2).err
    copy = shutil.copytree(folder, tmp_path / "copy")
    from_copy = ("batch", copy, "--ray", "local", "--out", out, "--words", "7-9")
    assert "begun with source" in cli(*from_copy).err
    assert snapshot(out) == before
    shutil.rmtree(folder)
    assert "3 skipped" in cli(*from_copy).out


def test_a_damaged_part_is_named_and_made_again_once_deleted(on_ray, out):
    on_ray()
    (part,) = out.glob("*.parquet")
    part.write_bytes(part.read_bytes()[:100])
    assert f"{part} is damaged" in on_ray(status=1).err
    part.unlink()
    on_ray()
    assert names_in(out) == LOOSE


def test_a_second_writer_is_refused(on_ray, out):
    on_ray()
    with FileLock(out / ".tellwise/lock"):
        assert "another batch is writing" in on_ray(status=1).err


def test_a_share_that_drops_stops_the_run(on_ray, folder, shard, model, tmp_path):
    shard(folder / "0.tar", 2)
    model.during = lambda: folder.exists() and folder.rename(tmp_path / "away")
    result = on_ray(status=1)
    assert ("cannot be reached" in result.err, "0 failed" in result.out) == (True, True)


def test_a_dry_run_makes_nothing(on_ray, folder, out, shard):
    shard(folder / "0.tar", 2)
    assert "Would caption 3 photos and 1 shard" in on_ray("--dry-run").out
    assert (on_ray.starts, out.exists()) == (0, False)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--write", "txt"], "parquet or jsonl, not 'txt'"),
        (["--write", "jsonl", "--write", "parquet"], "one of"),
        (["--redo"], "--redo cannot be used with --ray"),
        (["--xmp-keywords"], "--xmp-keywords cannot"),
        (["--words", "2"], "words must be"),
        (["--device", "cuda:1"], "use --device cuda"),
        (["--device", "abacus"], "unknown device"),
        (["--ray", "ray://localhost"], "local, auto or HOST:PORT"),
        (["--out", "s3://bucket/captions"], "mount"),
    ],
)
def test_a_wrong_call_is_refused_before_anything_is_made(on_ray, out, options, cause):
    assert cause in on_ray(*options, status=2).err
    assert not out.exists()


def test_the_folder_for_results_must_be_named_and_its_own(run, on_ray, folder):
    assert "needs --out" in run("batch", "--ray", "local", status=2).err
    assert "needs --ray" in run("batch", "--workers", "2", status=2).err
    assert "holds other files" in on_ray("--out", folder, status=2).err
    assert "is a file" in on_ray("--out", folder / "a.jpg", status=2).err


@pytest.mark.parametrize(
    ("machines", "device", "workers", "alone", "expected"),
    [
        ([(16, 64, 0)], "cpu", None, True, (8, 2, 0)),
        ([(16, 7, 0)], "cpu", None, True, (2, 8, 0)),
        ([(1, 2, 0)], "cpu", None, True, (1, 1, 0)),
        ([(2, 8, 0)], "cpu", 3, True, (3, 0.666, 0)),
        ([(0, 8, 0), (9, 64, 0), (8, 7, 0)], "auto", None, False, (6, 2, 0)),
        ([(32, 128, 4), (32, 128, 4)], "cuda", None, False, (8, 2, 1)),
        ([(32, 128, 4)], "cpu", 500, False, (100, 2, 0)),
    ],
)
def test_how_many_workers_there_are(machines, device, workers, alone, expected):
    resources = [{"CPU": cpus, "memory": gb * 2**30, "GPU": gpus} for cpus, gb, gpus in machines]
    assert allocate(resources, device, workers, 100, alone)[:3] == expected

"""One real start of Ray, on loopback, with a fake model."""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from benchmarks.collection_fake import draw

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="needs Ray")

# In every Python process of the run: note and refuse whatever is aimed beyond loopback.
GUARD = """
import os, sys
def guard(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    with open(os.environ["NOTES"] + "/hosts", "a") as hosts:
        print(host, file=hosts)
    if host not in ("127.0.0.1", "::1", "localhost"):
        raise OSError("refused by the test")
sys.addaudithook(guard)
"""

# Once both workers have a model, the first to reach its twelfth photo is killed.
PROGRAM = """
import json, os, signal, sys, time, types
from pathlib import Path
import psutil
from benchmarks.collection_fake import FakeCaptioner
from tellwise.cli import main
notes, driver = Path(os.environ["NOTES"]), os.getpid()

class Mortal(FakeCaptioner):
    def __init__(self, *_, **__):
        self.count = 0
        with (notes / "models").open("a") as models:
            print(os.getpid(), file=models)
        for _ in range(1200):
            if len((notes / "models").read_text().split()) > 1:
                break
            time.sleep(0.1)

    def caption(self, image, **choices):
        self.count += 1
        if self.count == 12:
            try:
                killed = (notes / "killed").open("x")
            except FileExistsError:
                return super().caption(image, **choices)
            top = psutil.Process(driver)
            family = {top.pid, *(each.pid for each in top.children(recursive=True))}
            ports = (each for each in psutil.net_connections() if each.status == "LISTEN")
            with killed:
                json.dump([each.laddr.ip for each in ports if each.pid in family], killed)
            os.kill(os.getpid(), signal.SIGKILL)
        return super().caption(image, **choices)

sys.modules["tellwise.captioner"] = types.SimpleNamespace(Captioner=Mortal)
main()
"""


def test_two_workers_one_killed_caption_each_photo_once_and_stay_on_loopback(tmp_path, shard, said):
    folder, out = tmp_path / "album", tmp_path / "out"
    photos = [draw(folder / f"{number}.png", 100 + number) for number in range(40)]
    expected = [("", photo.name, said(photo)) for photo in photos]
    expected += [("0.tar", *pair) for pair in shard(folder / "0.tar", 20).items()]
    (folder / "bad.jpg").write_text("?")
    (tmp_path / "sitecustomize.py").write_text(GUARD)
    command = ["batch", folder, "--ray", "local", "--workers", "2", "--out", out]
    with tempfile.TemporaryDirectory() as short:  # A socket's path may not be long.
        modules = os.pathsep.join((str(tmp_path), str(Path(__file__).parents[3])))
        settings = {"NOTES": str(tmp_path), "PYTHONPATH": modules, "RAY_TMPDIR": short}
        settings["RAY_worker_niceness"] = "0"  # Or a busy machine starves the workers.
        ended = subprocess.run(
            [sys.executable, "-c", PROGRAM, *command],
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=400,
        )
    assert ended.stdout == "60 done, 0 skipped, 0 unmet, 1 failed; 6 files written.\n", ended.stderr
    assert "bad.jpg: not an image" in ended.stderr
    rows = pq.read_table(out).to_pylist()
    assert sorted((row["shard"], row["image"], row["caption"]) for row in rows) == sorted(expected)
    models = (tmp_path / "models").read_text().split()
    assert len(models) == len(set(models)) >= 2

    loopback = {"127.0.0.1", "::1", "::ffff:127.0.0.1", "localhost"}
    listening = set(json.loads((tmp_path / "killed").read_text()))
    assert listening and listening <= loopback
    assert set((tmp_path / "hosts").read_text().split()) <= loopback


# Ray's own start is replaced, so nothing runs. Imported too early, it would not keep to loopback.
NO_START = """
import os, sys
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "1"
import ray
from ray._private import node, ray_constants
from tellwise.collection.cluster.session import connected
from tellwise.errors import TellwiseError

def init(*_, **options):
    print("options:", options["resources"], options["include_dashboard"])
    raise Exception("timed out\\nat length")

def attempt():
    try:
        with connected("local"):
            pass
    except TellwiseError as error:
        print(error)

ray.init = init
attempt()
ray_constants.ENABLE_RAY_CLUSTER = False
attempt()
del node.Node.start_api_server
attempt()
"""


def test_a_ray_that_cannot_be_confined_or_started_says_so(python):
    too_early, options, failed, unknown = python(NO_START).splitlines()
    assert "cannot be kept to this machine" in too_early and unknown == too_early
    assert (options, failed) == ("options: {'TPU': 0} False", "Ray did not start: timed out")

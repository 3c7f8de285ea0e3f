"""Every command that writes captions takes another model, and says which wrote what."""

import pickle
from contextlib import closing

import pytest
from PIL import Image

from tellwise import Captioner
from tellwise.collection.batch.job import BatchJob
from tellwise.collection.cluster.pieces import Piece
from tellwise.collection.cluster.worker import Worker
from tellwise.collection.store.collection import Collection
from tellwise.studio.workspace import Workspace
from tests.models.server.stand_in import CAPTION, Raw, agreeable, failure
from tests.studio.serving import until

pytestmark = pytest.mark.filterwarnings("ignore::tellwise.UnmetLimitWarning")


@pytest.fixture
def album(tmp_path):
    """Three photos that their widths tell apart, and that the default engine would get reduced."""
    (folder := tmp_path / "album").mkdir()
    for width in (1024, 1028, 1032):
        Image.radial_gradient("L").resize((width, 1024)).save(folder / f"{width}.png")
    return folder


@pytest.mark.parametrize(
    "arguments",
    [
        ["caption", "--candidates", "3"],
        ["caption", "--effort", "careful"],
        ["caption", "--words", "31-60"],
        ["caption", "--preset", "lora"],
        ["caption", "--ignore", "20,20,9,9"],
        ["grid"],
        ["describe", "--words", "40-50"],
        ["explain"],
    ],
    ids=" ".join,
)
def test_the_words_are_the_servers(server, cli, photos, detections, arguments):
    done = cli(*arguments, photos.paths[0], "--model", server.model, "--device=cpu", "--json")
    assert done.status == 0 and "dog is sitting on a wooden table" in done.out


def test_a_focus_shows_the_box_and_its_surroundings(server, album):
    Captioner(server.model).caption(album / "1024.png", focus=(0, 0, 200, 100), effort="quick")
    assert server.asked[0].picture.size == pytest.approx((230, 115), abs=1)


def test_alt_text(server, cli, photos):
    (page := photos.folder / "page.md").write_text("# Bello\n\n![](1.png)\n")
    Image.radial_gradient("L").save(photos.folder / "1.png")
    cli("alt", page, "--apply", "--model", server.model)
    assert f"![{CAPTION}](1.png)" in page.read_text() and "> Bello" in server.asked[0].turns[0]


def test_evaluate(server, cli, photos):
    server.says(photos.captions["red"])
    done = cli("evaluate", "--images", photos.folder, "--model", server.model, "--no-meteor")
    assert done.status == 0 and len([it for it in server.asked if not it.is_question]) == 2


def test_a_batch_records_the_model_but_not_its_key(server, cli, album, tmp_path, monkeypatch):
    monkeypatch.setenv("TELLWISE_API_KEY", key := "sk-0123456789abcdef")
    db = tmp_path / "album.db"
    done = cli("batch", album, "--db", db, "--model", server.model, "--write", "jsonl")
    assert done.status == 0 and server.asked[0].picture.height > 1000
    assert server.model in cli("status", album, "--db", db, "--json").out
    files = (it for it in tmp_path.rglob("*") if it.is_file())
    assert key not in done.out + done.err and not any(
        key.encode() in it.read_bytes() for it in files
    )


def test_a_dead_server_stops_a_batch_and_marks_no_photo(server, cli, album):
    server.says(Raw(None))
    done = cli("batch", album, "--model", server.model)
    assert done.status == 1 and done.err.count("cannot reach") == 1
    server.says(CAPTION)
    assert len(cli("batch", album, "--model", server.model, "--json").records) == 3


def test_a_photo_that_gets_no_answer_is_tried_by_the_next_batch(server, cli, album):
    refusal = failure(400, "unsafe")
    server.behave = lambda it: refusal if it.picture.size == (1024, 1024) else agreeable(it)
    assert cli("batch", album, "--model", server.model).status == 1
    server.says(CAPTION)
    records = cli("batch", album, "--model", server.model, "--json").records
    assert [each["status"] for each in records] == ["done", "skipped", "skipped"]


def test_the_studio_drafts_with_it_past_a_refusal(server, album, detections):
    refusal = failure(400, "unsafe")
    server.behave = lambda it: refusal if it.picture.size == (1024, 1024) else agreeable(it)
    job, captioner = BatchJob(model=server.model), Captioner(server.model, device="cpu")
    with Collection(album) as collection, closing(Workspace(collection, captioner, job)) as here:
        here.background.start(job)
        until(lambda: not here.background.progress().running)
        assert "1024.png" in here.background.progress().error
        refused, drafted = collection.at("1024.png"), collection.at("1028.png")
    assert (refused.caption, drafted.caption) == (None, CAPTION) and server.model in drafted.writer


def test_a_job_reaches_a_worker_of_rays_whole(server, album):
    job = pickle.loads(pickle.dumps(BatchJob(model=server.model)))
    worker = Worker(album, job, lambda: Captioner(job.spec.name))
    (row,) = worker.do(Piece("photos-0", ("1024.png",))).rows
    assert row["caption"] == CAPTION

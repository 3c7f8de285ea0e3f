import shutil

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import tellwise
from tellwise.boxes import Box, iou
from tellwise.models.papers.attend.recipe import RECIPES
from tellwise.models.papers.catalogue import ABILITIES, open_model
from tellwise.models.papers.model_file import FILE
from tellwise.request import Request
from tellwise.training import loop
from tellwise.training.recipe import read_paper_recipe
from tellwise.vision.detection import Detection

pytestmark = pytest.mark.filterwarnings("ignore::tellwise.UnmetLimitWarning")
each_model = pytest.mark.parametrize("name", ABILITIES)


@each_model
def test_it_learns_each_photo_s_caption(name, trained, dataset):
    captioner = tellwise.Captioner(trained(name))
    # Eq. 1 puts all three captions in the third bin, so that is the default's.
    assert list(map(str, captioner.caption(dataset.paths))) == dataset.captions


@each_model
def test_it_keeps_the_user_s_limits(name, trained, dataset):
    captioner, photo = tellwise.Captioner(trained(name)), dataset.paths[0]
    assert "kite" not in captioner.caption(photo, avoid="kites").caption
    assert "man" not in captioner.caption(photo, neutral=True).caption.split()
    assert captioner.caption(photo, subject="ohwx man").caption.startswith("An ohwx man ")
    for words in (4, 8, 30):
        caption = captioner.caption(photo, words=words)
        assert caption.words == words or not caption.met
    assert captioner.caption(photo, words=(10, 14), suffix="Sunny.").met


@each_model
def test_candidates_are_distinct_and_the_learned_one_is_likeliest(name, trained, dataset):
    captioner = tellwise.Captioner(trained(name))
    found = captioner.caption(dataset.paths[1], candidates=3, rank="likelihood").candidates
    assert found[0].caption == dataset.captions[1]
    assert len({it.caption for it in found}) == len(found) > 1


def test_densecaptionnet_finds_and_describes_its_regions(trained, dataset):
    model = open_model(trained("densecaptionnet"), "cpu")
    for path, box, phrase in zip(dataset.paths, dataset.boxes, dataset.phrases, strict=True):
        truth = Box(*(side / 56 for side in box))
        ((found, _, said),) = model.regions(model.encode(path), (), Request())
        assert iou(found, truth) > 0.6
        assert said == (phrase, phrase.removeprefix("a "))
        assert model.regions(model.encode(path), [truth], Request()) == [(truth, 1, said)]


def test_attend_s_maps_are_those_of_the_words_asked_for(trained, dataset):
    model, text = open_model(trained("attend"), "cpu"), "A man, holding a red kite."
    encoded = model.encode(dataset.paths[0])
    red, kite, both = model.attention(encoded, text, [(17, 20), (21, 25), (17, 25)])
    assert red.shape == (14, 14)
    assert red.sum() == pytest.approx(1)
    assert red != pytest.approx(kite)
    assert both == pytest.approx((red + kite) / 2)


@pytest.mark.parametrize(
    ("name", "command", "able"),
    [
        ("attend", ["grid"], "an hf: model or maskpredict"),
        ("attend", ["caption", "--imageability", "low"], "an hf: model or maskpredict"),
        ("attend", ["caption", "--focus", "1,1,9,9"], "or an hf: model\n"),
        ("attend", ["explain", "--method", "grad-cam"], "or an hf: model\n"),
        ("attend", ["describe"], "an hf: model or densecaptionnet"),
        ("maskpredict", ["explain"], "an hf: model or attend"),
    ],
)
def test_what_a_model_cannot_do_names_those_that_can(name, command, able, trained, dataset, cli):
    done = cli(*command, dataset.paths[0], "--model", trained(name))
    assert done.status == 2
    assert f"{name} cannot" in done.err
    assert "use the default model" in done.err and able in done.err


def test_describe_gives_densecaptionnet_s_own_regions(trained, dataset, detections, answers, cli):
    # A thing that is doubted gets no region, so the detector must see the caption's people.
    detections.append(Detection("person", 0.99, Box(0.0, 0.0, 0.3, 0.3)))
    (record,) = cli(
        "describe", dataset.paths[1], "--model", trained("densecaptionnet"), "--json"
    ).records
    assert record["caption"] == dataset.captions[1]
    assert record["regions"][0]["phrase"] == dataset.phrases[1]
    assert all(each["region"] is not None for each in record["groundings"])


def test_explain_gives_attend_s_own_attention(trained, dataset, detections, cli):
    (record,) = cli("explain", dataset.paths[0], "--model", trained("attend"), "--json").records
    assert record["caption"] == dataset.captions[0]
    assert {(len(it["heat"]), len(it["heat"][0])) for it in record["groundings"]} == {(14, 14)}


def test_the_other_commands_take_a_model(trained, dataset, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("tellwise.metrics.overlap.ptb_tokens", lambda texts: None)
    model, copy = (
        ("--model", trained("maskpredict")),
        shutil.copytree(dataset.folder, tmp_path / "a"),
    )
    (record,) = cli("evaluate", "--images", copy, *model, "--json").records
    assert record["captions"]["figures"]["bleu_4"]["value"] == pytest.approx(1)
    assert cli("study", "pairs", tmp_path / "study", "--images", copy, *model).status == 0
    assert len((tmp_path / "study" / "key.csv").read_text().splitlines()) == 10
    for sidecar in copy.glob("*.txt"):
        sidecar.unlink()
    assert [
        it["caption"] for it in cli("batch", copy, *model, "--json").records
    ] == dataset.captions
    boxed = ("--regions", dataset.regions, "--region-images", copy, "--no-meteor")
    (record,) = cli("evaluate", *boxed, "--model", trained("densecaptionnet"), "--json").records
    assert record["given_boxes"]["figures"]["bleu_1"]["value"] == pytest.approx(1)


@each_model
def test_an_interrupted_run_resumes_to_the_same_weights(
    name, arguments, cli, tmp_path, monkeypatch
):
    def train(folder):
        given = arguments(name, tmp_path / folder, "--steps", 6)
        recipe = tmp_path / f"{folder}.toml"
        recipe.write_text(recipe.read_text().replace("dropout = 0", "dropout = 0.3"))
        return cli(*given)

    assert train("whole").status == 0
    save = loop._save

    def save_then_stop(job, path, step, seconds):
        save(job, path, step, seconds)
        if step == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(loop, "_save", save_then_stop)
    while (done := train("cut")).status:
        assert done.status == 130
    assert "Resuming after step 2" in done.err
    whole, cut = (load_file(tmp_path / folder / FILE) for folder in ("whole", "cut"))
    assert all(torch.equal(whole[key], cut[key]) for key in whole)


@pytest.mark.parametrize(
    ("name", "recipe", "schedule"),
    [
        ("attend", "objects = 0", [0.01] * 3 + [0.008] * 3),
        ("maskpredict", "length_embedding = false\ncaptions_per_photo = 1", [5e-6, 1e-5, 1.5e-5]),
        ("densecaptionnet", "attributes_from_captions = true", [0.02] * 3),
    ],
)
def test_variants_train_on_published_schedules_with_logs(
    name, recipe, schedule, arguments, dataset, cli, tmp_path
):
    more = ("--steps", 6, "--val-images", dataset.folder)
    given = arguments(name, tmp_path / "run", *more, recipe=f"{recipe}\npublished_schedule = true")
    assert "Validation loss after step" in cli(*given).err
    curves = EventAccumulator(str(min((tmp_path / "run" / "logs").iterdir()))).Reload()
    rates = [point.value for point in curves.Scalars("learning rate")]
    assert rates[: len(schedule)] == pytest.approx(schedule)
    assert curves.Scalars("loss/validation")[-1].step == curves.Scalars("loss/training")[-1].step
    assert cli("caption", dataset.paths[0], "--model", tmp_path / "run").status == 0


def test_iapr_s_descriptions_teach_the_fusion(arguments, cli, tmp_path):
    (tmp_path / "iapr").mkdir()
    (tmp_path / "iapr" / "25.eng").write_text("<DESCRIPTION>a llama; a hut;</DESCRIPTION>")
    more = ("--steps", 2, "--iapr", tmp_path / "iapr")
    assert cli(*arguments("densecaptionnet", tmp_path / "run", *more)).status == 0
    assert "llama" in open_model(tmp_path / "run", "cpu").network.vocabularies[1].words


def test_bad_data_is_named_before_training(dataset, cli, tmp_path):
    copy = shutil.copytree(dataset.folder, tmp_path / "photos")
    (copy / "2.png").write_text("not a picture")
    done = cli("train", "attend", "--images", copy, "--out", tmp_path / "run")
    assert (done.status, "2.png" in done.err) == (1, True)
    assert not list((tmp_path / "run").iterdir())


def test_another_run_s_folder_is_left_alone(trained, arguments, cli, tmp_path):
    folder = shutil.copytree(trained("attend"), tmp_path / "run")
    before = (folder / FILE).read_bytes()
    assert cli(*arguments("maskpredict", folder)).status == 2
    assert cli(*arguments("attend", folder, "--seed", 1)).status == 2
    assert (folder / FILE).read_bytes() == before


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": "2"}, "newer Tellwise"),
        ({"architecture": "os"}, "not a model from"),
        ({"recipe": '{"state_width": 99999999}'}, "damaged"),
        ({"vocabularies": "["}, "damaged"),
        (None, "damaged"),
    ],
)
def test_a_model_file_that_cannot_be_used_says_why(changes, cause, trained, dataset, cli, tmp_path):
    source = trained("attend") / FILE
    with safe_open(source, "pt") as file:
        save_file(load_file(source), tmp_path / FILE, file.metadata() | (changes or {}))
    if changes is None:
        (tmp_path / FILE).write_bytes(source.read_bytes()[:-9])
    done = cli("caption", dataset.paths[0], "--model", tmp_path)
    assert (done.status, cause in done.err) == (1, True)


@pytest.mark.parametrize(
    "content",
    [
        "base = 'big'",
        "backbone = 'vgg'",
        "backbone = []",
        "objects = -1",
        "objects = 101",
        "dropout = 1",
        "epochs = nan",
    ],
)
def test_bad_recipe_is_refused(tmp_path, content):
    (tmp_path / "recipe.toml").write_text(content)
    with pytest.raises(tellwise.DataError, match=f"{content.split()[0]} must be"):
        read_paper_recipe(str(tmp_path / "recipe.toml"), RECIPES)


def test_a_recipe_file_may_change_the_published_one(tmp_path):
    (tmp_path / "recipe.toml").write_text("base = 'paper'\nobjects = 0")
    recipe = read_paper_recipe(str(tmp_path / "recipe.toml"), RECIPES)
    assert (recipe.objects, recipe.state_width) == (0, 512)

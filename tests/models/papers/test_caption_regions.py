from tellwise.boxes import WHOLE, Box
from tellwise.models.papers.catalogue import open_model
from tellwise.training.caption_regions import caption_regions
from tellwise.vision.detection import Detection

LARGE, SMALL, HIGH = Box(0, 0, 0.5, 1), Box(0.5, 0.5, 0.2, 0.2), Box(0.6, 0, 0.3, 0.3)
FOUND = [
    Detection("person", 0.6, LARGE),
    Detection("person", 0.9, SMALL),
    Detection("kite", 0.9, HIGH),
    Detection("dog", 0.3, SMALL),
]


def test_the_largest_thing_of_a_name_takes_the_words_from_that_name_on():
    assert caption_regions(["A woman flies a red kite on a beach."], FOUND) == {
        LARGE: (["A woman flies a red kite on a beach."], []),
        HIGH: (["a red kite on a beach."], ["red kite"]),
    }


def test_a_caption_about_nothing_surely_detected_describes_the_whole_photo():
    assert caption_regions(["A small dog on a beach.", ""], FOUND) == {
        WHOLE: (["A small dog on a beach."], ["small dog"])
    }


def test_the_region_model_learns_the_captions_words_only_on_request(arguments, cli, tmp_path):
    for name, is_on in (("true", True), ("false", False)):
        given = arguments("densecaptionnet", tmp_path / name, "--steps", 2)
        recipe = tmp_path / f"{name}.toml"
        recipe.write_text(recipe.read_text().replace("captions = false", f"captions = {name}"))
        assert cli(*given).status == 0
        words = open_model(tmp_path / name, "cpu").network.vocabularies[0].words
        assert ("beach" in words) is is_on

import pytest

from tellwise.errors import DataError
from tellwise.metrics import named_objects, object_scores
from tellwise.metrics.object_names import OTHER_NAMES


@pytest.mark.parametrize(
    ("text", "objects"),
    [
        ("Two women and their children's puppies.", ["person", "person", "dog"]),
        ("Knives, mice, buses, geese and calves", ["knife", "mouse", "bus", "bird", "cow"]),
        ("Hot-dogs and teddy bears.", ["hot dog", "teddy bear"]),
        ("It is hot. Dogs rest.", ["dog"]),
        ("Wine glasses on a stove top oven", ["wine glass", "oven"]),
        ("Baby elephants and a baby.", ["elephant", "person"]),
        ("A passenger train on train tracks.", ["train"]),
        ("A toilet seat.", ["toilet"]),
        ("A toilet with its seat up.", ["toilet"]),
        ("A seat under blue skies.", ["chair"]),
        ("An orange cat.", ["cat"]),
        ("An orange and white cat.", ["cat"]),
        ("The bus is white and orange.", ["bus"]),
        ("A man in orange with orange juice.", ["person"]),
        ("An apple and an orange on a plate.", ["apple", "orange"]),
        ("Oranges and some orange slices.", ["orange", "orange"]),
        ("", []),
    ],
)
def test_named_objects(text, objects):
    assert named_objects(text) == objects


def test_every_name_leads_to_its_own_class():
    assert len(OTHER_NAMES) == 80
    for coco_class, others in OTHER_NAMES.items():
        for name in (coco_class, *others.split()):
            assert named_objects(name) == [coco_class]


def test_scores():
    scores = object_scores(
        ["A man with a dog and a kite.", "A cat on a sofa.", "A sunset."],
        [["Someone walks a puppy."], ["A pet."], ["The sky."]],
        [frozenset({"person", "car"}), frozenset({"cat", "couch"}), frozenset()],
    )
    values = {name: measure.value for name, measure in scores.items()}
    assert values == {"chair_i": 1 / 5, "chair_s": 1 / 3, "object_recall": 3 / 4}
    assert scores["object_recall"].per_photo == (0.5, 1, None)


def test_lengths_must_agree():
    with pytest.raises(DataError, match="labels for 0"):
        object_scores(["A cat."], [["A cat."]], [])

import json

import pytest

from tellwise.datasets import read_boxes, read_instances, read_results
from tellwise.errors import DataError

INSTANCES = {
    "images": [{"id": 1, "file_name": "a.jpg"}, {"id": 2, "file_name": "b.jpg"}],
    "categories": [{"id": 18, "name": "dog"}, {"id": 58, "name": "hot dog"}],
    "annotations": [{"image_id": 1, "category_id": category} for category in (18, 58, 18)],
}


@pytest.fixture
def saved(tmp_path):
    def saved(document):
        (tmp_path / "file.json").write_text(json.dumps(document))
        return tmp_path / "file.json"

    return saved


def test_instances(saved):
    assert read_instances(saved(INSTANCES)) == {"1": {"dog", "hot dog"}, "2": set()}


def boxed(*annotations, width=200):
    return INSTANCES | {
        "images": [image | {"width": width, "height": 100} for image in INSTANCES["images"]],
        "annotations": [{"image_id": 1, "category_id": 18} | extra for extra in annotations],
    }


def test_boxes_are_clipped_shares(saved):
    crowd = {"bbox": [100, -10, 300, 60], "iscrowd": 1, "category_id": 58}
    document = boxed({"bbox": [50, 25, 100, 50]}, crowd, {"bbox": [5, 5, 0, 9]})
    assert read_boxes(saved(document)) == {
        "1": (("dog", (0.25, 0.25, 0.5, 0.5)), ("hot dog", (0.5, 0, 0.5, 0.5))),
        "2": (),
    }


def test_results(saved):
    results = [{"image_id": 1.0, "caption": " A\ndog."}, {"image_id": "b.jpg", "caption": ""}]
    assert read_results(saved(results)) == {"1": "A dog.", "b.jpg": ""}


@pytest.mark.parametrize(
    ("reader", "document", "message"),
    [
        (read_instances, {"images": [], "annotations": []}, "no 'categories' list"),
        (read_instances, INSTANCES | {"categories": []}, "3 malformed rows .*category_id 18"),
        (read_boxes, boxed({}, {"bbox": [1]}, {"bbox": [*"abcd"]}), "no bbox.*not .x, y.*'a', not"),
        (read_boxes, boxed({"bbox": [1, 1, 1, 1]}, width=None), "no width of its image"),
        (read_boxes, boxed({"bbox": [1, 1, 1, 1]}, width=0), "its image has no area"),
        (read_results, INSTANCES, "no COCO results"),
        (read_results, [], "no COCO results"),
        (read_results, [{"image_id": i, "caption": "x"} for i in (1, "1")], "2: a second caption"),
        (read_results, [{"image_id": 1}, {"caption": "x"}, 3], "no caption.*no image_id.*3 is not"),
    ],
)
def test_faults_are_named(saved, reader, document, message):
    with pytest.raises(DataError, match=message):
        reader(saved(document))

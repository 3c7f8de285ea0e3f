import gzip
import json

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from tellwise.datasets import Photo, Reference, read_captions
from tellwise.errors import DataError

DOG = (Reference("A dog, running."), Reference('A "good" dog.'))
CAT = (Reference("A cat."),)
ROWS = [
    {"file_name": "dog.jpg", "text": "A dog,\n running."},
    {"file_name": "sub/cat.png", "caption": ["A cat."]},
    {"file_name": "./dog.jpg", "text": 'A "good" dog.'},
]
JSON_LINES = "\n".join(map(json.dumps, ROWS))
COCO = {
    "images": [{"id": 9, "file_name": "dog.jpg"}, {"id": 2, "file_name": "sub/cat.png"}],
    "annotations": [
        {"image_id": 2, "caption": "A cat.\n"},
        {"image_id": 9, "caption": "A dog, running."},
        {"image_id": "9", "caption": 'A "good" dog.'},
    ],
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("dog.jpg", "sub/cat.png", "elk.JPG"):
        (tmp_path / name).touch()
    return tmp_path


@pytest.fixture
def read(folder):
    def read(content, *args, **options):
        text = content if isinstance(content, str) else json.dumps(content)
        (folder / "data").write_text(text, encoding="utf-8")
        return read_captions(folder / "data", None, *args, **options)

    return read


def dog_and_cat(folder, ids=("dog.jpg", "sub/cat.png")):
    return [Photo(ids[0], folder / "dog.jpg", DOG), Photo(ids[1], folder / "sub/cat.png", CAT)]


def karpathy(*splits):
    images = [
        {"filename": "dog.jpg", "cocoid": 9, "sentences": [{"raw": r.text} for r in DOG]},
        {"filepath": "sub", "filename": "cat.png", "sentences": [{"tokens": ["A", "cat."]}]},
        {"filename": "absent.jpg", "sentences": [{"raw": "An elk."}]},
    ]
    return {"images": [i | {"split": split} for i, split in zip(images, splits, strict=False)]}


@pytest.mark.parametrize(
    "content",
    [
        JSON_LINES,
        ROWS,
        'dog.jpg#0\tA dog, running.\ndog.jpg#1\tA "good" dog.\n\nsub/cat.png#0\tA cat.\n',
        'image,caption\ndog.jpg,"A dog, running."\ndog.jpg,A "good" dog.\nsub/cat.png,A cat.\n',
        (
            "image_name| comment_number| comment\ndog.jpg| 0| A dog, running.\n"
            'dog.jpg| 1   A "good" dog.\nsub/cat.png| 0| A cat.\n'
        ),
        (
            "[Draft] photos\nText;File Name\n['A dog, running.', 'A \"good\" dog.'];dog.jpg\n"
            '["A cat."];sub\\cat.png\n'
        ),
    ],
)
def test_layouts_by_content(read, folder, content):
    assert read(content) == dog_and_cat(folder)


@pytest.mark.parametrize("indent", [None, 0, 2])
def test_coco(read, folder, indent):
    assert read(json.dumps(COCO, indent=indent)) == dog_and_cat(folder, ("9", "2"))


def test_uncaptioned_photos_are_left_out_with_a_warning(read, caplog):
    assert [p.id for p in read(COCO | {"annotations": COCO["annotations"][:1]})] == ["2"]
    assert "1 uncaptioned photo (dog.jpg)" in caplog.text


def test_splits(read, folder):
    document, both = karpathy("train", "restval", "test"), dog_and_cat(folder, ("9", "sub/cat.png"))
    assert read(document, "train") == read(document, default_split="train") == both
    assert read(document, "restval", default_split="test") == both[1:]
    assert read(karpathy("val", "val"), default_split="test") == both
    assert len(read(COCO, default_split="test")) == 2
    with pytest.raises(DataError, match="splits restval, test, train: choose one"):
        read(document)
    with pytest.raises(DataError, match="no split 'val': it has restval, test, train"):
        read(document, "val")
    with pytest.raises(DataError, match="not divided into splits"):
        read(COCO, "test")
    with pytest.raises(DataError, match=r"no split for 1 photo \(sub/cat"):
        read(karpathy("val", None))


def test_levels_and_labels(read):
    row = {"file_name": "dog.jpg", "text": "An animal.", "level": 1, "model_labelled": True}
    table = "file_name,text,level,model_labelled\ndog.jpg,An animal.,1.0,TRUE\ndog.jpg,A dog.,NA,\n"
    assert read(row)[0].captions == (Reference("An animal.", 1, True),)
    assert read(table)[0].captions == (Reference("An animal.", 1, True), Reference("A dog."))


def test_packed_captions_away_from_their_photos(folder):
    path = folder / "sub" / "captions.jsonl.gz"
    path.write_bytes(gzip.compress(JSON_LINES.encode()))
    assert read_captions(path, folder) == dog_and_cat(folder)


def test_a_folder_with_metadata(folder):
    (folder / "metadata.jsonl").write_text(JSON_LINES)
    assert read_captions(None, folder) == read_captions(folder, None) == dog_and_cat(folder)


def test_sidecars(folder, caplog):
    (folder / "dog.txt").write_text('A dog, running.\n\nA "good" dog.\n')
    (folder / "sub" / "cat.png.caption").write_text("A cat.")
    (folder / "README.txt").write_text("About these photos.")
    (folder / "._dog.txt").write_bytes(b"\0\xff")
    assert read_captions(None, folder) == dog_and_cat(folder)
    assert "elk.JPG" in caplog.text
    (folder / "fox.txt").write_text("A fox.")
    with pytest.raises(DataError, match=r"1 missing photo \(the one for fox\.txt\)"):
        read_captions(None, folder)


def test_all_faults_come_in_one_message(read):
    missing = [json.dumps({"file_name": f"gone{i}.jpg", "text": "Gone."}) for i in range(5)]
    with pytest.raises(DataError) as caught:
        read("\n".join(['{"file_name": "dog.jpg", "te', '{"file_name": "dog.jpg"}', *missing]))
    message = str(caught.value)
    assert "2 malformed rows (line 1: not valid JSON; line 2: no caption) and 5 missing" in message
    assert "gone2" in message
    assert "gone3" not in message


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not a caption file"),
        ("name,words\ndog.jpg,A dog.\n", "not a caption file"),
        ("file_name,text\n", "no captioned photo"),
        ("file_name,text\ndog.jpg,A dog, running\n", "line 2: more cells than columns"),
        ("file_name,text,text\ndog.jpg,A dog.,A pup.\n", "two fields are named text"),
        ("file_name,text\ndog.jpg,['A dog.' 'A pup.']\n", "not a JSON list"),
        ("file_name,text,level\ndog.jpg,A dog.,6\n", "level is '6'"),
        ("file_name,text,model_labelled\ndog.jpg,A dog.,maybe\n", "not true or false"),
        ("dog.jpg#0\tA dog.\ndog.jpg#1\nA pup.\n", "line 2: no caption; line 3: expected"),
        ("dog.jpg#0\tA dog.\tchecked\n", "line 1: a further column"),
        ({"file_name": "dog.jpg", "text": 7}, "caption is 7, not text"),
        (json.dumps(COCO)[:-5], "not valid JSON"),
        (COCO | {"annotations": [{"image_id": 9, "bbox": []}]}, "not a COCO captions file"),
        (COCO | {"images": COCO["images"][:1]}, "annotation 1: image_id 2 is not listed"),
        (COCO | {"images": [*COCO["images"], {"id": 9, "file_name": "x"}]}, "belongs to dog"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(DataError, match=message):
        read(content)


def test_missing_datasets(folder):
    for captions, images, message in [
        (None, None, "no dataset"),
        (None, folder, "no captioned photo"),
        (None, folder / "absent", "not a folder"),
        (folder / "absent.json", folder, "cannot read"),
    ]:
        with pytest.raises(DataError, match=message):
            read_captions(captions, images)


KEYS = ["id", "image_id", "file_name", "filename", "caption", "sentences", "raw", "split", "level"]
values = st.sampled_from([None, True, 1, 1.5, "", "dog.jpg", "a\nb", [], [1], [{"raw": "x"}], {}])
records = st.lists(st.dictionaries(st.sampled_from(KEYS), values) | values, max_size=3)


@seed(3)
@settings(deadline=None, database=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(records | st.fixed_dictionaries({"images": records, "annotations": records}))
def test_any_json_gives_photos_or_one_line(read, document):
    try:
        photos = read(document)
    except DataError as error:
        lines = str(error).splitlines()
        assert len(lines) == 1
    else:
        assert all(photo.captions and photo.path.is_file() for photo in photos)

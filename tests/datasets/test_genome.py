import json

import pytest
from PIL import ExifTags, Image

from tellwise.boxes import Box
from tellwise.datasets import LabelledRegion, RegionPhoto, read_regions
from tellwise.datasets.tokens import detokenised
from tellwise.errors import DataError


def row(phrase="a dog", box=(1, 2, 10, 20)):
    return {"phrase": phrase, **dict(zip(Box._fields, box, strict=True))}


@pytest.fixture
def read(tmp_path):
    def read(document, names=("1.jpg",), **options):
        for name in names:
            (tmp_path / name).parent.mkdir(exist_ok=True)
            Image.new("RGB", (40, 30)).save(tmp_path / name, **options)
        (tmp_path / "regions.json").write_text(json.dumps(document))
        return read_regions(tmp_path / "regions.json", tmp_path)

    return read


def test_phrases_are_grouped_by_box_in_file_order(read, tmp_path):
    rows = [row("a man ' s dog"), row("grass", (0, 0, 40, 30)), row(" a\npuppy ")]
    document = [{"id": 7, "regions": rows[:2]}, {"image_id": 1, "regions": [row()]}]
    first, second = read([*document, {"id": "7", "regions": rows[2:]}], ["1.jpg", "7.jpg"])
    dog = LabelledRegion(Box(1, 2, 10, 20), ("a man's dog", "a puppy"))
    grass = LabelledRegion(Box(0, 0, 40, 30), ("grass",))
    assert first == RegionPhoto("7", tmp_path / "7.jpg", (dog, grass))
    assert second.id == "1"


@pytest.mark.parametrize("name", ["10.JPG", "000000000010.webp", "VG_100K_2/10.jpg"])
def test_photos_are_found_by_id(read, tmp_path, name):
    (photo,) = read([{"id": 10, "regions": [row()]}], ["1.jpg", "100.jpg", name])
    assert photo.path == tmp_path / name


def test_boxes_are_clipped_and_empty_rows_left_out(read, caplog):
    empty = [row(" "), row(box=(5, 5, 0, 9)), row(box=(5, 5, -3, -3)), row(box=(40, 0, 9, 9))]
    document = [{"id": 1, "regions": [row(box=(-5, 20, 99, 99)), *empty]}, {"id": 2, "regions": []}]
    (photo,) = read(document, ["1.jpg", "2.jpg"])
    assert photo.regions == (LabelledRegion(Box(0, 20, 40, 10), ("a dog",)),)
    assert "left out 4 empty regions" in caplog.text


def test_boxes_are_of_the_upright_photo(read):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    (photo,) = read([{"id": 1, "regions": [row(box=(0, 0, 99, 99))]}], exif=exif)
    assert photo.regions[0].box == (0, 0, 30, 40)


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"images": []}, "not a Visual Genome regions file"),
        ([], "no region with a phrase"),
        ([{"id": 1}, {"regions": []}, 3], "item 1: no regions.*no id.*3 is not"),
        ([{"id": 1, "regions": [row(None), row(4)]}], "region 1: no phrase.*phrase is 4"),
        ([{"id": 1, "regions": [row(box=(0, True, 1, 1))]}], "y is True, not a number"),
        ([{"id": 1, "regions": [row(box=(0, 0, float("nan"), 1))]}], "width is nan"),
        ([{"id": 1, "regions": [row(box=(10**400, 0, 1, 1))]}], "x is 1000"),
        ([{"id": 5, "regions": [row(), 0]}], r"1 malformed row .* and 1 missing photo .*5\.jpg"),
        ([{"id": 2, "regions": [row()]}], "image 2: it could be"),
        ([{"id": 3, "regions": [row()]}], r"3\.jpg is not a readable photo"),
    ],
)
def test_faults_are_named(read, tmp_path, document, message):
    (tmp_path / "3.jpg").touch()
    with pytest.raises(DataError, match=message):
        read(document, ["1.jpg", "2.jpg", "02.png"])


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("a man ' s t - shirt , torn .", "a man's t-shirt, torn."),
        ("it isn ' t , they 're , do n't", "it isn't, they're, don't"),
        ("the kids ' chair", "the kids' chair"),
        ("a bus ' s ' july ' sign", "a bus's 'july' sign"),
        ("the letter ' s ' on a cap", "the letter 's' on a cap"),
        ('the words " yellow buses " ( faded )', 'the words "yellow buses" (faded)'),
        ("# 9 in black / white at 03 : 55", "#9 in black/white at 03:55"),
        ("a 3 - year - old & a .22 rifle", "a 3-year-old & a .22 rifle"),
    ],
)
def test_tokens_are_joined_and_plain_text_is_kept(tokens, text):
    assert detokenised(tokens) == detokenised(text) == text

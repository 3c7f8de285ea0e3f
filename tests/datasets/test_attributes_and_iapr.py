import json

import pytest
from PIL import Image

from tellwise.boxes import Box
from tellwise.datasets import LabelledRegion, read_attributes, read_captions
from tellwise.errors import DataError

PLACE = {"object_id": 5, "x": 1, "y": 2, "w": 30, "h": 4}


def attributes(folder, *objects):
    Image.new("RGB", (20, 20)).save(folder / "1.jpg")
    (folder / "a.json").write_text(json.dumps([{"image_id": 1, "attributes": objects}]))
    return read_attributes(folder / "a.json", folder)


def test_attributes_are_joined_with_their_object(tmp_path):
    clock = PLACE | {"names": ["Clock", "timer"], "attributes": ["green ", "tall", "green"]}
    (photo,) = attributes(tmp_path, clock, PLACE | {"names": ["street"]})
    assert photo.regions == (LabelledRegion(Box(1, 2, 19, 4), ("green tall clock",)),)


@pytest.mark.parametrize("fault", [{"attributes": "green"}, {"names": [3]}, {"w": None}])
def test_a_malformed_object_is_named(tmp_path, fault):
    with pytest.raises(DataError, match="image 1, region 1"):
        attributes(tmp_path, PLACE | {"names": ["clock"], "attributes": ["green"]} | fault)


def annotation(folder, name, description, encoding="utf-8"):
    (folder / name).parent.mkdir(exist_ok=True)
    text = (
        f"<DOC>\r\n<TITLE>Perú & co</TITLE>\r\n<DESCRIPTION>{description}</DESCRIPTION>\r\n</DOC>"
    )
    (folder / name).write_bytes(text.encode(encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1"])
def test_iapr_is_read_whatever_its_encoding(tmp_path, encoding):
    annotation(tmp_path, "00/25.eng", "a hut;\r\n a &quot;bar&quot; sign; ", encoding)
    annotation(tmp_path, "00/26.eng", "a café;", encoding)
    annotation(tmp_path, "01/1000.eng", "", encoding)
    (photo,) = read_captions(tmp_path, None, need_files=False)
    assert (photo.id, photo.captions[0].text) == ("00/25.jpg", 'a hut; a "bar" sign')


def test_iapr_s_faults_are_named(tmp_path):
    annotation(tmp_path, "00/25.eng", "a hut;")
    (tmp_path / "00" / "26.eng").write_text("<DOC><DESCRIPTION>cut sho")
    with pytest.raises(DataError, match=r"00/26.eng: no <DESCRIPTION>.*missing photo.*25.jpg"):
        read_captions(tmp_path, None)

import base64
import gzip
from functools import partial

import numpy as np
import pytest
import resvg_py
from PIL import Image

from tellwise.errors import ImageError
from tellwise.images import is_blank, load_image

RED = '<rect width="40" height="10" fill="red"/>'


def svg(content, prologue=""):
    names = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f'{prologue}<svg {names} viewBox="0 0 40 10">{content}</svg>'.encode()


def data(media_type, content):
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def picture(address, attribute="href"):
    return f'<image width="40" height="10" preserveAspectRatio="none" {attribute}="{address}"/>'


@pytest.mark.parametrize(
    "file",
    [
        svg(RED),
        gzip.compress(svg(RED)),
        svg(RED, '\ufeff<?xml version="1.0"?>\r\n<!-- ' + "licence " * 500 + "-->\r\n"),
        svg(RED.replace("red", "&c;"), '<!DOCTYPE svg PUBLIC "a" "b.dtd" [<!ENTITY c "red">]>'),
        f'<svg width="4in" height="1in" viewBox="0 0 40 10">{RED}</svg>'.encode(),
        svg(f'<defs><g id="a">{RED}</g></defs><use xlink:href="#a"/>'),
        svg(picture(data("image/svg+xml", svg(RED)))),
        svg("<style>:root{--a:red}</style>" + RED.replace("red", "var(--a, blue)")),
        svg(RED.replace('fill="red"', 'style="fill:light-dark(rgb(255, 0, 0), #00f)"')),
    ],
    ids=range(9),
)
def test_svg_is_drawn_large_however_it_was_saved(file):
    image = load_image(file)
    assert image.size == (1536, 384) and image.getpixel((700, 200)) == (255, 0, 0)


def test_only_embedded_pictures_are_shown(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (4, 4), "red").save(file := tmp_path / "red.png")
    assert load_image(svg(picture(data("image/png", file.read_bytes())))).getpixel((9, 9))[1] == 0
    for content in (
        picture(file),
        picture("red.png", "xlink:href"),
        picture(data("image/svg+xml", svg(picture(file)))),
        f'<filter id="f"><feImage href="{file}"/></filter>'
        '<rect width="40" height="10" fill="white" filter="url(#f)"/>',
    ):
        assert np.asarray(load_image(svg(content))).min() == 255


@pytest.mark.parametrize(
    "content",
    [
        '<text y="8" font-size="8" font-family="Nowhere, sans-serif">Sales</text>',
        '<foreignObject width="40" height="10"><p xmlns="http://www.w3.org/1999/xhtml">Sales</p>'
        "</foreignObject>",
    ],
)
def test_words_show_on_a_computer_without_fonts(content, monkeypatch):
    bare = partial(resvg_py.svg_to_bytes, skip_system_fonts=True)
    monkeypatch.setattr(resvg_py, "svg_to_bytes", bare)
    assert not is_blank(load_image(svg(content)))


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (svg(RED)[:-9], "damaged SVG"),
        (gzip.compress(svg(RED))[:20] + b"\xff" * 40, "not an image"),
        (svg("<text>&e9;</text>", f'<!DOCTYPE svg [<!ENTITY e0 "ha">{LAUGHS}]>'), "damaged SVG"),
        (svg("<text>&e;</text>", '<!DOCTYPE svg [<!ENTITY e SYSTEM "a.txt">]>'), "damaged SVG"),
        (svg("<g>" * 300 + "</g>" * 300), "200 levels"),
        (gzip.compress(svg(" " * 51_000_000), 1), "limit of 50 MB"),
        (b"<html><svg/></html>", "not an image"),
    ],
    ids=range(7),
)
def test_bad_svg_is_refused_with_its_cause(file, cause):
    with pytest.raises(ImageError, match=cause):
        load_image(file)

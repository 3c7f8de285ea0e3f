from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tellwise.boxes import Box, between, share_inside, shared
from tellwise.drawing import draw_description, draw_explanation
from tellwise.drawing.palette import UNSUPPORTED, numbered
from tellwise.drawing.sheet import Sheet, text_width
from tellwise.drawing.tags import Tag, place_tags
from tellwise.drawing.text import Span, paragraph
from tellwise.results import Description, Explanation, Grounding, Region, Relation

BACKDROP = (120, 20, 40)
PICTURE = Image.new("RGB", (30, 20), BACKDROP)
SIZE = (3000, 2000)
FIGURES = {"caption": "A dog and a ghost.", "words": 5, "imageability": 1, "level": 3, "met": True}
DOG = Grounding(
    "A dog",
    (0, 5),
    point=(2250, 500),
    box=Box(1500, 0, 1500, 1000),
    mask=(((1800, 200), (2700, 200), (2700, 800), (1800, 800)),),
    support=0.93,
    supported=True,
    heat=((0, 1), (0, 0)),
    region=0,
)
GHOST = Grounding("a ghost", (10, 17), None, None, None, 0.07, False)
MARKS = numbered([(0, 0)] * 15)


def explained(*groundings, size=SIZE):
    return Explanation(**FIGURES, size=size, groundings=groundings)


def described(boxes, size=SIZE, source="detector", **fields):
    regions = tuple(
        Region(box, f"thing{i}", 1, f"phrase{i}", (), source=source) for i, box in enumerate(boxes)
    )
    defaults = FIGURES | {"groundings": (), "relations": ()}
    return Description(**defaults | fields, size=size, regions=regions)


def where(figure, colour):
    rows, columns = np.nonzero((np.asarray(figure) == colour).all(axis=-1))
    return between(columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)


def photo_in(figure):
    box = where(figure, BACKDROP)
    return figure.crop((box.x, box.y, box.right, box.bottom))


@pytest.fixture
def written(monkeypatch):
    """Every text that is drawn; each must lie within its sheet."""
    texts, write = [], Sheet.write

    def spy(sheet, text, at, size, *colour, **style):
        assert 0 <= at[0] <= sheet.width - text_width(text, size) + 0.01, text
        assert size / 2 <= at[1] <= sheet.height - size / 2, text
        texts.append(text)
        write(sheet, text, at, size, *colour, **style)

    monkeypatch.setattr(Sheet, "write", spy)
    return texts


def test_a_mask_and_its_point_land_where_the_full_size_result_says():
    photo = photo_in(draw_explanation(PICTURE, explained(DOG)))

    def at(x, y):
        return photo.getpixel((round(x * photo.width), round(y * photo.height)))

    assert at(0.75, 0.25) == MARKS[0].colour
    assert at(0.65, 0.3) == pytest.approx(0.75 * np.array(BACKDROP) + (21, 45, 58), abs=2)
    assert at(0.55, 0.3) == at(0.25, 0.75) == BACKDROP


def test_an_unsupported_phrase_is_marked_in_words_and_kept_off_the_photo(written):
    doubted = replace(DOG, supported=False, support=0.07)
    photo = photo_in(draw_explanation(PICTURE, explained(doubted)))
    assert [colour for _, colour in photo.getcolors()] == [BACKDROP]
    assert {"?", "unsupported", "0.07"} <= set(written)
    assert "approximate" not in " ".join(written)


def test_supported_phrases_are_numbered_on_the_photo_in_the_caption_and_on_a_card(written):
    draw_explanation(PICTURE, explained(GHOST, DOG))
    assert written.count("1") == written.count("A dog") == 3
    assert "0.93" in written
    assert "Masks are approximate." in " ".join(written)


@pytest.mark.parametrize(
    "missing", ["point box", "point mask", "box mask heat", "point box mask heat"]
)
def test_a_phrase_is_tagged_if_anything_places_it(written, missing):
    draw_explanation(PICTURE, explained(replace(DOG, **dict.fromkeys(missing.split())), GHOST))
    assert written.count("A dog") == (2 if missing.startswith("point box mask") else 3)


@pytest.mark.parametrize("size", [(1, 1), (12000, 600), (500, 3000), (9000, 1), (1, 9000)])
def test_every_shape_of_picture_keeps_all_its_words(written, size):
    whole = Box(0, 0, *size)
    many = [replace(DOG, box=whole, mask=None, text=f"dog{i}") for i in range(15)]
    long = {"caption": "A dog and a ghost " + "walk on and on " * 15 + "home."}
    figures = [
        draw_explanation(PICTURE, replace(explained(*many, size=size), **long)),
        draw_description(PICTURE, described([whole] * 15, size, **long)),
    ]
    words = " ".join(written).split()
    assert {f"{kind}{i}" for kind in ("dog", "phrase") for i in range(15)} <= set(words)
    assert words.count("walk") == 30
    assert all(700 < figure.width < 1600 and figure.height < 3000 for figure in figures)


@pytest.mark.parametrize("mode", ["L", "P", "RGBA", "CMYK"])
def test_a_result_with_nothing_in_it_is_the_photo_and_its_sentence(written, mode):
    picture = PICTURE.convert(mode, palette=Image.Palette.ADAPTIVE)
    explanation = draw_explanation(picture, explained())
    assert explanation.tobytes() == draw_description(picture, described([])).tobytes()
    assert explanation.getpixel((400, 300)) == picture.convert("RGB").getpixel((0, 0))
    assert written == [FIGURES["caption"]] * 2


def test_phrases_move_to_a_legend_only_when_the_photo_is_crowded(written):
    boxes = [Box(200 * i, 130 * i, 150, 300) for i in range(15)]
    draw_description(PICTURE, described(boxes[2:12:3]))
    assert "phrase3" in written
    assert "Regions" not in written
    draw_description(PICTURE, described(boxes))
    assert {"Regions", "phrase14"} <= set(written)


def test_relations_and_the_sentence_carry_their_regions_numbers(written):
    result = described(
        [Box(0, 0, 900, 900), DOG.box],
        groundings=(replace(DOG, region=1), GHOST),
        relations=(Relation(1, "chasing", 0),),
        turned=90,
    )
    draw_description(PICTURE, result)
    text = " ".join(" ".join(written).split())
    assert "2 A dog and ? a ghost ." in text
    assert "2 thing1 chasing 1 thing0" in text
    assert "turned 90° clockwise" in text


def test_background_is_drawn_more_quietly_than_objects():
    def inked(source):
        photo = photo_in(draw_description(PICTURE, described([DOG.box], source=source)))
        return (np.asarray(photo) != BACKDROP).any(axis=-1).sum()

    assert 0 < inked("attention") < 0.75 * inked("detector")


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.sampled_from([Box(0, 0, 960, 640), Box(0, 0, 140, 900), Box(0, 0, 1500, 140)]),
    st.lists(st.tuples(*[st.sampled_from([0, 0.02, 0.5, 0.98, 1])] * 4), max_size=15),
)
def test_tags_neither_overlap_nor_leave_the_picture(frame, shares):
    boxes = [shared(Box(*np.multiply(share, frame[2:] * 2)), frame) for share in shares]
    places = place_tags([Tag(b, mark, "") for b, mark in zip(boxes, MARKS, strict=False)], frame)
    assert all(share_inside(place, frame) == pytest.approx(1) for place in places)
    assert not any(shared(a, b).area for a, b in combinations(places, 2))


def test_wrapping_loses_nothing_and_signs_a_phrase_once(written):
    text = "A very long phrase that runs on, " + "x" * 60 + "\nend."
    spans = [Span(0, 31, MARKS[0]), Span(7, 11, MARKS[1]), Span(94, 999, UNSUPPORTED)]
    paragraph(text, 150, 20, spans)
    assert "".join("".join(written).split()) == f"1Avery2longphrasethatrunson,{'x' * 60}?end."


def test_letters_that_the_font_lacks_are_drawn_as_their_plain_kin():
    odd, plain = "Café\u2014Straße\tÅ\u200b\ud800", "Cafe-Strasse A"
    drawn = [paragraph(text, 200, 20).finished().tobytes() for text in (odd, plain, "Cafe")]
    assert drawn[0] == drawn[1] != drawn[2]


def test_a_colour_is_repeated_away_from_its_first_use():
    *first, again = numbered([(x, 0) for x in (*range(7), 0)])
    assert len({mark.colour for mark in first}) == 7
    assert again.colour == first[-1].colour


def test_every_sign_has_wcag_contrast():
    def luminance(colour):
        return ((np.array(colour) / 255 + 0.055) / 1.055) ** 2.4 @ (0.2126, 0.7152, 0.0722) + 0.05

    for mark in [UNSUPPORTED, *MARKS, *(mark._replace(quiet=True) for mark in MARKS)]:
        dark, light = sorted(map(luminance, (mark.ink, mark.fill)))
        assert light / dark >= 4.5, mark

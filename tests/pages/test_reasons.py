import pytest
from PIL import Image

from tellwise import Caption, Claim
from tellwise.pages.review import reasons_to_review


@pytest.mark.parametrize(
    ("kind", "support", "reason"),
    [
        ("photo", None, ""),
        ("chart", 0.99, ""),
        ("chart", None, "no title of it is quoted"),
        ("document", 0.99, "read right"),
        ("logo", 0.6, '"Sales" may be misread'),
        ("photo", 0.1, "may not bear out"),
        ("screenshot", 0.99, "what it is there to show"),
        (None, None, "it seems a screenshot"),
    ],
)
def test_what_needs_review(kind, support, reason):
    claims = (Claim("Sales", (0, 5), "quote", support, support > 0.5),) if support else ()
    caption = Caption("Sales.", 1, 0.5, 3, True, claims=claims, kind=kind)
    found = reasons_to_review(caption, Image.new("RGB", (9, 9)))
    assert len(found) == bool(reason) and reason in "".join(found)

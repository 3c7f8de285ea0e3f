import numpy as np
import pytest
from PIL import Image

from tellwise.collection.decoding.fingerprint import are_alike, fingerprint
from tellwise.images import read_picture
from tellwise.images.colour import coded_profile
from tests.images.drawn import as_stored, encoded, exif

IMAGE = Image.fromarray((np.arange(1800) % 251).astype(np.uint8).reshape(20, 30, 3))
IN_FIRST_RELEASE = bytes.fromhex("dd60f5be69e85a16577bf433a82a358f3d850f92a19c7d1301f3804b27adb207")


def of(image, kind="PNG", **options):
    return fingerprint(read_picture(encoded(image, kind, **options)))


@pytest.mark.parametrize("orientation", range(2, 9))
@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_turned_pixels_differ_unless_a_tag_accounts_for_it(kind, orientation):
    plain, turned = of(IMAGE, kind), as_stored(IMAGE, orientation)
    assert not are_alike(plain, of(turned, kind))
    assert are_alike(plain, of(IMAGE, kind, exif=exif(orientation)))
    assert are_alike(plain, of(turned, kind, exif=exif(orientation)))


def test_one_pixel_makes_another_picture():
    dotted = IMAGE.copy()
    dotted.putpixel((4, 3), (255, 0, 0))
    assert not are_alike(of(IMAGE), of(dotted))
    assert not are_alike(IN_FIRST_RELEASE, of(dotted))


@pytest.mark.parametrize("profile", [None, coded_profile(12, 13)], ids=["sRGB", "Display P3"])
def test_the_first_releases_fingerprints_match_though_it_ignored_profiles(profile):
    assert are_alike(IN_FIRST_RELEASE, of(IMAGE, icc_profile=profile))

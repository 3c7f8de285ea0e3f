"""The checked tags that XMP takes as keywords. A picture is tagged once, when they are wanted."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from typing import Any, Protocol, Unpack

from PIL import Image

from tellwise.collection.decoding.pool import decode_ahead
from tellwise.collection.export.survey import Survey
from tellwise.collection.scan.looks import needs_a_look
from tellwise.collection.scan.walk import require_reachable
from tellwise.collection.store import tags
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.photo import Photo
from tellwise.errors import CaptionWarning, ImageError
from tellwise.progress import tracked
from tellwise.request import Style
from tellwise.results import Tags

# A word that was kept out of a caption must not come back as a keyword.
_BANS = ("neutral", "avoid")


class Tagger(Protocol):
    """What is needed of a Captioner."""

    def tags(self, image: Image.Image, /, **style: Unpack[Style]) -> Tags: ...


def tag_photos(
    collection: Collection,
    may_use: Callable[[str], bool],
    open_model: Callable[[], Tagger],
    settings: Mapping[str, Any] | None = None,
) -> dict[str, str]:
    """Tag the captioned photos that lack tags. Returns, by path, why any could not be read.

    open_model: called for each picture to tag, and so not at all if there is none.
    settings: stand in for those of a caption's model where a person wrote it.
    """
    photos = _untagged(it for it in collection.photos("captioned") if may_use(it.path))
    failed = {}
    with closing(decode_ahead(collection.folder, [it.path for it in photos])) as images:
        for photo, decoded in zip(tracked("Tagging", photos), images, strict=True):
            if isinstance(decoded, ImageError):
                require_reachable(collection.folder)
                failed[photo.path] = str(decoded)
            elif not tags.are_of(collection, photo.id, decoded.picture):
                asked = photo.settings or settings or {}
                bans = {name: asked[name] for name in _BANS if name in asked}
                with warnings.catch_warnings(action="ignore", category=CaptionWarning):
                    found = open_model().tags(decoded.image, **bans)
                tags.save(collection, photo.id, decoded.picture, [it.tag for it in found.tags])
    return failed


def tag_along(
    survey: Survey, open_model: Callable[[], Tagger], settings: Mapping[str, Any] | None = None
) -> None:
    """The same for a command's photos, with the failures in its report."""
    chosen = survey.listing.photos.__contains__
    survey.report.failed |= tag_photos(survey.collection, chosen, open_model, settings)


def _untagged(photos: Iterable[Photo]) -> list[Photo]:
    """With those whose picture may have changed."""
    wanted = (it for it in photos if not (it.decorative or it.error))
    return [it for it in wanted if it.tags is None or needs_a_look(it)]

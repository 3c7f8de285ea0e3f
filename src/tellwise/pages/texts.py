"""The text for each distinct picture: what a person approved, or else the model's caption."""

import hashlib
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import tee
from pathlib import Path

from PIL import Image

from tellwise.errors import ImageError
from tellwise.images import load_image
from tellwise.pages.review import is_graphic, is_spacer
from tellwise.progress import tracked
from tellwise.results import Caption

Picture = Path | bytes
Describe = Callable[[Iterable[Image.Image]], Iterator[Caption | ImageError]]
Approved = Callable[[Path], str | None]

_SEEN_SIDE = 512


@dataclass(frozen=True)
class Text:
    """With no text, a person must write one; with both a text and a reason, review it."""

    text: str | None
    """Empty for a decorative picture."""
    reason: str | None = None
    approved: bool = False


def texts_for(
    pictures: Sequence[Picture], describe: Describe, approved: Approved
) -> Generator[Text, None, None]:
    """In order and as they are ready. Copies of a picture are captioned once."""
    known = {each: _approved_text(each, approved) for each in dict.fromkeys(pictures)}
    contents = {each: _content_of(each) for each, text in known.items() if text is None}
    distinct = {content: each for each, content in contents.items()}
    captioned = _captioned(list(distinct.values()), describe)
    captions: dict[object, Text] = {}
    for picture in pictures:
        if picture in contents and contents[picture] not in captions:
            captions[contents[picture]] = next(captioned)
        yield known[picture] or captions[contents[picture]]


def _approved_text(picture: Picture, approved: Approved) -> Text | None:
    text = approved(picture) if isinstance(picture, Path) else None
    return None if text is None else Text(text.strip(), approved=True)


def _content_of(picture: Picture) -> object:
    if isinstance(picture, bytes):
        return hashlib.sha256(picture).digest()
    try:
        with picture.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError:
        return picture  # loading it will name the cause


def _captioned(pictures: Sequence[Picture], describe: Describe) -> Iterator[Text]:
    # The model reads a few pictures ahead of its answers.
    loaded, ahead = tee(map(_load, pictures))
    captions = describe(each for each in ahead if isinstance(each, Image.Image))
    for picture, image in zip(tracked("Captioning", pictures), loaded, strict=True):
        yield image if isinstance(image, Text) else _judged(picture, image, next(captions))


def _load(picture: Picture) -> Image.Image | Text:
    try:
        image = load_image(picture, min_side=_SEEN_SIDE)
    except ImageError as error:
        return _unreadable(picture, error)
    return Text(None, 'it seems a spacer, which needs alt=""') if is_spacer(image) else image


def _unreadable(picture: Picture, error: ImageError) -> Text:
    name = picture if isinstance(picture, Path) else "image"
    return Text(None, f"it cannot be read: {str(error).removeprefix(f'{name}: ')}")


def _judged(picture: Picture, image: Image.Image, caption: Caption | ImageError) -> Text:
    if isinstance(caption, ImageError):
        return _unreadable(picture, caption)
    reasons = [f"it misses a limit: {limit}" for limit in caption.unmet]
    if is_graphic(image, caption.caption):
        reasons.insert(
            0, "it seems a screenshot, chart or diagram, so say what it is there to show"
        )
    return Text(caption.caption, "; ".join(reasons) or None)

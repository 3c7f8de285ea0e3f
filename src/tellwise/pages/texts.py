"""The text for each distinct picture: what a person approved, or else the model's caption."""

import hashlib
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import tee
from pathlib import Path

from PIL import Image

from tellwise.collection.decoding.pool import decode_apart
from tellwise.errors import ImageError
from tellwise.images import is_blank
from tellwise.pages.review import is_graphic, is_spacer
from tellwise.progress import tracked
from tellwise.results import Caption, doubts_in_words

Picture = Path | bytes
Describe = Callable[[Iterable[Image.Image]], Iterator[Caption | ImageError]]
Approved = Callable[[Path], str | None]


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
    for _, image in zip(tracked("Captioning", pictures), loaded, strict=True):
        yield image if isinstance(image, Text) else _judged(image, next(captions))


def _load(picture: Picture) -> Image.Image | Text:
    try:
        image = decode_apart(picture).image  # A page's pictures may be anyone's.
    except ImageError as error:
        return _unreadable(error)
    if is_spacer(image):
        return Text(None, 'it seems a spacer, which needs alt=""')
    return Text(None, 'it is blank, so it may need alt=""') if is_blank(image) else image


def _unreadable(error: ImageError) -> Text:
    return Text(None, f"it cannot be read: {str(error).removeprefix('image: ')}")


def _judged(image: Image.Image, caption: Caption | ImageError) -> Text:
    if isinstance(caption, ImageError):
        return _unreadable(caption)
    reasons = [f"it misses a limit: {limit}" for limit in caption.unmet]
    if caption.doubts:
        reasons.append(f"the picture may not bear out {doubts_in_words(caption)}")
    if is_graphic(image, caption.caption):
        reasons.insert(
            0, "it seems a screenshot, chart or diagram, so say what it is there to show"
        )
    return Text(caption.caption, "; ".join(reasons) or None)

"""The text for each distinct picture: what a person approved, or else the model's caption."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, tee
from pathlib import Path

from PIL import Image

from tellwise.collection.decoding.pool import decode_apart
from tellwise.errors import DataError, ImageError, NoAnswerError
from tellwise.images import is_blank
from tellwise.pages.archive import Packed
from tellwise.pages.gaps import Crop
from tellwise.pages.review import is_spacer, reasons_to_review
from tellwise.progress import tracked
from tellwise.results import Caption

Source = Path | bytes | Packed
Describe = Callable[[Iterable[Image.Image], str], Iterator[Caption | ImageError]]
"""Captions pictures that share a context."""
Approved = Callable[[Path], str | None]

# A picture in more contexts than this is a logo or an icon, and no one of them is about it.
_MOST_CONTEXTS = 3
_SIDE_FOR_SMALL_PRINT = 2048


@dataclass(frozen=True)
class Shown:
    """A picture as a page shows it."""

    source: Source
    crop: Crop | None = None
    context: str = ""

    def image(self, min_side: int = _SIDE_FOR_SMALL_PRINT) -> Image.Image:
        """Decoded in another process, since a page's pictures may be anyone's."""
        image = decode_apart(_unpacked(self.source), min_side=min_side).image
        if not self.crop:
            return image
        (left, top, right, bottom), (width, height) = self.crop, image.size
        x, y = int(left * width), int(top * height)
        return image.crop(
            (x, y, max(round((1 - right) * width), x + 1), max(round((1 - bottom) * height), y + 1))
        )


@dataclass(frozen=True)
class Text:
    """With no text, a person must write one; with both a text and a reason, review it."""

    text: str | None
    """Empty for a decorative picture."""
    reason: str | None = None
    approved: bool = False
    picture: int | None = None
    """The same number for the captions of all copies of a picture."""
    kind: str | None = None
    printed: tuple[str, ...] = ()


def texts_for(
    pictures: Sequence[Shown], describe: Describe, approved: Approved
) -> Generator[Text, None, None]:
    """In order and as they are ready. Copies of a picture in one context are captioned once."""
    sources = dict.fromkeys(each.source for each in pictures)
    known = {each: _approved_text(each, approved) for each in sources}
    jobs = _jobs([each for each in pictures if not known[each.source]])
    captioned = _captioned(list(dict.fromkeys(jobs.values())), describe)
    captions: dict[Shown, Text] = {}
    numbers: dict[Shown, int] = {}
    for picture in pictures:
        if picture in jobs and jobs[picture] not in captions:
            number = numbers.setdefault(replace(jobs[picture], context=""), len(numbers))
            captions[jobs[picture]] = replace(next(captioned), picture=number)
        yield known[picture.source] or captions[jobs[picture]]


def _jobs(pictures: Sequence[Shown]) -> dict[Shown, Shown]:
    """For each picture, the one whose caption it gets."""
    contents = {each: _content_of(each) for each in dict.fromkeys(it.source for it in pictures)}
    originals = {content: source for source, content in contents.items()}
    bare = {each: Shown(originals[contents[each.source]], each.crop) for each in pictures}
    contexts = defaultdict(set)
    for each in pictures:
        contexts[bare[each]].add(each.context)
    return {
        each: replace(job, context=each.context) if len(contexts[job]) <= _MOST_CONTEXTS else job
        for each, job in bare.items()
    }


def _approved_text(source: Source, approved: Approved) -> Text | None:
    text = approved(source) if isinstance(source, Path) else None
    return None if text is None else Text(text.strip(), approved=True)


def _unpacked(source: Source) -> Path | bytes:
    try:
        return source.read() if isinstance(source, Packed) else source
    except (OSError, DataError) as error:
        raise ImageError(str(error)) from error


def _content_of(source: Source) -> object:
    try:
        if isinstance(content := _unpacked(source), bytes):
            return hashlib.sha256(content).digest()
        with content.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except (OSError, ImageError):
        return source  # loading it will name the cause


def _captioned(pictures: Sequence[Shown], describe: Describe) -> Iterator[Text]:
    def texts() -> Iterator[Text]:
        for context, alike in groupby(pictures, key=lambda each: each.context):
            # The model reads a few pictures ahead of its answers.
            loaded, ahead = tee(map(_load, alike))
            captions = describe((each for each in ahead if isinstance(each, Image.Image)), context)
            for image in loaded:
                yield image if isinstance(image, Text) else _judged(image, next(captions))

    return (text for _, text in zip(tracked("Captioning", pictures), texts(), strict=True))


def _load(picture: Shown) -> Image.Image | Text:
    try:
        image = picture.image()
    except ImageError as error:
        return _unreadable(error)
    if is_spacer(image):
        return Text(None, 'it seems a spacer, which needs alt=""')
    return Text(None, 'it is blank, so it may need alt=""') if is_blank(image) else image


def _unreadable(error: ImageError) -> Text:
    return Text(None, f"it cannot be read: {str(error).removeprefix('image: ')}")


def _judged(image: Image.Image, caption: Caption | ImageError) -> Text:
    if isinstance(caption, NoAnswerError):
        return Text(None, str(caption))
    if isinstance(caption, ImageError):
        return _unreadable(caption)
    reason = "; ".join(reasons_to_review(caption, image)) or None
    return Text(caption.caption, reason, kind=caption.kind, printed=caption.printed)

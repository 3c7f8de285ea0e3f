"""The public way to caption images."""

import os
import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, product
from typing import TypeVar, Unpack, overload

from PIL import Image

from tellwise.engine.backend import choose_device
from tellwise.engine.model import PHOTOS_AT_ONCE, Encoded, Engine
from tellwise.errors import ImageError, RequestError, UnmetLimitWarning
from tellwise.images import ImageSource, load_image
from tellwise.language.scoring import LexiconSource, open_lexicon
from tellwise.request import BANDS, LEVELS, Request, Style
from tellwise.results import Caption, Cell, Grid

_Result = TypeVar("_Result")
_SEEN_SIDE = 512  # the model sees no more, so a large photo need not be decoded whole


class Captioner:
    """Captions images. The model is fetched and loaded with the first readable one.

    model: a folder from `tellwise train`, or "base" for no adapter; by default the shipped adapter.
    device: "auto", "cpu" (OpenVINO), or with PyTorch "cuda", "cuda:N", "mps" or "torch-cpu".
    lexicon: people's word ratings, which take precedence when levels are measured.

    An image is a path, the bytes of a file, or a PIL image. Threads may share a Captioner.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        device: str = "auto",
        lexicon: LexiconSource = None,
    ) -> None:
        self._model = model
        self._device = choose_device(device)
        self._lexicon = open_lexicon(lexicon)
        self._lock = threading.Lock()

    @overload
    def caption(self, image: ImageSource, **style: Unpack[Style]) -> Caption: ...  # type: ignore[overload-overlap]
    @overload
    def caption(self, image: Iterable[ImageSource], **style: Unpack[Style]) -> list[Caption]: ...

    def caption(
        self, image: ImageSource | Iterable[ImageSource], **style: Unpack[Style]
    ) -> Caption | list[Caption]:
        """One sentence about an image, or one for each of several, which is faster a photo.

        Keywords: words (12, or (10, 14)), max_chars, imageability (1 to 5, "low", "mid", "high"),
        preset, neutral, subject, avoid, prefix, suffix. A limit that cannot be met gives the
        nearest sentence, with `met` false and an UnmetLimitWarning.
        """
        captions = _or_raise(self.stream(_several(image), **style))
        _warn_of_unmet(captions)
        return captions[0] if _is_single(image) else captions

    def stream(
        self, images: Iterable[ImageSource], **style: Unpack[Style]
    ) -> Iterator[Caption | ImageError]:
        """Caption images as they come, in order; an unreadable one yields its error, unraised."""
        results = self._answer(_several(images), [Request.of(**style)], PHOTOS_AT_ONCE)
        return (result if isinstance(result, ImageError) else result[0] for result in results)

    @overload
    def grid(self, image: ImageSource, **style: Unpack[Style]) -> Grid: ...  # type: ignore[overload-overlap]
    @overload
    def grid(self, image: Iterable[ImageSource], **style: Unpack[Style]) -> list[Grid]: ...

    def grid(
        self, image: ImageSource | Iterable[ImageSource], **style: Unpack[Style]
    ) -> Grid | list[Grid]:
        """An image at 4 length bands by 5 levels; other keywords are as in `caption`."""
        shared, asked = Request.of(**style), list(product(BANDS, LEVELS))
        if shared.words or shared.level:
            raise RequestError("a grid sets words and imageability itself")
        requests = [replace(shared, words=band, level=level) for band, level in asked]
        grids = []
        for captions in _or_raise(self._answer(_several(image), requests, together=1)):
            _warn_of_unmet(captions)
            cells = (
                Cell(**vars(caption), asked_words=band, asked_level=level)
                for caption, (band, level) in zip(captions, asked, strict=True)
            )
            grids.append(Grid(tuple(cells)))
        return grids[0] if _is_single(image) else grids

    @cached_property
    def _engine(self) -> Engine:
        return Engine.open(self._model, self._device)

    def _answer(
        self, images: Iterator[ImageSource], requests: Sequence[Request], together: int
    ) -> Iterator[list[Caption] | ImageError]:
        while batch := [self._encode(image) for image in islice(images, together)]:
            readable = [each for each in batch if isinstance(each, Encoded)]
            with self._lock:
                answers = iter(
                    self._engine.best(list(product(readable, requests)), self._lexicon)
                    if readable
                    else ()
                )
            for each in batch:
                yield each if isinstance(each, ImageError) else list(islice(answers, len(requests)))

    def _encode(self, source: ImageSource) -> Encoded | ImageError:
        try:
            image = load_image(source, min_side=_SEEN_SIDE)
        except ImageError as error:
            return error
        with self._lock:
            return self._engine.encode(image)


def _is_single(image: object) -> bool:
    is_image = isinstance(image, str | bytes | bytearray | os.PathLike | Image.Image)
    # An open file is one (unsupported) image too, not many lines.
    return is_image or hasattr(image, "read") or not isinstance(image, Iterable)


def _several(image: ImageSource | Iterable[ImageSource]) -> Iterator[ImageSource]:
    return iter([image] if _is_single(image) else image)  # type: ignore[arg-type,list-item]


def _or_raise(results: Iterable[_Result | ImageError]) -> list[_Result]:
    good = []
    for result in results:
        if isinstance(result, ImageError):
            raise result
        good.append(result)
    return good


def _warn_of_unmet(captions: Iterable[Caption]) -> None:
    for caption in captions:
        if not caption.met:
            warnings.warn(f"{'; '.join(caption.unmet)}: {caption}", UnmetLimitWarning, stacklevel=3)

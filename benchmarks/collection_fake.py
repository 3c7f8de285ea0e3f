"""`tellwise` with an instant stand-in for the model, to measure and test what is around it.

Usage: python -m benchmarks.collection_fake batch FOLDER ...
"""

import random
import sys
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from PIL import Image

from tellwise.boxes import WHOLE, in_shares, parse_boxes
from tellwise.cli import main
from tellwise.errors import BoxError
from tellwise.results import Candidate, Caption, Description, Region, Tag, Tags

_PHOTOS_AT_ONCE = 8


def command(*arguments: object, fake: bool) -> list[str]:
    program = [__file__] if fake else ["-m", "tellwise"]
    return [sys.executable, "-P", *program, *map(str, arguments)]


def draw(path: Path, seed: int, size: tuple[int, int] = (48, 32)) -> Path:
    """Save a picture that no other seed gives."""
    path.parent.mkdir(parents=True, exist_ok=True)
    tiles = Image.frombytes("RGB", (6, 4), random.Random(seed).randbytes(72))
    tiles.resize(size, Image.Resampling.NEAREST).save(path)
    return path


def caption_of(image: Image.Image, prefix: str | None = None) -> str:
    return f"{prefix or 'A'} dog with the number {zlib.crc32(image.tobytes())}."


class FakeCaptioner:
    """Its captions depend on the pixels and the prefix alone. It reads ahead as the model does."""

    def __init__(self, *_: object, **__: object) -> None:
        pass

    def caption(self, image: Image.Image, **choices: Any) -> Caption:
        text = caption_of(image, choices.get("prefix"))
        unmet = ("too long",) if len(text) > (choices.get("max_chars") or len(text)) else ()
        measures = (len(text.split()), 0.5, 3, not unmet, unmet)
        candidates = tuple(
            Candidate(f"{text}{'!' * rank}", *measures, score=-rank, evidence={"likelihood": -1})
            for rank in range(choices.get("candidates") or 0)
        )
        return Caption(text, *measures, candidates)

    def stream(self, images: Iterable[Image.Image], **choices: Any) -> Iterator[Caption | BoxError]:
        def answer(image: Image.Image) -> Caption | BoxError:
            if all(in_shares(box, image.size).area for box in parse_boxes(choices.get("focus"))):
                return self.caption(image, **choices)
            return BoxError("the box is outside the image")

        images = iter(images)
        while some := list(map(answer, islice(images, _PHOTOS_AT_ONCE))):
            yield from some

    def describe(self, image: Image.Image, paragraph: bool = False, **style: Any) -> Description:
        phrases = ("a brown dog", "two tennis rackets")
        regions = tuple(Region(WHOLE, phrase.split()[-1], 1.0, phrase, ()) for phrase in phrases)
        caption = dict(vars(self.caption(image, **style)))
        caption["paragraph"] = "A brown dog. Two tennis rackets." if paragraph else None
        return Description(**caption, size=image.size, groundings=(), regions=regions, relations=())

    def tags(self, image: Image.Image, top: int = 20, **style: Any) -> Tags:
        names = [*filter(None, [style.get("prefix")]), "dog", "tennis racket", "outdoors"][:top]
        text, tags = ", ".join(names), tuple(Tag(name, 0.9) for name in names)
        return Tags(text, len(text.split()), 0.5, 3, True, tags=tags)


if __name__ == "__main__":
    sys.modules["tellwise.captioner"] = SimpleNamespace(Captioner=FakeCaptioner)
    main()

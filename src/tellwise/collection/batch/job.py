"""What a batch is asked to do, and how a model does it."""

import json
import warnings
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Unpack

from PIL import Image

from tellwise import __version__
from tellwise.boxes import Box, parse_boxes
from tellwise.collection.decoding.pool import Decoded, Member, decode_ahead
from tellwise.collection.export.outputs import Outputs
from tellwise.collection.store.collection import Collection
from tellwise.errors import CaptionWarning, ImageError, RequestError
from tellwise.request import (
    DENSE_WORDS,
    FEWEST_WORDS,
    MOST_WORDS,
    Choices,
    Request,
    Style,
    candidate_count,
    tag_count,
    tag_request,
)
from tellwise.results import Caption, Description, Tags

if TYPE_CHECKING:
    from tellwise.models.protocol import Spec

_CANDIDATES_FOR_A_TASTE = 8


class Model(Protocol):
    """What a batch needs of a Captioner."""

    def stream(
        self, images: Iterable[Image.Image], /, **choices: Unpack[Choices]
    ) -> Iterator[Caption | ImageError]: ...

    def describe(
        self, image: Image.Image, /, *, paragraph: bool, **style: Unpack[Style]
    ) -> Description: ...

    def tags(self, image: Image.Image, /, *, top: int, **style: Unpack[Style]) -> Tags: ...


@dataclass(frozen=True)
class BatchJob:
    """A batch's model, style and outputs, checked as it is made. Ray sends it to workers."""

    choices: Mapping[str, Any] = field(default_factory=dict)
    """The keywords of `Captioner.stream`."""
    model: str | None = None
    lexicon: Path | None = None
    dense: bool = False
    redo: bool = False
    outputs: Outputs = field(default_factory=Outputs)
    feedback: tuple[str, ...] = ()
    """The events of the taste to rank by."""
    tags: int | None = None
    """Write at most this many tags, in place of a sentence."""
    paragraphs: bool = True
    """Write one beside each dense sentence, as its long description."""

    def __post_init__(self) -> None:
        if self.dense and self._extras:
            raise RequestError(f"--dense cannot be used with --{min(self._extras)}")
        if self.tags is not None and (self.dense or self._extras):
            raise RequestError(f"--tags cannot be used with --{min(self._extras, default='dense')}")
        # A wrong call is refused before any work, and even if there is none to do.
        _ = self.settings, self.boxes
        if self._request.max_tokens:
            from tellwise.search.limits import require_room

            require_room(self._request)
        if "candidates" in self._extras:
            candidate_count(self._extras["candidates"])
        if "rank" in self._extras:
            from tellwise.ranking.rankers import open_ranker

            open_ranker(self._extras["rank"])

    def with_taste_of(self, collection: Collection) -> "BatchJob":
        """Rank by the collection's feedback, unless a ranker was named."""
        if self.dense or self.tags or "rank" in self._extras:
            return self
        return replace(self, feedback=tuple(collection.feedback()))

    @cached_property
    def boxes(self) -> tuple[Box, ...]:
        return parse_boxes(self.choices.get("focus")) + parse_boxes(self.choices.get("ignore"))

    @cached_property
    def spec(self) -> "Spec":
        from tellwise.models import registry

        return registry.find(self.model)

    @property
    def needs_full_size(self) -> bool:
        """Boxes, given or found, are in pixels of the photo at its full size."""
        return self.dense or bool(self.boxes)

    def decoded(
        self, folder: Path, paths: Sequence[str | Member]
    ) -> Generator[Decoded | ImageError, None, None]:
        """The photos, as large as the model needs them."""
        side = self.spec.input_side
        return decode_ahead(folder, paths, whole=self.needs_full_size, min_side=side)

    @cached_property
    def settings(self) -> dict[str, Any]:
        """Who writes the captions, as it is stored."""
        settings: dict[str, Any] = {"tellwise": __version__, "model": self.spec.name or "default"}
        settings |= self._request.asked() | self._extras
        settings |= {} if self.tags is None else {"tags": True, "top": tag_count(self.tags)}
        settings |= {"rank": "taste"} if self.feedback else {}
        settings |= {"dense": self.dense, "lexicon": self.lexicon and self.lexicon.name}
        return dict(json.loads(json.dumps({name: v for name, v in settings.items() if v})))

    def captions(
        self, model: Model, images: Iterable[Image.Image]
    ) -> Iterator[Caption | ImageError]:
        if self.dense or self.tags:
            return (self._described(model, image) for image in images)
        choices = {**self._style, **self._extras}
        if self.feedback:
            from tellwise.ranking.feedback import Feedback
            from tellwise.ranking.taste import Taste

            choices["rank"] = Taste(map(Feedback.from_json, self.feedback))
            choices.setdefault("candidates", _CANDIDATES_FOR_A_TASTE)
        return model.stream(images, **choices)

    def _described(self, model: Model, image: Image.Image) -> Caption | ImageError:
        try:
            with warnings.catch_warnings(action="ignore", category=CaptionWarning):
                if self.tags:
                    return model.tags(image, top=self.tags, **self._style)
                return model.describe(image, paragraph=self.paragraphs, **self._style)
        except ImageError as error:
            return error

    @property
    def _request(self) -> Request:
        if self.tags is not None:
            return tag_request(**self._style)
        return Request.of(DENSE_WORDS if self.dense else (FEWEST_WORDS, MOST_WORDS), **self._style)

    @property
    def _style(self) -> dict[str, Any]:
        return {name: v for name, v in self.choices.items() if name in Style.__annotations__}

    @property
    def _extras(self) -> dict[str, Any]:
        """The choices that were made beyond the style."""
        made = {name: v for name, v in self.choices.items() if v not in (None, (), [])}
        return {name: v for name, v in made.items() if name not in Style.__annotations__}

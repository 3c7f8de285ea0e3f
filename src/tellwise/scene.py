"""An image, and what each model makes of it. Nothing is loaded or run until it is needed."""

import importlib.util
import logging
import os
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from PIL import Image

from tellwise.arrays import Floats
from tellwise.boxes import Box, Size
from tellwise.errors import ModelError
from tellwise.images import ImageSource, is_blank, read_picture
from tellwise.images.original import Original
from tellwise.language.clip_tokens import clip_tokenizer
from tellwise.models import registry
from tellwise.models.devices import choose_device, require_device
from tellwise.models.engine.base import Features
from tellwise.models.engine.context import Context
from tellwise.models.engine.model import Engine
from tellwise.models.protocol import PHOTOS_AT_ONCE, Ability, Encoded, Job, Model, Spec
from tellwise.request import Request
from tellwise.search.any_language import require_checkable
from tellwise.search.limits import require_room
from tellwise.vision.detection import Detection
from tellwise.vision.detector import Detector, default_detector
from tellwise.vision.kinds import Genre, genre_of
from tellwise.vision.match import Matcher, default_matcher
from tellwise.vision.ocr import Line, default_text_reader
from tellwise.vision.printed import Block, blocks_of
from tellwise.vision.upright import turn_needed

if TYPE_CHECKING:
    from tellwise.models.engine.torch_backend.grad_cam import GradCam

_CROPS_KEPT = 3

_log = logging.getLogger(__name__)


class Models:
    """The model that writes, and those that help it. Each is loaded when it is first needed."""

    def __init__(self, model: str | os.PathLike[str] | None, device: str) -> None:
        self._name = model
        self._device = choose_device(device)

    @cached_property
    def spec(self) -> Spec:
        return registry.find(self._name)

    @cached_property
    def writer(self) -> Model:
        model = self.spec.load(self._device)
        if self.spec.notice:
            _log.warning("%s", self.spec.notice)
        return model

    @cached_property
    def engine(self) -> Engine:
        """The default engine, which places and describes regions whichever model writes."""
        if self.can(Ability.ADAPTERS):
            return cast(Engine, self.writer)
        return Engine.open(None, self._device)

    @property
    def judge(self) -> Model:
        """The one that is asked whether a claim is true."""
        return self.writer if self.can(Ability.ASK) else self.engine

    def can(self, ability: Ability) -> bool:
        """Whether the writer has it."""
        return ability in self.spec.abilities

    def require(self, ability: Ability) -> None:
        registry.require(self.spec, ability)

    def check(self, request: Request) -> None:
        """Refuse a request that the writer cannot follow."""
        require_room(request)
        for is_asked, ability in (
            (request.level, Ability.IMAGEABILITY),
            (request.instruction, Ability.INSTRUCTION),
            (not request.is_english, Ability.LANGUAGE),
        ):
            if is_asked:
                self.require(ability)
        require_checkable(request)

    @cached_property
    def detector(self) -> Detector:
        return default_detector(require_device(self._device))

    @cached_property
    def matcher(self) -> Matcher:
        return default_matcher(require_device(self._device))

    @cached_property
    def grad_cam(self) -> "GradCam":
        if not importlib.util.find_spec("torch"):
            raise ModelError('Grad-CAM needs PyTorch: pip install ".[gpu]"')
        from tellwise.models.engine.torch_backend.grad_cam import GradCam

        return GradCam(self.engine.base, self._device)

    @property
    def batch_size(self) -> int:
        """Asking loads no weights, so the first batch may be a small one."""
        is_known = "writer" in vars(self) or self.spec.is_remote
        return self.writer.batch_size if is_known else PHOTOS_AT_ONCE

    def read(self, scenes: Sequence["Scene"], *, quick: bool = False) -> None:
        """Have the writer encode these now, together."""
        if seen := [scene.encoded for scene in dict.fromkeys(scenes) if not scene.is_blank]:
            self.writer.prefetch(list(map(self.writer.quickly, seen)) if quick else seen)

    def prepare(self) -> None:
        """Fetch and compile everything now, by running it once."""
        clip_tokenizer()
        scene = Scene(self, Image.new("RGB", (64, 64)))
        scene.match(["a picture"])
        turn_needed(scene.picture, self.matcher)
        default_text_reader().prepare()
        _ = (
            scene.context,
            scene.detections,
            self.engine.quickly(scene.encoded_by(self.engine)).features,
        )


class Scene:
    """One picture, with all that has been computed about it, so that nothing is computed twice."""

    def __init__(self, models: Models, source: ImageSource, size: Size | None = None) -> None:
        self.models = models
        read = read_picture(source, min_side=models.spec.input_side)
        self.picture = read.image
        self.size = size or read.full_size
        """Of the upright image at its full resolution, which users' boxes refer to."""
        self._original = None if read.image.size == read.full_size else Original(source)
        self.answers: dict[tuple[str, tuple[str, ...]], Floats] = {}
        """The judge's, to each question that it has been asked about this image."""
        self.encodings: dict[Model, Any] = {}
        self.unpainted: Scene | None = None
        """The picture as it really is, if this one has boxes painted over."""
        self._crops: dict[Box, Scene] = {}
        self._erased: tuple[tuple[Box, ...], Scene] | None = None

    @cached_property
    def is_blank(self) -> bool:
        return is_blank(self.picture)

    def encoded_by(self, model: Model[Encoded, Any]) -> Encoded:
        if model not in self.encodings:
            self.encodings[model] = model.encode(self.picture)
        return cast(Encoded, self.encodings[model])

    @property
    def encoded(self) -> Any:
        """By the writer."""
        return self.encoded_by(self.models.writer)

    def job(self, request: Request, *, quick: bool = False, **more: Any) -> Job:
        """A sentence for the writer to write. The other keywords are a `Job`'s fields."""
        writer = self.models.writer
        encoded = writer.quickly(self.encoded) if quick else self.encoded
        return Job(writer.start(encoded), request, **more)

    @property
    def features(self) -> Features:
        """What the default engine's encoder makes of it."""
        return self.encoded_by(self.models.engine).features

    @features.setter
    def features(self, features: Features) -> None:
        self.encoded_by(self.models.engine).features = features

    @features.deleter
    def features(self) -> None:
        del self.encoded_by(self.models.engine).features

    @property
    def context(self) -> Context:
        """The default engine's prefix: this picture, and the request for a caption."""
        return self.encoded_by(self.models.engine).context

    @cached_property
    def genre(self) -> Genre | None:
        """What kind of picture it is. None unless the default engine writes, and so has seen it."""
        if self.is_blank:
            return Genre("blank", "blank")
        if self.unpainted:  # a flat patch makes a photo look like a screenshot
            return self.unpainted.genre
        if not self.models.can(Ability.ADAPTERS):
            return None
        return genre_of(self.features.tokens, self.models.engine.base.name)

    @cached_property
    def lines(self) -> tuple[Line, ...]:
        """All that text recognition finds, however unsure. A photo gets a glance first."""
        if not self.genre or self.is_blank:
            return ()
        reader = default_text_reader()
        if self.genre.kind in ("photo", "art") and not reader.sees_text(self.picture):
            return ()
        return reader.read((self._original and self._original.for_reading()) or self.picture)

    @cached_property
    def printed(self) -> tuple[Block, ...]:
        """The legible text, in reading order."""
        return blocks_of(self.lines, self.picture.size)

    @cached_property
    def detections(self) -> tuple[Detection, ...]:
        return self.models.detector.detect(self.picture)

    def match(self, texts: Sequence[str]) -> Floats:
        return self.models.matcher.logits(self._embedding, texts)

    def without(self, boxes: tuple[Box, ...]) -> "Scene":
        """The same with these boxes painted over in the colours around them.

        Hiding their tokens would not do: the encoder spreads each thing over all of them.
        """
        if not boxes:
            return self
        if not self._erased or self._erased[0] != boxes:
            self._erased = None
            painted = Scene(self.models, _painted_over(self.picture, boxes), self.size)
            painted.unpainted = copy(self)  # which shares our work, but makes no cycle to collect
            self._erased = boxes, painted
        return self._erased[1]

    def cropped(self, box: Box) -> "Scene":
        """The part in a box, which is in shares of the sides. The latest few are kept."""
        if box not in self._crops:
            width, height = self.picture.size
            corners = box.x * width, box.y * height, box.right * width + 1, box.bottom * height + 1
            self._crops = dict(list(self._crops.items())[1 - _CROPS_KEPT :])
            self._crops[box] = Scene(self.models, self.picture.crop(corners))
        return self._crops[box]

    def turned(self, degrees: int) -> "Scene":
        """Clockwise, by a multiple of 90."""
        if not degrees:
            return self
        width, height = self.size
        size = (height, width) if degrees % 180 else (width, height)
        return Scene(self.models, self.picture.rotate(-degrees, expand=True), size)

    @cached_property
    def _embedding(self) -> Floats:
        return self.models.matcher.embed_image(self.picture)


def _painted_over(picture: Image.Image, boxes: Sequence[Box]) -> Image.Image:
    import cv2

    width, height = picture.size
    mask = Image.new("L", picture.size)
    for box in boxes:
        corners = np.array([box.x * width, box.y * height, box.right * width, box.bottom * height])
        mask.paste(255, (*np.floor(corners[:2]).astype(int), *np.ceil(corners[2:]).astype(int)))
    small, small_mask = (each.resize((64, 64), Image.Resampling.BOX) for each in (picture, mask))
    filled = cv2.inpaint(np.array(small), np.array(small_mask), 3, cv2.INPAINT_TELEA)
    fill = Image.fromarray(filled).resize(picture.size, Image.Resampling.BICUBIC)
    return Image.composite(fill, picture, mask)

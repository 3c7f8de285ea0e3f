"""An image, and what each model makes of it. Nothing is loaded or run until it is needed."""

import importlib.util
import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from tellwise.arrays import Floats
from tellwise.boxes import Box, Size
from tellwise.errors import ModelError
from tellwise.images import ImageSource, is_blank, read_picture
from tellwise.models.engine.backend import choose_device
from tellwise.models.engine.base import Features
from tellwise.models.engine.context import Context
from tellwise.models.engine.model import UNADAPTED, Engine, Job
from tellwise.models.papers import catalogue
from tellwise.models.papers.catalogue import Ability
from tellwise.models.writer import Writer
from tellwise.request import Request
from tellwise.vision.detection import Detection
from tellwise.vision.detector import Detector, default_detector
from tellwise.vision.match import Matcher, default_matcher
from tellwise.vision.upright import turn_needed

if TYPE_CHECKING:
    from tellwise.models.engine.torch_backend.grad_cam import GradCam
    from tellwise.models.papers.model import PaperModel
    from tellwise.models.papers.network import Inputs

_SEEN_SIDE = 512  # no model sees more, so a large photo need not be decoded whole
_CROPS_KEPT = 3


class Models:
    def __init__(self, model: str | os.PathLike[str] | None, device: str) -> None:
        self.name = model
        self._device = choose_device(device)

    @cached_property
    def architecture(self) -> str | None:
        """The published one that `name` holds; None for the default engine, however adapted."""
        return (
            catalogue.architecture_in(self.name) if self.name and self.name != UNADAPTED else None
        )

    @cached_property
    def engine(self) -> Engine:
        """Beside a published architecture, it only judges whether and where a named thing is."""
        return Engine.open(None if self.architecture else self.name, self._device)

    @cached_property
    def paper(self) -> "PaperModel | None":
        if self.name and self.architecture:
            return catalogue.open_model(self.name, self._device)
        return None

    @property
    def writer(self) -> Writer[Any]:
        return self.paper or self.engine

    def offers(self, ability: Ability) -> bool:
        return not self.architecture or ability in catalogue.ABILITIES[self.architecture]

    def require(self, ability: Ability) -> None:
        catalogue.require(self.architecture, ability)

    def check(self, request: Request) -> None:
        if request.level:
            self.require(Ability.IMAGEABILITY)

    @cached_property
    def detector(self) -> Detector:
        return default_detector()

    @cached_property
    def matcher(self) -> Matcher:
        return default_matcher()

    @cached_property
    def grad_cam(self) -> "GradCam":
        if not importlib.util.find_spec("torch"):
            raise ModelError('Grad-CAM needs PyTorch: pip install ".[gpu]"')
        from tellwise.models.engine.torch_backend.grad_cam import GradCam

        return GradCam(self.engine.base, self._device)

    def read(self, scenes: Sequence["Scene"]) -> None:
        """Make their contexts now, side by side."""
        unread = [scene for scene in dict.fromkeys(scenes) if "features" not in vars(scene)]
        if unread and not self.architecture:
            read = self.engine.read([scene.picture for scene in unread])
            for scene, (features, context) in zip(unread, read, strict=True):
                scene.features, scene.context = features, context

    def prepare(self) -> None:
        """Fetch and compile everything now, by running it once."""
        scene = Scene(self, Image.new("RGB", (64, 64)))
        scene.match(["a picture"])
        turn_needed(scene.picture, self.matcher)
        _ = scene.context, scene.detections


class Scene:
    def __init__(self, models: Models, source: ImageSource, size: Size | None = None) -> None:
        self.models = models
        read = read_picture(source, min_side=_SEEN_SIDE)
        self.picture = read.image
        self.size = size or read.full_size
        """Of the upright image at its full resolution, which users' boxes refer to."""
        self.answers: dict[tuple[str, tuple[str, ...]], Floats] = {}
        """The base model's, to each question that it has been asked about this image."""
        self._crops: dict[Box, Scene] = {}
        self._erased: tuple[tuple[Box, ...], Scene] | None = None

    @cached_property
    def is_blank(self) -> bool:
        return is_blank(self.picture)

    @cached_property
    def features(self) -> Features:
        engine = self.models.engine
        return engine.encoder(engine.base.pixels(self.picture))

    @cached_property
    def context(self) -> Context:
        return self.models.engine.reader.image(self.features.tokens)

    @cached_property
    def encoded(self) -> "Inputs":
        """For the published architecture, where there is one."""
        assert self.models.paper
        return self.models.paper.encode(self.picture)

    def job(self, request: Request) -> Any:
        """For `models.writer`."""
        paper = self.models.paper
        return paper.job(self.encoded, request) if paper else Job(self.context, request)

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
            self._erased = boxes, Scene(self.models, _painted_over(self.picture, boxes), self.size)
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

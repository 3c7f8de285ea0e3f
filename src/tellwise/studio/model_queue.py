"""The captioner behind its worker, with the last few images that it saw."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, Unpack

from PIL import Image

from tellwise.images import SEEN_SIDE
from tellwise.request import Style
from tellwise.results import Tags
from tellwise.studio.pictures import decoded, naming, version_of
from tellwise.studio.worker import Priority, Worker

if TYPE_CHECKING:
    from tellwise.captioner import Captioner, Seen

_IMAGES_KEPT = 8

_Result = TypeVar("_Result")


class ModelQueue:
    """Takes the studio's calls to the model in turn, and encodes a recent image only once."""

    def __init__(self, captioner: "Captioner", input_side: int = SEEN_SIDE) -> None:
        self.captioner, self._input_side = captioner, input_side
        self.worker = Worker()
        self.is_warm = False
        """Whether the model has answered once, and so is loaded."""
        self._seen: OrderedDict[Hashable, Seen] = OrderedDict()

    def ask(
        self, priority: Priority, image: Path | bytes, call: Callable[["Seen"], _Result]
    ) -> Future[_Result]:
        def work() -> _Result:
            with naming(image):
                result = call(self._look(image))
            self.is_warm = True
            return result

        return self.worker.submit(priority, work)

    def tags(self, image: Image.Image, **style: Unpack[Style]) -> Tags:
        """For an export, which gives way to whatever else is asked."""
        work = partial(self.captioner.tags, image, **style)
        return self.worker.submit(Priority.BACKGROUND, work).result()

    def _look(self, image: Path | bytes) -> "Seen":
        key = version_of(image) if isinstance(image, Path) else hashlib.sha256(image).digest()
        seen = self._seen.pop(key, None) or self.captioner.look(decoded(image, self._input_side))
        self._seen[key] = seen
        if len(self._seen) > _IMAGES_KEPT:
            self._seen.popitem(last=False)
        return seen

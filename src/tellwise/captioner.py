"""The public way to caption images."""

import os
import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, TypeVar, Unpack, overload

import numpy as np
from PIL import Image

from tellwise.blank import blank_caption
from tellwise.boxes import Box, Size, in_shares, parse_boxes, written
from tellwise.choosing import Chooser, Wish
from tellwise.claims.checking import verdicts
from tellwise.contents import with_contents
from tellwise.describing import description_of
from tellwise.details.tags import tags_of
from tellwise.errors import (
    BoxError,
    DoubtfulClaimWarning,
    ImageError,
    NoAnswerError,
    RequestError,
    UnmetLimitWarning,
)
from tellwise.explain.grounding import checked_caption, checked_method, grounding_of, locate
from tellwise.images import ImageSource, is_covered, name_of
from tellwise.images.ahead import opened_in_batches
from tellwise.language.scoring import LexiconSource, open_lexicon
from tellwise.memory import trim_heap
from tellwise.models.protocol import Ability
from tellwise.request import (
    BANDS,
    DENSE_WORDS,
    LEVELS,
    USUAL_TAGS,
    Choices,
    Effort,
    Request,
    Style,
    tag_count,
    tag_request,
)
from tellwise.results import Caption, Cell, Description, Explanation, Grid, Tags, doubts_in_words
from tellwise.scene import Models, Scene
from tellwise.search.any_language import require_english
from tellwise.search.limits import measure
from tellwise.vision.upright import turn_needed

_Result = TypeVar("_Result")


class Seen:
    """An image from `Captioner.look`. It keeps what the models made of it, about 12 MB."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.size: Size = scene.size


_Source = ImageSource | Seen
_Band = int | tuple[int, int] | str | None


class Captioner:
    """Captions images. Each model is fetched and loaded when it is first needed.

    model: a folder from `tellwise train`, "base" for no adapter, "hf:NAME" for one of transformers,
    or a server's "URL#NAME"; by default the shipped adapter.
    device: "auto", "cpu" (OpenVINO), or with PyTorch "cuda", "cuda:N", "mps" or "torch-cpu".
    lexicon: people's word ratings, which take precedence when levels are measured.

    An image is a path, an open file or its bytes, a PIL image, a NumPy array in RGB order, or what
    `look` returned. A box is (x, y, width, height) in pixels of the upright image. Threads may
    share a Captioner.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        device: str = "auto",
        lexicon: LexiconSource = None,
    ) -> None:
        self._models = Models(model, device)
        self._lexicon = open_lexicon(lexicon)
        self._lock = threading.Lock()

    @overload
    def caption(self, image: _Source, **choices: Unpack[Choices]) -> Caption: ...  # type: ignore[overload-overlap]
    @overload
    def caption(self, image: Iterable[_Source], **choices: Unpack[Choices]) -> list[Caption]: ...

    def caption(
        self, image: _Source | Iterable[_Source], **choices: Unpack[Choices]
    ) -> Caption | list[Caption]:
        """One sentence about an image, or one for each of several, which is faster a photo.

        Style: words (12, or (10, 14); over 30 make a paragraph), max_chars, max_tokens,
        imageability (1 to 5, "low", "mid", "high"), preset, neutral, subject, avoid, prefix,
        suffix, context, instruction, language. A limit that cannot be met gives the nearest
        sentence, with `met` false and an UnmetLimitWarning.

        effort: "normal" checks each claim against the image and rewrites what is doubted; one that
        has to stay gives a DoubtfulClaimWarning. "quick" checks nothing and sees less detail, and
        "careful" adds the detector, crops and the ranker.
        candidates: how many to return (up to 50), ordered by `rank`: a ranker's name or a Taste.
        focus, ignore: a box or several, to turn the caption toward or away from.
        """
        captions = _or_raise(self.stream(_several(image), **choices))
        _warn_of_faults(captions)
        return captions[0] if _is_single(image) else captions

    def stream(
        self, images: Iterable[_Source], **choices: Unpack[Choices]
    ) -> Iterator[Caption | ImageError]:
        """Caption images as they come, in order. One that fails yields its error, unraised."""
        style: Any = dict(choices)
        focus, ignore = (parse_boxes(style.pop(name, None)) for name in ("focus", "ignore"))
        candidates, ranked_by = style.pop("candidates", None), style.pop("rank", None)
        request, waiting = Request.of(**style), _several(images)
        choose = Chooser(self._lexicon, request.effort, candidates, ranked_by)
        self._models.check(request)
        if focus:
            self._models.require(Ability.FOCUS)

        is_quick = request.effort is Effort.QUICK and not focus and not request.context

        def opened(image: _Source) -> Wish | ImageError:
            try:
                scene = self._scene(image)
                toward, away = _placed(focus, scene, image), _placed(ignore, scene, image)
                if away and is_covered(away):
                    raise BoxError(f"{_named(image)}the boxes to ignore cover the whole image")
            except ImageError as error:
                return error
            if away:
                with self._lock:
                    scene = scene.without(away)
            _ = scene.is_blank  # here, as this may be a thread with time to spare
            return Wish(scene, request, toward, _named(image))

        def results() -> Iterator[Caption | ImageError]:
            are_many = False
            for batch in opened_in_batches(opened, waiting, lambda: self._models.batch_size):
                ready = [each for each in batch if isinstance(each, Wish)]
                are_many |= len(ready) > 1
                with self._lock:
                    if are_many:
                        self._models.read([each.scene for each in ready], quick=is_quick)
                    captions = iter(_each_or_its_error(choose, ready))
                batch_results = [next(captions) if isinstance(it, Wish) else it for it in batch]
                del batch, ready  # a paused stream should hold no images
                if are_many:
                    trim_heap()
                yield from batch_results

        return results()  # apart, so that wrong choices are refused before the first image

    @overload
    def grid(self, image: _Source, *, band: _Band = None, **style: Unpack[Style]) -> Grid: ...  # type: ignore[overload-overlap]
    @overload
    def grid(
        self, image: Iterable[_Source], *, band: _Band = None, **style: Unpack[Style]
    ) -> list[Grid]: ...

    def grid(
        self, image: _Source | Iterable[_Source], *, band: _Band = None, **style: Unpack[Style]
    ) -> Grid | list[Grid]:
        """An image at 4 length bands by 5 levels; other keywords are as in `caption`.

        band: only the row of this length, such as (10, 14) or "10-14".
        """
        row = Request.of(words=band).words
        shared, asked = Request.of(**style), list(product([row] if row else BANDS, LEVELS))
        if shared.words or shared.level:
            raise RequestError("a grid sets words and imageability itself")
        self._models.check(replace(shared, level=LEVELS[0]))
        requests = [replace(shared, words=words, level=level) for words, level in asked]
        grids = []
        for scene in map(self._scene, _several(image)):
            with self._lock:
                captions = Chooser(self._lexicon)([Wish(scene, it) for it in requests])
            _warn_of_faults(captions)
            cells = (
                Cell(**vars(caption), asked_words=words, asked_level=level)
                for caption, (words, level) in zip(captions, asked, strict=True)
            )
            grids.append(Grid(tuple(cells)))
        return grids[0] if _is_single(image) else grids

    def explain(
        self,
        image: _Source,
        caption: str | Caption | None = None,
        *,
        method: str = "attention",
        **style: Unpack[Style],
    ) -> Explanation:
        """Where each noun phrase of a caption is, and whether the image bears out each claim.

        Without `caption`, one is written in the given style. `method` may also be "grad-cam",
        which needs PyTorch.
        """
        request, method = Request.of(**style), checked_method(method)
        self._models.require(Ability.GRAD_CAM if method == "grad-cam" else Ability.EXPLAIN)
        require_english(request, "explain")
        self._models.check(request)
        if caption is not None:
            text = checked_caption(caption.caption if isinstance(caption, Caption) else caption)
            caption = measure(text, request, self._lexicon).caption
        scene = self._scene(image)
        with self._lock:
            if caption is None:
                (caption,) = Chooser(self._lexicon, request.effort)([Wish(scene, request)])
            text, is_careful = caption.caption, request.effort is Effort.CAREFUL
            found = verdicts(scene, text, detector=True, crops=is_careful, context=request.context)
            claims = tuple(each.claim(text) for each in found)
            located = locate(scene, text, method, claims)
            caption = with_contents(caption, scene, request)
        _warn_of_faults([replace(caption, claims=())])  # its doubts are what was asked for
        caption = replace(caption, claims=claims)
        groundings = tuple(grounding_of(scene, each, method) for each in located)
        return Explanation(**vars(caption), size=scene.size, groundings=groundings)

    def describe(
        self,
        image: _Source,
        *,
        boxes: Any = None,
        upright: bool = False,
        paragraph: bool = False,
        **style: Unpack[Style],
    ) -> Description:
        """One sentence of what passed the checks, with the regions and relations behind it.

        boxes: describe these in place of the regions that would be found.
        upright: first turn an image that lies on its side or is upside down.
        paragraph: also write one, beside the sentence. With `words` over 60, the caption is one.
        """
        request, given = Request.of(DENSE_WORDS, **style), parse_boxes(boxes)
        self._models.require(Ability.DESCRIBE)
        require_english(request, "describe")
        self._models.check(request)
        scene = self._scene(image)
        if scene.is_blank:
            blank = replace(blank_caption(scene.picture, request, self._lexicon), kind="blank")
            _warn_of_faults([blank])
            return Description(
                **vars(blank), size=scene.size, groundings=(), regions=(), relations=()
            )
        with self._lock:
            turn = turn_needed(scene.picture, self._models.matcher) if upright else 0
            scene = scene.turned(turn)
            placed = _placed(given, scene, image)
            description = description_of(scene, placed, request, self._lexicon, paragraph)
            description = with_contents(description, scene, request)
        _warn_of_faults([description])
        return replace(description, turned=turn)

    @overload
    def tags(self, image: _Source, *, top: int = ..., **style: Unpack[Style]) -> Tags: ...  # type: ignore[overload-overlap]
    @overload
    def tags(
        self, image: Iterable[_Source], *, top: int = ..., **style: Unpack[Style]
    ) -> list[Tags]: ...

    def tags(
        self, image: _Source | Iterable[_Source], *, top: int = USUAL_TAGS, **style: Unpack[Style]
    ) -> Tags | list[Tags]:
        """An image's things, attributes, actions, setting, medium and framing, best first.

        top: at most this many. `prefix` and `subject` come first, as trigger words, and `suffix`
        last. neutral, avoid, max_tokens, max_chars, preset and effort are as in `caption`.
        """
        request, top = tag_request(**style), tag_count(top)
        self._models.check(request)
        found = []
        for scene in map(self._scene, _several(image)):
            with self._lock:
                tags = tags_of(scene, request, top, self._lexicon)
                found.append(with_contents(tags, scene, request))
        _warn_of_faults(found)
        return found[0] if _is_single(image) else found

    def look(self, image: _Source) -> Seen:
        """Read an image once for many calls: none of them runs the encoder a second time."""
        return Seen(self._scene(image))

    def _scene(self, image: _Source) -> Scene:
        if not isinstance(image, Seen):
            return Scene(self._models, image)
        scene = image._scene
        if scene.models is not self._models:
            return Scene(self._models, scene.picture, scene.size)
        return scene


def _each_or_its_error(choose: Chooser, wishes: Sequence[Wish]) -> Sequence[Caption | ImageError]:
    """A picture that the model has no answer for costs the others nothing."""
    try:
        return choose(wishes)
    except NoAnswerError as error:
        if len(wishes) == 1:
            return [NoAnswerError(f"{wishes[0].named}{error}")]
    return [_each_or_its_error(choose, [each])[0] for each in wishes]


def _placed(boxes: Sequence[Box], scene: Scene, image: _Source) -> tuple[Box, ...]:
    for box in boxes:
        if not in_shares(box, scene.size).area:
            name, (width, height) = _named(image), scene.size
            raise BoxError(f"{name}the box {written(box)} is outside the {width}x{height} image")
    return tuple(in_shares(box, scene.size) for box in boxes)


def _named(image: _Source) -> str:
    """What opens a message about it."""
    return f"{name}: " if (name := name_of(image)) else ""


def _is_single(image: object) -> bool:
    is_image = isinstance(image, str | bytes | bytearray | memoryview | os.PathLike | Image.Image)
    is_image |= isinstance(image, np.ndarray) and image.ndim in (2, 3)
    # An open file is one image too, not many lines.
    return is_image or hasattr(image, "read") or not isinstance(image, Iterable)


def _several(image: _Source | Iterable[_Source]) -> Iterator[_Source]:
    return iter([image] if _is_single(image) else image)  # type: ignore[arg-type,list-item]


def _or_raise(results: Iterable[_Result | ImageError]) -> list[_Result]:
    good = []
    for result in results:
        if isinstance(result, ImageError):
            raise result
        good.append(result)
    return good


def _warn_of_faults(captions: Iterable[Caption]) -> None:
    for caption in captions:
        if not caption.met:
            warnings.warn(f"{'; '.join(caption.unmet)}: {caption}", UnmetLimitWarning, stacklevel=3)
        if caption.doubts:
            message = f"doubtful: {doubts_in_words(caption)}: {caption}"
            warnings.warn(message, DoubtfulClaimWarning, stacklevel=3)

"""What the API is asked. Ranges are checked by the library, so its messages are the same here."""

import base64
import re
from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, get_args
from urllib.parse import unquote_to_bytes

from pydantic import BaseModel, ConfigDict, Field, StrictInt, create_model, model_validator

from tellwise.collection.store.edits import LONGEST_TEXT
from tellwise.errors import RequestError
from tellwise.request import MOST_CANDIDATES, STYLE_OPTIONS, STYLE_TYPES, USUAL_TAGS, Choices
from tellwise.results import Candidate, Caption
from tellwise.studio.guard import MOST_BYTES

Boxes = Annotated[
    list[tuple[float, float, float, float]],
    Field(max_length=50, description="Each [x, y, width, height], in pixels of the upright image."),
]
Candidates = Annotated[tuple[Candidate, ...], Field(min_length=1, max_length=MOST_CANDIDATES)]
AnyCaption = Caption | Candidate


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_max_length=LONGEST_TEXT)


def _style_field(name: str) -> Any:
    """JSON has lists for iterables, and must not pass `true` or "5" off as a number."""
    in_json = {int: StrictInt, Iterable[str]: Annotated[list[str], Field(max_length=500)]}
    types = (in_json.get(each, each) for each in get_args(STYLE_TYPES[name]))
    return reduce(or_, types), Field(default=None, description=STYLE_OPTIONS[name].help)


if TYPE_CHECKING:
    _StyleFields = Body
else:
    _StyleFields = create_model(
        "_StyleFields", __base__=Body, **{name: _style_field(name) for name in STYLE_OPTIONS}
    )


class StyleBody(_StyleFields):
    def choices(self) -> Any:
        """Those of the fields that are keywords of `Captioner.caption`."""
        return self.model_dump(include=set(Choices.__annotations__), exclude_none=True)


class Steered(StyleBody):
    focus: Boxes | None = None
    ignore: Boxes | None = None


class About(StyleBody):
    """Give `photo` or `image`."""

    photo: int | None = Field(default=None, description="A photo of the collection.")
    image: str | None = Field(
        default=None,
        max_length=MOST_BYTES,
        description="A file, in base64 or as a data: URL, or a form's file.",
    )

    @model_validator(mode="after")
    def _has_one_image(self) -> Self:
        if (self.photo is None) == (self.image is None):
            raise ValueError("give either photo, an id, or image, a file in base64")
        return self

    def content(self) -> bytes:
        return content_of(self.image or "", "image")


def content_of(text: str, field: str) -> bytes:
    """From base64 or a data: URL. No other URL is fetched."""
    if head := re.match(r"(?i)\s*data:[^,]*?(;base64)?,", text):
        content = unquote_to_bytes(text[head.end() :].encode(errors="replace"))
        if not head[1]:
            return content
        text = content.decode("latin-1")
    try:
        return base64.b64decode("".join(text.split()), validate=True)
    except ValueError:
        raise RequestError(f"{field} must be a file's bytes in base64, or a data: URL") from None


class CaptionBody(About, Steered):
    candidates: StrictInt | None = None
    rank: str | None = Field(
        default=None, description="A ranker; by default the collection's taste."
    )


class ExplainBody(About):
    caption: str | None = Field(default=None, description="Without it, one is written.")
    method: str = "attention"


class DescribeBody(About):
    boxes: Boxes | None = None
    upright: bool = False
    paragraph: bool = False


class TagsBody(About):
    top: StrictInt = USUAL_TAGS


class ScoreBody(Body):
    text: str
    method: str = "tellwise"


class Revision(Body):
    revision: int = Field(description="The one that this change is based on.")


class Edit(Revision):
    caption: str | None = Field(default=None, description="Empty for a decorative image.")
    description: str | None = None
    approved: bool | None = None
    amend: bool = Field(
        default=False, description="Undo this together with the last edit, as for typing."
    )


class Draft(Revision):
    result: AnyCaption = Field(description="As /caption returned it, or one of its candidates.")
    asked: Steered = Steered()


class Verdict(Body):
    kind: Literal["pick", "reject"]
    photo: int | None = None
    candidates: Candidates
    choice: StrictInt = Field(description="An index into the candidates.")


class Rewrite(Body):
    """`region` is for a caption without a focus, and the one that the chosen focus gave."""

    kind: Literal["edit", "region"]
    photo: int | None = None
    before: str = Field(pattern=r"\S")
    after: str = Field(pattern=r"\S")


class Unranked(Body):
    candidates: Candidates


class Live(Body):
    live: bool


class Settlement(Revision):
    text: str = Field(description="The sidecar's, as it was shown.", max_length=MOST_BYTES)
    use: Literal["file", "caption"]


class Replacement(Body):
    find: str
    replacement: str
    match_case: bool = True
    whole_words: bool = False


class Export(Body):
    formats: list[str] = Field(min_length=1, examples=[["txt", "csv"]])
    overwrite: bool = False
    xmp_place: str | None = None
    xmp_description: bool = False
    xmp_keywords: bool = False

"""The routes for the tags in a set's captions, and for counting tokens as trainers do."""

from typing import Annotated, Literal, assert_never

from fastapi import APIRouter
from pydantic import BaseModel, Field, StrictInt

from tellwise.collection.review import tag_edits
from tellwise.language.clip_tokens import count_tokens
from tellwise.studio.api import Here
from tellwise.studio.api.bodies import Body
from tellwise.studio.api.collection import replaced
from tellwise.studio.records import Replaced

router = APIRouter(tags=["collection"])


class Among(Body):
    photos: list[Annotated[StrictInt, Field(ge=0, lt=2**63)]] | None = Field(
        default=None, description="Their ids; by default the whole collection."
    )


class TagChange(Among):
    action: Literal["add", "remove", "rename"]
    tag: str
    name: str = Field(default="", description="For `rename`: the new one.")
    first: bool = Field(default=False, description="For `add`: in front, as a trigger word.")


class TagCount(BaseModel):
    tag: str
    photos: int


class Text(Body):
    text: str


class Tokens(BaseModel):
    tokens: int


@router.post("/tag-counts")
def tag_counts(body: Among, here: Here) -> list[TagCount]:
    """The tags in these photos' captions, the commonest first. Nothing changes."""
    counted = tag_edits.counts(here.collection, body.photos)
    return [TagCount(tag=tag, photos=photos) for tag, photos in counted]


@router.post("/tag-changes")
def change_tag(body: TagChange, here: Here) -> Replaced:
    """Add, remove or rename a tag in these photos' captions. /replacements undoes it."""
    about = here.collection, body.photos, body.tag
    match body.action:
        case "add":
            return replaced(here, tag_edits.add(*about, first=body.first))
        case "remove":
            return replaced(here, tag_edits.remove(*about))
        case "rename":
            return replaced(here, tag_edits.rename(*about, body.name))
        case _:
            assert_never(body.action)


@router.post("/tokens")
def tokens(body: Text) -> Tokens:
    """A text's length in CLIP's tokens, as `max_tokens` counts it."""
    return Tokens(tokens=count_tokens(body.text))

"""The kinds of step that a person can take on a photo."""

from typing import Annotated, Literal

from pydantic import Field, StrictInt

from tellwise.studio.api.bodies import AnyCaption, Body, Candidates, Revision, Steered
from tellwise.studio.records import Steering

Spell = Annotated[
    str, Field(max_length=100, description="Steps in a row with one are undone as one.")
]


class Shelved(Body):
    caption: str | None = None
    description: str | None = None


class Typing(Revision, Shelved):
    """An empty caption gives up the spell, and the earlier caption returns."""

    kind: Literal["type"]
    spell: Spell


class Take(Revision, Shelved):
    """A whole text from elsewhere, which teaches nothing."""

    kind: Literal["take"]


class Approval(Revision):
    kind: Literal["approve"]
    approved: bool


class Decorative(Revision):
    kind: Literal["decorative"]
    decorative: bool


class Judgement(Revision):
    """A rejected caption gives way to the first of the other candidates."""

    kind: Literal["pick", "reject"]
    candidates: Candidates
    choice: StrictInt = Field(description="An index into the candidates.")
    asked: Steered = Field(Steered(), description="What the candidates were written for.")


class Steer(Revision):
    """A turn of the dials or a change of the boxes. It replaces a draft, not a person's text."""

    kind: Literal["steer"]
    steering: Steering
    before: Steering = Field(Steering(), description="For Undo, if the photo has no steering yet.")
    asked: Steered = Field(description="The same as `steering`, as /caption takes it.")
    result: AnyCaption | None = Field(None, description="Try without it first.")
    chosen: bool = Field(False, description="The result replaces even a person's text.")
    keep_text: bool = Field(False, description="Not even a draft is replaced.")
    spell: Spell | None = None


AnyStep = Typing | Take | Approval | Decorative | Judgement | Steer

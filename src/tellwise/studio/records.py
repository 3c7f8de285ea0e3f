"""What the API answers with, beyond the library's own results."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from tellwise.collection.database import storable
from tellwise.collection.photo import Photo
from tellwise.collection.store import DOUBTFUL, View
from tellwise.results import Candidate
from tellwise.studio.pictures import mark_of


class PhotoRecord(BaseModel):
    id: int
    path: str = Field(description="Within the folder.")
    version: str = Field(description="Changes with the file.")
    revision: int = Field(description="Rises with each change of text or approval.")
    caption: str | None = Field(description="Null if there is none; empty if it is decorative.")
    description: str | None
    author: Literal["person", "model"] | None
    approved: bool
    doubtful: bool
    unmet: tuple[str, ...]
    error: str | None = Field(description="Why the file could not be read, the last time.")

    @classmethod
    def of(cls, photo: Photo, folder: Path) -> Self:
        computed = {
            "path": storable(photo.path),
            "version": mark_of(folder / photo.path, photo.size, photo.modified),
            "doubtful": not photo.approved and photo.doubt >= DOUBTFUL,
        }
        copied = {name: getattr(photo, name) for name in cls.model_fields.keys() - computed}
        return cls.model_validate(copied | computed)


class Problem(BaseModel):
    error: str = Field(description="The cause, for a person.")
    code: str = Field(description="Its kind, for a program.")
    current: PhotoRecord | None = Field(None, description="With `stale`: the photo as it is now.")


class Listing(BaseModel):
    ids: list[int]


class Progress(BaseModel):
    running: bool
    done: int
    total: int
    seconds_left: int | None
    error: str | None = Field(description="What ended the last run early.")


class Status(BaseModel):
    tellwise: str = Field(description="The program's version.")
    folder: str
    collection: str = Field(description="Send it as Tellwise-Collection to be sure of the ids.")
    inbox: bool = Field(description="Whether the folder is the studio's own, for dropped photos.")
    mark: str = Field(description="Differs after any change to the collection.")
    counts: dict[View, int]
    scanning: bool
    scan_error: str | None
    captioning: Progress
    model_loaded: bool
    presets: dict[str, dict[str, Any]]


class TasteRecord(BaseModel):
    lessons: int
    length: float = Field(description="Above 0 for longer captions; beyond 1 either way is strong.")
    vividness: float
    liked: tuple[str, ...]
    disliked: tuple[str, ...]


class Lesson(BaseModel):
    id: int
    taste: TasteRecord
    candidates: tuple[Candidate, ...] = Field(description="Those given, in their new order.")


class Replaced(BaseModel):
    id: str
    photos: int


class Exported(BaseModel):
    photos: int = Field(description="Those with a text.")
    files: int = Field(description="Those written; one that is up to date is not.")
    failed: dict[str, str]
    kept: dict[str, str] = Field(description="People's texts that were left as they are.")


class TrainingInput(BaseModel):
    file: str
    photos: int
    command: str

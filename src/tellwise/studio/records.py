"""What the API answers with, beyond the library's own results."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from tellwise.collection.export import clashes
from tellwise.collection.index.indexer import Stage
from tellwise.collection.store import history
from tellwise.collection.store.collection import DOUBTFUL, Collection, View
from tellwise.collection.store.database import storable
from tellwise.collection.store.edits import LONGEST_TEXT
from tellwise.collection.store.photo import Photo
from tellwise.ranking.feedback import Kind
from tellwise.results import Candidate
from tellwise.studio.pictures import mark_of

_Share = Annotated[float, Field(ge=0, le=1)]


class Placed(BaseModel):
    kind: Literal["focus", "ignore"]
    box: tuple[_Share, _Share, _Share, _Share] = Field(description="In shares of the sides.")


class Steering(BaseModel):
    """How the page's controls stand."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_max_length=LONGEST_TEXT)

    style: dict[str, bool | int | float | str] = Field(default={}, max_length=50)
    boxes: list[Placed] = Field(default=[], max_length=100)


class SidecarRecord(BaseModel):
    path: str
    kind: str
    text: str | None = Field(description="When it was last read; null if it is not UTF-8.")
    state: clashes.State = Field(description="One that is `behind` takes the caption on export.")


class PhotoRecord(BaseModel):
    id: int
    path: str = Field(description="Within the folder.")
    version: str = Field(description="Changes with the file.")
    revision: int = Field(description="Rises with each step.")
    caption: str | None = Field(description="Null if there is none; empty if it is decorative.")
    description: str | None
    author: Literal["person", "model"] | None
    imported: bool = Field(description="Whether its text is a person's file's, unchanged.")
    approved: bool
    doubtful: bool
    unmet: tuple[str, ...]
    error: str | None = Field(description="Why the file could not be read, the last time.")
    steering: Steering | None = Field(description="Null if it was never steered.")
    rejected: tuple[str, ...] = Field(description="The candidates that were turned down.")
    set_aside: str | None = Field(description="If it is decorative, the caption that it had.")
    undo: str | None = Field(description="The kind of step to undo; a first draft is none.")
    redo: str | None
    sidecars: list[SidecarRecord]

    @classmethod
    def of(cls, photo: Photo, collection: Collection) -> Self:
        last, undone = history.to_undo(collection, photo.id), history.to_redo(collection, photo.id)
        emptied = history.before_decorative(collection, photo.id) if photo.decorative else None
        sidecars = clashes.sidecars_of(collection, photo)
        computed = {
            "path": storable(photo.path),
            "version": mark_of(collection.folder / photo.path, photo.size, photo.modified),
            "doubtful": not photo.approved and photo.doubt >= DOUBTFUL,
            "steering": photo.steering and json.loads(photo.steering),
            "set_aside": emptied and emptied.before["caption"],
            "undo": last.reason if last and not last.is_first_draft else None,
            "redo": undone and undone[0].reason,
            "sidecars": [each._asdict() | {"path": storable(each.path)} for each in sidecars],
        }
        copied = {name: getattr(photo, name) for name in cls.model_fields.keys() - computed}
        return cls.model_validate(copied | computed)


class Stepped(BaseModel):
    photo: PhotoRecord
    needs_caption: bool = Field(description="If so, nothing is stored: send it with a `result`.")


class EarlierText(BaseModel):
    caption: str
    description: str | None
    by_person: bool
    until: str = Field(description="When it was last replaced, in UTC.")


class SidecarsRecord(BaseModel):
    live: bool = Field(description="Whether they are written after every step.")
    clashes: list[PhotoRecord]
    problems: dict[str, str] = Field(description="By path: shared names, encodings and failures.")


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


class IndexProgress(Progress):
    stage: Stage | None = Field(description="What is under way or was cut short; null if nothing.")


class HitRecord(BaseModel):
    photo: int
    image: str = Field(description="Its path in the folder.")
    score: float = Field(description="0 to 1. It orders one search's hits, and is no probability.")
    caption: str | None
    matched: tuple[str, ...] = Field(description="Any of picture, caption, tags, printed and name.")


class Hits(BaseModel):
    hits: list[HitRecord]
    indexing: IndexProgress


class Duplicates(BaseModel):
    groups: list[list[int]]
    indexing: IndexProgress


class Status(BaseModel):
    tellwise: str = Field(description="The program's version.")
    folder: str
    collection: str = Field(description="Send it as Tellwise-Collection to be sure of the ids.")
    inbox: bool = Field(description="Whether the folder is the studio's own, for dropped photos.")
    mark: str = Field(description="Differs after any change to the collection.")
    counts: dict[View, int]
    scanning: bool
    scan_error: str | None
    live_sidecars: bool
    sidecar_problems: int = Field(description="How many clashes and problems /sidecars has.")
    captioning: Progress
    indexing: IndexProgress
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


class LessonRecord(BaseModel):
    id: int
    kind: Kind
    photo: int | None
    path: str | None
    text: str = Field(description="The one that was picked, rejected, written or got for a box.")


class Replaced(BaseModel):
    id: str
    photos: int
    skipped: dict[str, str] = Field(description="By path, with the cause.")


class PastReplacement(BaseModel):
    id: str
    find: str | None = Field(description="Null if an older version made it.")
    replacement: str | None
    photos: int = Field(description="Those where it is not undone.")
    undone: int = Field(description="Those where it can be redone.")


class Exported(BaseModel):
    photos: int = Field(description="Those with a text.")
    files: int = Field(description="Those written; one that is up to date is not.")
    failed: dict[str, str]
    kept: dict[str, str] = Field(description="People's texts that were left as they are.")
    warnings: dict[str, str] = Field(description="Files that their usual reader would misread.")
    replaced: list[str] = Field(description="Where a person's text was kept for `restore`.")
    replaceable: dict[str, str] = Field(
        description="Whole-folder files that only `overwrite` replaces, with their formats."
    )


class TrainingInput(BaseModel):
    file: str
    photos: int
    command: str

"""The routes that find photos by what they show."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field, StrictInt

from tellwise.collection.index.query import USUAL_TOP
from tellwise.collection.store import embeddings
from tellwise.collection.store.collection import View
from tellwise.collection.store.database import storable
from tellwise.studio.api import Here
from tellwise.studio.api.bodies import Body, content_of
from tellwise.studio.api.forms import FormRoute
from tellwise.studio.guard import MOST_BYTES
from tellwise.studio.records import Duplicates, HitRecord, Hits, IndexProgress

router = APIRouter(tags=["search"], route_class=FormRoute)

_WAIT = "Whether to finish the index first. If not, the answer is from what it holds so far."


class Search(Body):
    """Give `query`, `like` or both."""

    query: str | None = Field(default=None, description="Plain text; nothing is an operator.")
    like: int | None = Field(default=None, description="A photo of the collection.")
    top: int = Field(default=USUAL_TOP, ge=1, le=10_000)
    view: View = "all"
    wait: bool = Field(default=True, description=_WAIT)


class SearchBody(Search):
    like: StrictInt | Annotated[str, Field(max_length=MOST_BYTES)] | None = Field(  # type: ignore[assignment]
        default=None, description="A photo of the collection, or a file in base64."
    )


@router.get("/search")
def search(asked: Annotated[Search, Query()], here: Here) -> Hits:
    """The photos that fit, best first; none if nothing does."""
    return search_with_picture(SearchBody(**asked.model_dump()), here)


@router.post("/search")
def search_with_picture(body: SearchBody, here: Here) -> Hits:
    """The same, where `like` may also be a picture that is not in the collection."""
    like = content_of(body.like, "like") if isinstance(body.like, str) else body.like
    among = None if body.view == "all" else here.collection.ids(body.view)
    hits = [
        HitRecord(image=storable(photo.path), caption=photo.caption, **hit._asdict())
        for hit in here.finder.search(body.query, like, top=body.top, among=among, wait=body.wait)
        for photo in [here.collection.get(hit.photo)]
    ]
    return Hits(hits=hits, indexing=here.finder.indexing.progress())


@router.get("/duplicates")
def duplicates(here: Here, wait: Annotated[bool, Query(description=_WAIT)] = True) -> Duplicates:
    """The groups of copies and near-copies, each with its largest picture first."""
    here.finder.prepare(wait=wait)
    groups = embeddings.duplicates(here.collection)
    return Duplicates(groups=groups, indexing=here.finder.indexing.progress())


@router.put("/indexing", status_code=202)
def start_indexing(here: Here) -> IndexProgress:
    """Build the search index in the background. The first search does so too."""
    here.finder.indexing.start()
    return here.finder.indexing.progress()


@router.delete("/indexing")
def stop_indexing(here: Here) -> IndexProgress:
    """It stays stopped until it is started, or a search waits for it."""
    here.finder.indexing.stop()
    return here.finder.indexing.progress()

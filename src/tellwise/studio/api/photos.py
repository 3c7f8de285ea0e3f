"""The routes for single photos and their texts."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from tellwise.collection.review import tag_edits
from tellwise.collection.review.queue import ids_to_review
from tellwise.collection.store import edits
from tellwise.collection.store.collection import Order, UnknownPhotoError, View
from tellwise.errors import RequestError
from tellwise.studio.api import BINARY_BODY, Here
from tellwise.studio.api.bodies import Draft, Edit
from tellwise.studio.api.forms import file_in, is_form
from tellwise.studio.records import Listing, PhotoRecord

router = APIRouter(tags=["photos"])


@router.get("/listing")
def listing(
    here: Here,
    view: View = "all",
    search: str = "",
    order: Order = "path",
    query: str | None = None,
    like: int | None = None,
    tag: Annotated[tuple[str, ...], Query(max_length=50)] = (),
    without_tag: Annotated[tuple[str, ...], Query(max_length=50)] = (),
) -> Listing:
    """Every photo in a view whose path or text holds all the words of `search`.

    With `query` or `like`, the hits among them, best first, as /search gives them without waiting.
    While the index is unfinished, the photos that `query` finds as plain text follow.
    Its caption must also have every `tag`, and no `without_tag`.
    """
    if query is not None or like is not None:
        among = here.collection.ids(view, search) if view != "all" or search else None
        is_complete = here.finder.indexing.is_complete()
        ids = [hit.photo for hit in here.finder.search(query, like, among=among)]
        if query and not is_complete:
            with suppress(RequestError):  # Plain text takes fewer words.
                ids += here.collection.ids(view, f"{search} {query}")
    elif order == "path":
        ids = here.collection.ids(view, search)
    else:
        ids = ids_to_review(here.collection, view, search, here.taste.lesson)
    ids = list(dict.fromkeys(ids))
    return Listing(ids=tag_edits.having(here.collection, ids, tag, without_tag))


@router.get("/photos")
def photos(
    ids: Annotated[list[int], Query(alias="id", max_length=500)], here: Here
) -> list[PhotoRecord]:
    """Several at once. An id that no photo has is left out."""
    found = []
    for each in ids:
        with suppress(UnknownPhotoError):
            found.append(here.record(here.collection.get(each)))
    return found


@router.post("/photos", status_code=201, openapi_extra=BINARY_BODY)
async def upload(request: Request, response: Response, here: Here, name: str = "") -> PhotoRecord:
    """Copy an image, the body itself or a form's file, into the folder. No file is replaced.

    The answer's Tellwise-Duplicate header is `true` if the same file was there already.
    """
    own_name, content = await file_in(request) if is_form(request) else ("", await request.body())
    if not (name := name or own_name):
        raise RequestError("name: the file needs one")
    photo, is_new = await run_in_threadpool(here.folder.add, name, content)
    response.headers["Tellwise-Duplicate"] = "false" if is_new else "true"
    return await run_in_threadpool(here.record, photo)


@router.get("/photos/{photo}")
def one_photo(photo: int, here: Here) -> PhotoRecord:
    return here.record(here.collection.get(photo))


@router.patch("/photos/{photo}")
def edit(photo: int, body: Edit, here: Here) -> PhotoRecord:
    """A person's change, which teaches nothing. It is on the disk when this answers."""
    return here.changed(edits.edit(here.collection, photo, **body.model_dump()))


@router.put("/photos/{photo}/draft")
def keep_draft(photo: int, body: Draft, here: Here) -> PhotoRecord:
    """Keep a caption as the model's own. It never replaces a person's text or an approved one."""
    collection, settings = here.collection, here.job(body.asked.choices()).settings
    known = edits.as_seen(collection, photo, body.revision)
    if known.protected:
        raise RequestError(f"a person wrote or approved the text of {known.path}; edit it instead")
    return here.changed(edits.save_result(collection, known, body.result, settings))

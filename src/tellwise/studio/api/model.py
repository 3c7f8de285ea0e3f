"""The routes that run a model. None of them changes a text."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from fastapi import APIRouter, Request
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from tellwise.errors import ModelError
from tellwise.language.scoring import score_with
from tellwise.results import Caption, Description, Explanation, Grid, Score, Tags
from tellwise.studio.api import Here
from tellwise.studio.api.bodies import (
    About,
    CaptionBody,
    DescribeBody,
    ExplainBody,
    ScoreBody,
    TagsBody,
)
from tellwise.studio.api.forms import FormRoute
from tellwise.studio.worker import Priority

if TYPE_CHECKING:
    from tellwise.captioner import Seen

router = APIRouter(tags=["model"], route_class=FormRoute)

_Result = TypeVar("_Result")


@router.post("/caption")
async def caption(body: CaptionBody, request: Request, here: Here) -> Caption:
    """One sentence. Later calls about the same image do not run the encoder again."""
    choices = body.choices()
    job = here.job(dict(choices))
    if body.candidates and body.rank is None:
        choices["rank"] = here.taste
        if body.photo is not None:
            asked = body.photo, job, body.candidates
            if stored := await run_in_threadpool(here.stored_candidates, *asked):
                return stored
    priority = Priority.SLOW if "rank" in choices else Priority.DIAL
    return await _answer(
        request, body, priority, lambda seen: here.queue.captioner.caption(seen, **choices)
    )


@router.post("/grid")
async def grid(body: About, request: Request, here: Here, band: str | None = None) -> Grid:
    """Four length bands by five levels; or one row, with a `band` such as 10-14."""
    asked = {"band": band, **body.choices()} if band else body.choices()
    return await _answer(
        request, body, Priority.SLOW, lambda seen: here.queue.captioner.grid(seen, **asked)
    )


@router.post("/describe")
async def describe(body: DescribeBody, request: Request, here: Here) -> Description:
    """A detailed sentence, with the regions and relations that it comes from."""
    asked = body.model_dump(include={"boxes", "upright", "paragraph"}) | body.choices()
    return await _answer(
        request, body, Priority.SLOW, lambda seen: here.queue.captioner.describe(seen, **asked)
    )


@router.post("/tags")
async def tags(body: TagsBody, request: Request, here: Here) -> Tags:
    """What the image shows, as tags, best first."""
    asked = {"top": body.top, **body.choices()}
    return await _answer(
        request, body, Priority.SLOW, lambda seen: here.queue.captioner.tags(seen, **asked)
    )


@router.post("/explain")
async def explain(body: ExplainBody, request: Request, here: Here) -> Explanation:
    """Where each noun phrase of a caption is, and whether it is in the image at all."""
    asked = {"caption": body.caption, "method": body.method, **body.choices()}
    explained = await _answer(
        request,
        body,
        Priority.EXPLANATION,
        lambda seen: here.queue.captioner.explain(seen, **asked),
    )
    if body.photo is not None:
        await run_in_threadpool(here.note_doubt, body.photo, explained)
    return explained


@router.post("/score")
def score(body: ScoreBody, here: Here) -> Score:
    """A text's imageability, with each word's part in it."""
    return score_with(here.lexicon, body.text, body.method)


async def _answer(
    request: Request, about: About, priority: Priority, call: Callable[["Seen"], _Result]
) -> _Result:
    """A call whose client hangs up, as the page does when a dial moves on, leaves the queue."""
    here = request.app.state.workspace
    image = await run_in_threadpool(
        lambda: about.content() if about.photo is None else here.folder.file_of(about.photo)
    )
    answer: asyncio.Future[_Result] = asyncio.wrap_future(here.queue.ask(priority, image, call))
    hung_up = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait((answer, hung_up), return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise ClientDisconnect
        if answer.cancelled():
            raise ModelError("the studio is closing")
        return answer.result()
    finally:
        answer.cancel()
        hung_up.cancel()

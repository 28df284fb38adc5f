"""Searching a project's sources for passages."""

from aws_lambda_powertools.event_handler.api_gateway import Router
from pydantic import Field

from whyledger import limits
from whyledger.api.request import current
from whyledger.db.paging import Page
from whyledger.deferred import DeferredModel
from whyledger.limits import Message, Title
from whyledger.projects import projects
from whyledger.sources import passages
from whyledger.sources.passages import Passage

router = Router()


class PassageSearch(DeferredModel):
    query: Message
    project: Title | None = Field(None, description="By default, all of the caller's projects.")
    budget: int = Field(
        limits.PASSAGE_CHARS,
        ge=1,
        le=limits.MOST_PASSAGE_CHARS,
        description="The most characters of text in all the turns.",
    )


@router.post("/api/memory/passages", summary="Search sources for runs of turns, best first")
def search_passages(body: PassageSearch) -> Page[Passage]:
    request = current()
    with request.reading() as tx:
        accesses = projects.selected(tx, request.user_id, body.project)
    memory = request.services.memory
    return Page(items=passages.find(memory.index, memory.db, accesses, body.query, body.budget))

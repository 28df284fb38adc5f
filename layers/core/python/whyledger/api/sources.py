"""Bringing sources in, reading, correcting and forgetting them."""

from typing import Annotated
from uuid import UUID

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.api_gateway import Router
from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import Field

from whyledger import limits
from whyledger.actions import adoption, imports
from whyledger.actions.imports import Import, ImportedSource
from whyledger.actions.sources import Correction, correct, forget, restore
from whyledger.api.jobs import Base64, Waiting, awaited, now_or_later
from whyledger.api.request import ALL, Cursor, Limit, LimitOrAll, ProjectName, current
from whyledger.db import jobs, uploads
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page_of
from whyledger.errors import Invalid
from whyledger.projects import projects
from whyledger.sources import sources
from whyledger.sources.sources import Source, SourceTurn, SourceVersion

router = Router()


class NewSource(Import):
    text: str | None = None
    content_base64: Base64 | None = None
    upload_id: limits.Title | None = Field(None, description="A file that was sent in parts.")
    name: limits.Title = Field("", description="The file's name. Needed, except with `url`.")
    url: limits.Text | None = Field(None, description="A page, an issue or a JQL query.")


@router.post(
    "/api/sources",
    summary="Bring in a file, pasted text, a page or issues",
    status_code=201,
    responses=now_or_later(201, ImportedSource, "The source"),
)
def add_source(body: NewSource) -> Response[ImportedSource | Waiting]:
    request = current()
    given = [each for each in (body.text, body.content_base64, body.upload_id) if each is not None]
    if len(given) + (body.url is not None) != 1:
        raise Invalid("Give exactly one of `text`, `content_base64`, `upload_id` and `url`.")
    if given and not body.name:
        raise Invalid("name: give the file's name.")

    def queue(tx: Tx) -> jobs.Run:
        if body.url is not None:
            asked = adoption.SourceAsked.model_validate(vars(body))
            return adoption.queue_source(request.services, tx, request.user_id, asked)
        content = uploads.take(tx, request.user_id, body.upload_id) if body.upload_id else given[0]
        return imports.queue(tx, request.user_id, body, content)

    return awaited(request.once(jobs.Run, queue).job_id, 201)


@router.get("/api/sources", summary="List sources, latest first")
def list_sources(
    project: ProjectName = None, cursor: Cursor = None, limit: Limit = 100
) -> Page[Source]:
    request = current()
    with request.reading() as tx:
        accesses = projects.selected(tx, request.user_id, project)
        return sources.list_in(tx, accesses, Window(cursor, limit))


@router.get("/api/sources/<source_id>", summary="One source")
def get_source(source_id: UUID) -> Source:
    request = current()
    with request.reading() as tx:
        return sources.get(tx, sources.access_to(tx, request.user_id, source_id), source_id)


@router.get("/api/sources/<source_id>/versions", summary="A source's versions, latest first")
def list_source_versions(
    source_id: UUID, cursor: Cursor = None, limit: LimitOrAll = ALL
) -> Page[SourceVersion]:
    request = current()
    with request.reading() as tx:
        access = sources.access_to(tx, request.user_id, source_id)
        return page_of(sources.versions(tx, access, source_id), Window(cursor, limit))


@router.post(
    "/api/sources/<source_id>/versions/<number>/restore",
    summary="Make an earlier version's text the next version",
)
def restore_source_version(source_id: UUID, number: int) -> Source:
    request = current()
    with request.transaction() as tx:
        access = sources.access_to(tx, request.user_id, source_id)
        return restore(tx, access, source_id, number)


@router.get("/api/sources/<source_id>/turns", summary="A source's turns or passages, in order")
def list_source_turns(
    source_id: UUID,
    version: Annotated[int | None, Query(description="By default the current one.")] = None,
    cursor: Cursor = None,
    limit: Annotated[int, Query(ge=1, le=5_000)] = 1_000,
) -> Page[SourceTurn]:
    request = current()
    version, after = _place(cursor) if cursor else (version, 0)
    with request.reading() as tx:
        access = sources.access_to(tx, request.user_id, source_id)
        found = sources.turns(tx, access, source_id, version, after=after, limit=limit + 1)
    shown = found[:limit]
    more = len(shown) < len(found)
    return Page(items=shown, next=f"{shown[-1].version}.{shown[-1].position}" if more else None)


@router.put("/api/sources/<source_id>", summary="Correct a source's title, date or speakers")
def correct_source(source_id: UUID, body: Correction) -> Source:
    request = current()
    with request.transaction() as tx:
        return correct(tx, sources.access_to(tx, request.user_id, source_id), source_id, body)


@router.delete(
    "/api/sources/<source_id>",
    summary="Forget a source and what memory derived from it",
    status_code=204,
)
def forget_source(source_id: UUID, confirm: bool = False) -> Response[None]:
    request = current()
    with request.transaction() as tx:
        forget(tx, sources.access_to(tx, request.user_id, source_id), source_id, confirm=confirm)
    return Response(204)


def _place(cursor: str) -> tuple[int, int]:
    """A cursor names its version, so a new one does not change what is being read."""
    try:
        version, position = map(int, cursor.split("."))
    except ValueError:
        raise Invalid(
            "That cursor did not come from this list; pass back its `next` unchanged.",
            code="invalid_cursor",
        ) from None
    return version, position

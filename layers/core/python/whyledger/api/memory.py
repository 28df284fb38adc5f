"""Importing into memory, searching it, seeing what it learned and why, and forgetting."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.api_gateway import Router
from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import Field

from whyledger import limits
from whyledger.actions import imports
from whyledger.actions.sources import store
from whyledger.api.request import ALL, Cursor, Limit, LimitOrAll, ProjectName, current
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page_of
from whyledger.deferred import DeferredModel
from whyledger.errors import Invalid
from whyledger.limits import Content, Message, Title
from whyledger.memory.engines.worker import Status
from whyledger.memory.items import Imported, MemoryItem, Share, Tier
from whyledger.memory.system import MemorySystem
from whyledger.memory.tiers import turns
from whyledger.moments import AsOf
from whyledger.projects import projects
from whyledger.sources.held import DayOrTime
from whyledger.sources.new_turns import NewTurn
from whyledger.sources.reading import Format

router = Router()

# A name that no project has finds nothing of the user's, and a read makes no project.
_NO_PROJECT = UUID(int=0)


class TurnsImport(DeferredModel):
    project: Title
    turns: list[NewTurn] = Field(max_length=limits.IMPORT_TURNS)


class FileImport(DeferredModel):
    project: Title
    name: Title = Field(description="The file's name, which names the conversation.")
    text: Content = Field(description="WebVTT, `Name: text` lines, or notes in Markdown.")
    held_at: DayOrTime | None = Field(None, description="By default, a date in its title or name.")


class FileImported(Imported):
    format: Format
    conversation: str
    speakers: list[str]
    held_at: datetime | None = Field(description="Null if unknown: then “yesterday” is not dated.")
    source_id: UUID | None = None
    warnings: list[str] = []


class Search(DeferredModel):
    query: Message
    project: Title | None = None
    tiers: list[Tier] | None = None
    top_k: int = Field(10, ge=1, le=limits.TOP_K)
    min_ciar: Share | None = Field(None, description="Leaves out facts that score lower.")
    as_of: AsOf | None = None


class Results(Page[MemoryItem]):
    missing: list[str] = Field(description="What could not be searched, such as the embedder.")


@router.post("/api/memory/turns", summary="Import a meeting or chat", status_code=202)
def import_turns(body: TurnsImport) -> Imported:
    return current().once(Imported, lambda tx: _import(tx, body.project, body.turns))


@router.post("/api/memory/files", summary="Import notes or a transcript", status_code=202)
def import_file(body: FileImport) -> FileImported:
    request, reading = current(), imports.read(body.name, body.text, body.held_at)

    def work(tx: Tx) -> FileImported:
        access = projects.find_or_create(tx, request.user_id, body.project)
        taken = store(tx, request.services.memory.tuning, access, body.name, reading)
        source = imports.answer(tx, request.user_id, imports.Result.of(taken))
        held_at = reading.held_at
        return FileImported(
            imported=taken.added,
            skipped=len(reading.turns) - taken.added,
            format=reading.format,
            conversation=source.conversation,
            speakers=reading.speakers,
            held_at=held_at.replace(hour=0) if held_at and reading.day_only else held_at,
            source_id=source.source_id,
            warnings=source.warnings,
        )

    return request.once(FileImported, work)


@router.get("/api/memory/status", summary="How much indexing and extraction is left")
def memory_status() -> Status:
    return _memory().status()


@router.post("/api/memory/search", summary="Search memory, best first")
def search_memory(body: Search) -> Results:
    memory = _memory(body.project)
    found = memory.search(body.query, body.tiers, body.top_k, body.min_ciar, body.as_of)
    return Results(items=found.items, missing=found.missing)


@router.get("/api/memory", summary="What was learned and why, latest first")
def list_memory(
    project: ProjectName = None,
    tier: Annotated[Tier | None, Query(description="By default L2, L3 and L4.")] = None,
    include: Literal["past"] | None = None,
    cursor: Cursor = None,
    limit: Limit = 100,
) -> Page[MemoryItem]:
    tiers: list[Tier] = [tier] if tier else ["L2", "L3", "L4"]
    return _memory(project).listed(tiers, Window(cursor, limit), with_past=include is not None)


@router.get("/api/memory/<item_id>", summary="One item, with its sources and CIAR factors")
def get_memory_item(item_id: UUID) -> MemoryItem:
    return _memory().get(item_id)


@router.get("/api/memory/<item_id>/sources", summary="The items that this one came from")
def list_memory_sources(
    item_id: UUID, cursor: Cursor = None, limit: LimitOrAll = ALL
) -> Page[MemoryItem]:
    return page_of(_memory().sources_of(item_id), Window(cursor, limit))


@router.delete(
    "/api/memory/<item_id>", summary="Forget an item and what was derived from it", status_code=204
)
def forget_memory_item(
    item_id: UUID,
    sources: Annotated[
        str, Query(description="Ids of its sources to forget with it, joined by commas.")
    ] = "",
) -> Response[None]:
    try:
        ids = [UUID(each.strip()) for each in sources.split(",") if each]
    except ValueError:
        raise Invalid("`sources` takes the ids of items, joined by commas.") from None
    _memory().forget(item_id, ids)
    return Response(204)


def _memory(project: str | None = None) -> MemorySystem:
    request = current()
    if project is None:
        return MemorySystem(request.services.memory, request.user_id)
    with request.reading() as tx:
        found = projects.find(tx, request.user_id, project)
    project_id = found.project_id if found else _NO_PROJECT
    return MemorySystem(request.services.memory, request.user_id, project_id)


def _import(tx: Tx, project: str, new: list[NewTurn]) -> Imported:
    request = current()
    access = projects.find_or_create(tx, request.user_id, project)
    return turns.add(tx, request.services.memory.tuning, access, new)[0]

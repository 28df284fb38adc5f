"""Projects."""

from typing import Literal
from uuid import UUID

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.api_gateway import Router

from whyledger.actions import erasure
from whyledger.answers import changes, open_items
from whyledger.answers.changes import ProjectChange
from whyledger.answers.open_items import OpenCounts, OpenItem, OpenType
from whyledger.api.request import Cursor, Limit, current
from whyledger.db.paging import Page, Window
from whyledger.deferred import DeferredModel
from whyledger.limits import Title
from whyledger.moments import Since
from whyledger.projects import projects, sample
from whyledger.projects.access import access_to
from whyledger.projects.projects import Project

router = Router()


class Named(DeferredModel):
    name: Title


class Sample(DeferredModel):
    project_id: UUID
    has_sandbox: bool


@router.get("/api/projects", summary="List projects")
def list_projects(cursor: Cursor = None, limit: Limit = 100) -> Page[Project]:
    request = current()
    with request.reading() as tx:
        request.record_name(tx)
        return projects.list_for(tx, request.user_id, Window(cursor, limit))


@router.post("/api/projects", summary="Make a project", status_code=201)
def create_project(body: Named) -> Project:
    request = current()
    return request.once(
        Project, lambda tx: projects.get(tx, projects.create(tx, request.user_id, body.name))
    )


@router.post("/api/sample", summary="Your sample project, made empty if you have none")
def open_sample() -> Sample:
    request = current()
    with request.transaction() as tx:
        project_id = sample.find_or_create(tx, request.user_id)
    return Sample(project_id=project_id, has_sandbox=request.services.sandbox_url is not None)


@router.put("/api/projects/<project_id>", summary="Rename a project")
def rename_project(project_id: UUID, body: Named) -> Project:
    request = current()
    with request.transaction() as tx:
        return projects.rename(tx, access_to(tx, request.user_id, project_id), body.name)


@router.delete("/api/projects/<project_id>", summary="Erase a project whole", status_code=204)
def erase_project(project_id: UUID, confirm: bool = False) -> Response[None]:
    request = current()
    with request.transaction() as tx:
        erasure.erase_project(tx, access_to(tx, request.user_id, project_id), confirm=confirm)
    return Response(204)


@router.get("/api/projects/<project_id>/open", summary="All that waits, the most pressing first")
def list_open(
    project_id: UUID, type: OpenType | None = None, cursor: Cursor = None, limit: Limit = 100
) -> Page[OpenItem]:
    request = current()
    with request.reading() as tx:
        access = access_to(tx, request.user_id, project_id)
        return open_items.listed(tx, access, Window(cursor, limit), type)


@router.get("/api/projects/<project_id>/open/counts", summary="How much waits, of each type")
def count_open(project_id: UUID) -> OpenCounts:
    request = current()
    with request.reading() as tx:
        return open_items.counts(tx, access_to(tx, request.user_id, project_id))


@router.get("/api/projects/<project_id>/changes", summary="What changed, oldest first")
def list_changes(
    project_id: UUID,
    since: Since | None = None,
    order: Literal["oldest", "newest"] = "oldest",
    cursor: Cursor = None,
    limit: Limit = 100,
) -> Page[ProjectChange]:
    request = current()
    with request.reading() as tx:
        access, window = access_to(tx, request.user_id, project_id), Window(cursor, limit)
        return changes.listed(tx, access, since, window, newest_first=order == "newest")

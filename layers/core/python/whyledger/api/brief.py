"""A project's brief."""

from typing import Annotated
from uuid import UUID

from aws_lambda_powertools.event_handler.api_gateway import Router
from pydantic import Field

from whyledger.api.request import current
from whyledger.deferred import DeferredModel
from whyledger.limits import Text
from whyledger.projects import brief
from whyledger.projects.access import access_to
from whyledger.projects.brief import BRIEF_CHARS, Brief

router = Router()


class BriefEdit(DeferredModel):
    content: Annotated[Text, Field(max_length=BRIEF_CHARS)]
    version: int | None = Field(None, description="Needed once there is more than one.")


@router.get("/api/projects/<project_id>/brief", summary="The brief, or an earlier version of it")
def get_brief(project_id: UUID, version: int | None = None) -> Brief:
    request = current()
    with request.reading() as tx:
        return brief.get(tx, access_to(tx, request.user_id, project_id), version)


@router.put("/api/projects/<project_id>/brief", summary="Write the brief")
def put_brief(project_id: UUID, body: BriefEdit) -> Brief:
    request = current()
    with request.transaction() as tx:
        access = access_to(tx, request.user_id, project_id)
        return brief.save(tx, access, body.content, body.version)


@router.get("/api/projects/<project_id>/brief/draft", summary="A draft of it, from the sources")
def draft_brief(project_id: UUID) -> BriefEdit:
    # The parser is slow to import, and most requests never need it.
    from whyledger.actions.brief_draft import draft

    request = current()
    with request.reading() as tx:
        access = access_to(tx, request.user_id, project_id)
        version = brief.get(tx, access).version
    return BriefEdit(content=draft(request.services.memory, access), version=version)

"""What waits for the caller, and what is new to them."""

from uuid import UUID

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.api_gateway import Router
from pydantic import AwareDatetime, Field

from whyledger.answers import activity, waiting
from whyledger.answers.activity import Activity
from whyledger.answers.waiting import WaitingList
from whyledger.api.request import Cursor, Limit, current
from whyledger.db.paging import Window
from whyledger.deferred import DeferredModel
from whyledger.projects import visits
from whyledger.projects.access import access_to

router = Router()


class Visit(DeferredModel):
    until: AwareDatetime | None = Field(
        None, description="The `at` of the latest change that was seen. By default, now."
    )


@router.get("/api/waiting", summary="What waits for the caller, in all their projects")
def list_waiting(cursor: Cursor = None, limit: Limit = 100) -> WaitingList:
    request = current()
    with request.reading() as tx:
        return waiting.listed(tx, request.user_id, Window(cursor, limit))


@router.put("/api/projects/<project_id>/seen", summary="Mark its changes as seen", status_code=204)
def mark_seen(project_id: UUID, body: Visit) -> Response[None]:
    request = current()
    with request.transaction() as tx:
        visits.note(tx, access_to(tx, request.user_id, project_id), body.until)
    return Response(204)


@router.get("/api/activity", summary="Whether anything has changed: cheap to poll")
def get_activity() -> Activity:
    request = current()
    with request.reading() as tx:
        return activity.of(tx, request.user_id)

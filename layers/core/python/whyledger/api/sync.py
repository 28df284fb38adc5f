"""How an artifact's page or issues stand on their site."""

from uuid import UUID

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.api_gateway import Router

from whyledger.actions import sync
from whyledger.answers import ticket_status
from whyledger.answers.artifact_views import Artifact
from whyledger.answers.ticket_status import TicketStatus
from whyledger.api.jobs import Waiting, awaited, now_or_later
from whyledger.api.request import current
from whyledger.artifacts import store

router = Router()


@router.post(
    "/api/artifacts/<artifact_id>/sync",
    summary="Check its page or issues now",
    responses=now_or_later(200, Artifact, "The artifact"),
)
def sync_artifact(artifact_id: UUID) -> Response[Artifact | Waiting]:
    request = current()
    with request.transaction() as tx:
        run = sync.queue(request.services, tx, store.get_for(tx, request.user_id, artifact_id))
    return awaited(run.job_id, 200)


@router.get(
    "/api/artifacts/<artifact_id>/tickets",
    summary="Each issue's status and each epic's progress, as of the latest sync",
)
def get_tickets(artifact_id: UUID) -> TicketStatus:
    request = current()
    with request.reading() as tx:
        return ticket_status.of(tx, store.access_to(tx, request.user_id, artifact_id), artifact_id)

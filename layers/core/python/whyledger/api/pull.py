"""Pulling the edits that were made in Confluence or Jira."""

from uuid import UUID

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.api_gateway import Router

from whyledger.actions import pull
from whyledger.actions.pull import Pull
from whyledger.answers.artifact_views import Artifact
from whyledger.api.jobs import Waiting, awaited, now_or_later
from whyledger.api.request import current
from whyledger.artifacts import store
from whyledger.db import jobs
from whyledger.db.database import Tx

router = Router()


@router.post(
    "/api/artifacts/<artifact_id>/pull",
    summary="Merge the site's edits into a new version",
    responses=now_or_later(200, Artifact, "The artifact"),
)
def pull_artifact(artifact_id: UUID, body: Pull) -> Response[Artifact | Waiting]:
    request = current()

    def queue(tx: Tx) -> jobs.Run:
        artifact = store.get_for(tx, request.user_id, artifact_id)
        return pull.queue(request.services, tx, artifact, body)

    return awaited(request.once(jobs.Run, queue).job_id, 200)

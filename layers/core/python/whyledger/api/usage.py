"""Tokens used."""

from uuid import UUID

from aws_lambda_powertools.event_handler.api_gateway import Router

from whyledger.api.request import current
from whyledger.ledger import sessions, usage
from whyledger.ledger.usage import Usage
from whyledger.projects.access import access_to

router = Router()


@router.get("/api/sessions/<session_id>/usage", summary="The tokens that a session has used")
def session_usage(session_id: UUID) -> Usage:
    request = current()
    with request.reading() as tx:
        return usage.of_session(tx, sessions.get(tx, request.user_id, session_id))


@router.get(
    "/api/projects/<project_id>/usage",
    summary="The tokens that a project's shared work and your own sessions in it have used",
)
def project_usage(project_id: UUID) -> Usage:
    request = current()
    with request.reading() as tx:
        return usage.of_project(tx, access_to(tx, request.user_id, project_id))

"""What the agent was given for a turn, and why."""

from uuid import UUID

from aws_lambda_powertools.event_handler.api_gateway import Router

from whyledger.api.request import current
from whyledger.artifacts import store
from whyledger.context import records
from whyledger.context.records import TurnRecord
from whyledger.ledger import sessions

router = Router()


@router.get(
    "/api/sessions/<session_id>/turns/<turn_id>/context",
    summary="What the agent was given for a turn, and why",
)
def turn_context(session_id: UUID, turn_id: UUID) -> TurnRecord:
    request = current()
    with request.reading() as tx:
        access = sessions.get(tx, request.user_id, session_id).access(tx)
        return records.get(tx, request.user_id, session_id, turn_id, store.refs(tx, access))

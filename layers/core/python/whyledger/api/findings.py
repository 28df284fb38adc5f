"""A session's research findings, and the PM's pick of those that last."""

from uuid import UUID

from aws_lambda_powertools.event_handler.api_gateway import Router
from pydantic import Field

from whyledger.actions import findings
from whyledger.api.request import ALL, Cursor, LimitOrAll, current
from whyledger.db.paging import Page, Window, page_of
from whyledger.deferred import DeferredModel
from whyledger.ledger import sessions
from whyledger.memory import promotion
from whyledger.memory.promotion import Finding

router = Router()


class Pick(DeferredModel):
    keep: list[UUID] = Field(max_length=1000, description="Findings kept earlier stay kept.")


@router.get("/api/sessions/<session_id>/findings", summary="A session's research findings")
def list_findings(
    session_id: UUID, cursor: Cursor = None, limit: LimitOrAll = ALL
) -> Page[Finding]:
    request = current()
    with request.reading() as tx:
        sessions.get(tx, request.user_id, session_id)
        return page_of(promotion.findings(tx, session_id), Window(cursor, limit))


@router.post("/api/sessions/<session_id>/findings", summary="Keep findings in long-term memory")
def keep_findings(session_id: UUID, body: Pick) -> Page[Finding]:
    request = current()
    with request.transaction() as tx:
        findings.keep(tx, request.user_id, session_id, set(body.keep))
        return Page(items=promotion.findings(tx, session_id))

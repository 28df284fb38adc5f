"""Decisions, constraints and open questions."""

from datetime import UTC, date, datetime, time
from typing import Annotated, Literal
from uuid import UUID

from aws_lambda_powertools.event_handler.api_gateway import Router
from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import BaseModel

from whyledger.actions import decisions as actions
from whyledger.actions.decisions import NewDecision
from whyledger.answers import artifact_views
from whyledger.answers.artifact_views import Impact
from whyledger.api.request import Cursor, Limit, ProjectName, current
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window
from whyledger.errors import Invalid
from whyledger.ledger import decisions, plans, sessions
from whyledger.ledger.decisions import Decision
from whyledger.ledger.questions import Question
from whyledger.limits import Summary, Text
from whyledger.memory.system import MemorySystem

router = Router()
AsOf = Annotated[str | None, Query(description="A time, or a date for the end of that day in UTC.")]


class Amendment(BaseModel):
    summary: Summary | None = None
    reasoning: Text | None = None


class Replacement(BaseModel):
    supersedes: UUID


class Resolution(BaseModel):
    answer: Text | None = None


@router.post("/api/sessions/<session_id>/decisions", summary="Record a decision", status_code=201)
def record_decision(session_id: UUID, body: NewDecision) -> Decision:
    request = current()

    def record(tx: Tx) -> Decision:
        sessions.get(tx, request.user_id, session_id).require_active()
        return actions.record(tx, request.user_id, session_id, body)

    return request.once(Decision, record)


@router.get("/api/decisions", summary="The decisions in force, oldest first")
def list_decisions(
    project: ProjectName = None,
    as_of: AsOf = None,
    include: Literal["superseded"] | None = None,
    cursor: Cursor = None,
    limit: Limit = 100,
) -> Page[Decision]:
    request = current()
    with request.reading() as tx:
        return decisions.list_for(
            tx,
            request.user_id,
            Window(cursor, limit),
            project=project,
            as_of=_moment(as_of) if as_of else None,
            with_past=include is not None,
        )


@router.get("/api/decisions/<decision_id>", summary="One decision")
def get_decision(decision_id: UUID) -> Decision:
    request = current()
    with request.reading() as tx:
        return decisions.get(tx, request.user_id, decision_id)


@router.get("/api/decisions/<decision_id>/history", summary="What came before and after it")
def decision_history(decision_id: UUID) -> Page[Decision]:
    request = current()
    with request.reading() as tx:
        return Page(items=decisions.history(tx, decisions.get(tx, request.user_id, decision_id)))


@router.get("/api/decisions/<decision_id>/impact", summary="What rests on a decision")
def decision_impact(decision_id: UUID) -> Page[Impact]:
    request = current()
    with request.reading() as tx:
        return Page(items=artifact_views.impact(tx, request.user_id, decision_id))


@router.get("/api/decisions/<decision_id>/resembling", summary="What it may be meant to replace")
def resembling_decisions(decision_id: UUID) -> Page[Decision]:
    request = current()
    with request.reading() as tx:
        decision = decisions.get(tx, request.user_id, decision_id)
    memory = MemorySystem(request.services.memory, request.user_id, decision.project_id)
    alike = memory.resembling(decision.summary, limit=4) if decision.status == "active" else []
    return Page(items=[each for each in alike if each.decision_id != decision_id])


@router.post("/api/decisions/<decision_id>/retract", summary="Retract a decision")
def retract_decision(decision_id: UUID) -> Decision:
    request = current()
    with request.transaction() as tx:
        return actions.retract(tx, request.user_id, decision_id)


@router.post("/api/decisions/<decision_id>/undo", summary="Undo a decision, or its retraction")
def undo_decision(decision_id: UUID) -> Decision:
    request = current()
    with request.transaction() as tx:
        return actions.undo(tx, request.user_id, decision_id)


@router.post("/api/decisions/<decision_id>/amend", summary="Reword a decision or its reason")
def amend_decision(decision_id: UUID, body: Amendment) -> Decision:
    request = current()
    with request.transaction() as tx:
        return actions.amend(
            tx, request.user_id, decision_id, summary=body.summary, reasoning=body.reasoning
        )


@router.post("/api/decisions/<decision_id>/replace", summary="Have it replace an earlier one")
def replace_decision(decision_id: UUID, body: Replacement) -> Decision:
    request = current()
    with request.transaction() as tx:
        return actions.replace(tx, request.user_id, decision_id, body.supersedes)


@router.post(
    "/api/sessions/<session_id>/questions/<question_id>/resolve", summary="Resolve a question"
)
def resolve_question(session_id: UUID, question_id: UUID, body: Resolution) -> Question:
    request = current()
    with request.transaction() as tx:
        return plans.resolve_question(tx, request.user_id, session_id, question_id, body.answer)


def _moment(text: str) -> datetime:
    try:
        if len(text) <= len("2026-01-31"):
            return datetime.combine(date.fromisoformat(text), time.max, UTC)
        # An unescaped + in a query string arrives as a space.
        moment = datetime.fromisoformat(text[:11].upper() + text[11:].upper().replace(" ", "+"))
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise Invalid("as_of: give a date such as 2026-01-31, or an RFC 3339 time.") from None

"""A session's intent, its plan and the project's open questions."""

from collections.abc import Sequence
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.errors import Conflict, NotFound
from whyledger.ledger import events, journal, questions, sessions
from whyledger.ledger.entries import (
    Changed,
    EntrySource,
    NewEntry,
    Planned,
    StepMoved,
    StepStatus,
)
from whyledger.ledger.events import PlanEvent, QuestionEvent
from whyledger.ledger.questions import Question


def set_plan(
    tx: Tx,
    user_id: str,
    session_id: UUID,
    intent: str | None,
    steps: Sequence[str],
    turn_id: UUID | None = None,
) -> None:
    """Replace the plan; with no steps, set only the intent."""
    sessions.lock(tx, user_id, session_id)
    entry = NewEntry(
        entry_type="plan_created" if steps else "plan_updated",
        source="orchestrator",
        summary=intent or "A new plan",
        payload=Planned(intent=intent, steps=list(steps)),
    )
    journal.append(tx, session_id, entry)
    detail = f"Planned {len(steps)} steps" if steps else "Noted what this session is for"
    events.emit(tx, session_id, PlanEvent(detail=detail), turn_id)


def move_step(
    tx: Tx,
    user_id: str,
    session_id: UUID,
    step_id: int,
    status: StepStatus,
    outcome: str | None = None,
    turn_id: UUID | None = None,
) -> None:
    plan = journal.replay(tx, sessions.lock(tx, user_id, session_id)).plan
    step = next((each for each in plan.steps if each.id == step_id), None) if plan else None
    if step is None:
        raise NotFound(f"The plan has no step {step_id}.")
    summary = f"{step.description}: {status.replace('_', ' ')}"
    entry = NewEntry(
        entry_type="plan_updated",
        source="orchestrator",
        summary=summary,
        payload=StepMoved(step_id=step_id, status=status, outcome_summary=outcome),
    )
    journal.append(tx, session_id, entry)
    events.emit(tx, session_id, PlanEvent(detail=summary), turn_id)


def open_question(
    tx: Tx,
    user_id: str,
    session_id: UUID,
    text: str,
    *,
    source: EntrySource = "user",
    turn_id: UUID | None = None,
) -> Question:
    session = sessions.begin_change(tx, user_id, session_id)
    entry = NewEntry(entry_type="user_clarification", source=source, summary=text)
    entry.payload = Changed(opened=[entry.entry_id])
    journal.append(tx, session_id, entry)
    question = questions.insert(tx, session, entry.entry_id, text)
    events.emit(tx, session_id, QuestionEvent(change="opened", ref=question.ref), turn_id)
    return question


def resolve_question(
    tx: Tx,
    user_id: str,
    session_id: UUID,
    question_id: UUID,
    answer: str | None = None,
    *,
    source: EntrySource = "user",
    turn_id: UUID | None = None,
) -> Question:
    session = sessions.begin_change(tx, user_id, session_id)
    question = questions.close(tx, session, question_id)
    if question is None:
        raise Conflict("That question is not open in this project.")
    entry = NewEntry(
        entry_type="user_clarification",
        source=source,
        summary=f"Resolved {question.ref}",
        reasoning=answer,
        related_entries=[question_id],
        payload=Changed(resolved=[question_id]),
    )
    journal.append(tx, session_id, entry)
    events.emit(tx, session_id, QuestionEvent(change="resolved", ref=question.ref), turn_id)
    return question

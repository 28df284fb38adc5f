"""A session's intent and its plan."""

from collections.abc import Sequence
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.errors import NotFound
from whyledger.ledger import events, journal, sessions
from whyledger.ledger.entries import (
    NewEntry,
    Planned,
    StepMoved,
    StepStatus,
)
from whyledger.ledger.events import PlanEvent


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

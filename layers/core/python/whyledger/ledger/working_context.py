"""A session's working context: its own plan, with the project's state as it is now."""

from typing import Any
from uuid import UUID

from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.ledger import decisions, journal, questions, sessions
from whyledger.ledger.decisions import Conclusion
from whyledger.ledger.entries import Checkpoint, NewEntry
from whyledger.ledger.fold import Plan, State, apply
from whyledger.ledger.questions import Question
from whyledger.ledger.sessions import Session
from whyledger.projects.access import Access

SNAPSHOT_EVERY_TURNS = 5


class ArtifactRef(DeferredModel):
    artifact_id: UUID
    type: str
    title: str
    version: int
    status: str
    publish_target: str
    target_config: dict[str, Any] | None
    external_url: str | None


class WorkingContext(DeferredModel):
    """Conclusions only; the reasons are fetched when they are asked for."""

    session_id: UUID
    user_id: str
    intent: str | None
    plan: Plan | None
    active_decisions: list[Conclusion]
    active_constraints: list[Conclusion]
    artifact_refs: list[ArtifactRef]
    open_questions: list[Question]
    turn_count: int
    last_checkpoint_seq: int


def assemble(
    tx: Tx, access: Access, session: Session, artifacts: list[ArtifactRef]
) -> WorkingContext:
    state, in_force = journal.replay(tx, session), decisions.conclusions(tx, access)
    return WorkingContext(
        session_id=session.session_id,
        user_id=session.user_id,
        intent=state.intent,
        plan=state.plan,
        active_decisions=in_force["decision"],
        active_constraints=in_force["constraint"],
        artifact_refs=artifacts,
        open_questions=questions.open_in(tx, access),
        turn_count=session.turn_count,
        last_checkpoint_seq=state.last_checkpoint_seq,
    )


def save_snapshot(tx: Tx, user_id: str, session_id: UUID, occasion: str) -> State:
    """Append a checkpoint and store the fold up to it, if anything has happened since the last."""
    session = sessions.lock(tx, user_id, session_id)
    state = journal.replay(tx, session)
    unchanged = (state.last_checkpoint_seq, state.turn_count)
    if state.sequence_num and unchanged == (state.sequence_num, session.turn_count):
        return state
    checkpoint = NewEntry(
        entry_type="checkpoint",
        source="orchestrator",
        summary=occasion,
        payload=Checkpoint(turn_count=session.turn_count),
    )
    state = apply(state, journal.append(tx, session_id, checkpoint))
    tx.run(
        "UPDATE sessions SET stm_snapshot = %s WHERE session_id = %s", (jsonb(state), session_id)
    )
    return state

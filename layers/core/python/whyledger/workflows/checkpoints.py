"""The snapshot and ledger-write functions, for checkpoints and entries that stand alone."""

from uuid import UUID, uuid5

from whyledger.artifacts import store
from whyledger.ledger import journal, runs, sessions, working_context
from whyledger.ledger.entries import Checkpoint, NewEntry
from whyledger.projects import projects
from whyledger.services import Services
from whyledger.workflows.steps import Call, function


@function
def snapshot(services: Services, call: Call) -> None:
    """Save the working context of the run's session, or of the one that started its artifact."""
    run = call.run
    with services.db.transaction() as tx:
        session_id: UUID | None = run.subject_id
        if run.machine != "promotion":
            projects.lock(tx, store.access_to(tx, run.user_id, run.subject_id).project_id)
            session_id = store.get_for(tx, run.user_id, run.subject_id).own_session_id
        if session_id:
            working_context.save_snapshot(tx, run.user_id, session_id, call.summary)
        runs.hold(tx, run)


@function
def ledger_write(services: Services, call: Call) -> None:
    """Record `summary` as a checkpoint of the run's session, once for each execution."""
    run = call.run
    entry_id = uuid5(run.subject_id, f"{run.epoch} {call.summary}")
    with services.db.transaction() as tx:
        session = sessions.lock(tx, run.user_id, run.subject_id)
        runs.hold(tx, run)
        if not journal.contains(tx, entry_id):
            entry = NewEntry(
                entry_id=entry_id,
                entry_type="checkpoint",
                source="orchestrator",
                summary=call.summary,
                payload=Checkpoint(turn_count=session.turn_count),
            )
            journal.append(tx, run.subject_id, entry)

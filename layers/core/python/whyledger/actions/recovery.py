"""The way out of every busy state after a crash."""

from uuid import UUID

from whyledger.db import outbox
from whyledger.db.database import Database
from whyledger.ledger import queue, runs
from whyledger.memory.engines import jobs

GRACE_SECONDS = 5
"""How long a turn's first delivery may take before the turn counts as stalled."""


def revive(
    db: Database, session_id: UUID | None = None, *, grace_seconds: float = GRACE_SECONDS
) -> None:
    """Get stalled turns and workflows going again: everyone's, or one session's."""
    outbox.deliver_due(db, session_id=session_id)
    with db.transaction() as tx:
        runs.restart_expired(tx, session_id)
    with db.autocommit() as tx:
        for work in queue.stalled(tx, session_id, grace_seconds=grace_seconds):
            outbox.enqueue(tx, work, session_id=work.session_id)


def revive_if_stalled(db: Database, session_id: UUID) -> None:
    """For polls, which are what notices a stall between two sweeps. Usually one cheap query."""
    with db.autocommit() as tx:
        stalled = tx.value(
            """SELECT EXISTS (SELECT FROM workflow_runs
                              WHERE session_id = %(session)s AND lease_until < now())
                   OR EXISTS (SELECT FROM outbox
                              WHERE session_id = %(session)s AND due_at <= now() AND attempts > 0)
                   OR EXISTS (SELECT FROM turns t JOIN sessions s USING (session_id)
                              WHERE session_id = %(session)s AND t.status IN ('queued', 'running')
                                AND t.created_at < now() - make_interval(secs => %(grace)s)
                                AND (s.lease_until IS NULL OR s.lease_until < now()))""",
            {"session": session_id, "grace": GRACE_SECONDS},
        )
    if stalled:
        revive(db, session_id)


def after_restart(db: Database) -> None:
    """For a start at which nothing can still be running, as on a laptop: all leases are over."""
    with db.transaction() as tx:
        queue.expire_all(tx)
        runs.expire_all(tx)
        jobs.release_all(tx)
        outbox.make_all_due(tx)
    revive(db, grace_seconds=0)

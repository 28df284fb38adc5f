"""The way out of every busy state after a crash."""

from uuid import UUID

from whyledger.db import jobs, outbox
from whyledger.db.database import Database
from whyledger.ledger import queue, runs
from whyledger.memory.engines import jobs as engine_jobs

GRACE_SECONDS = 5
"""How long a turn's first delivery may take before the turn counts as stalled."""


def revive(
    db: Database, project_id: UUID | None = None, *, grace_seconds: float = GRACE_SECONDS
) -> None:
    """Get stalled turns and workflows going again: everyone's, or one project's."""
    outbox.deliver_due(db, project_id=project_id)
    with db.transaction() as tx:
        runs.restart_expired(tx, project_id)
        if project_id is None:  # a job's own poll restarts it
            jobs.restart_expired(tx)
    with db.autocommit() as tx:
        for work in queue.stalled(tx, project_id, grace_seconds=grace_seconds):
            outbox.enqueue(tx, work, project_id=project_id)


def revive_if_stalled(db: Database, project_id: UUID) -> None:
    """For polls, which are what notices a stall between two sweeps."""
    with db.autocommit() as tx:
        stalled = (
            runs.any_expired(tx, project_id)
            or outbox.has_failed(tx, project_id)
            or queue.stalled(tx, project_id, grace_seconds=GRACE_SECONDS)
        )
    if stalled:
        revive(db, project_id)


def after_restart(db: Database) -> None:
    """For a start at which nothing can still be running, as on a laptop: all leases are over."""
    with db.transaction() as tx:
        queue.expire_all(tx)
        runs.expire_all(tx)
        engine_jobs.release_all(tx)
        jobs.expire_leases(tx)
        outbox.make_all_due(tx)
    revive(db, grace_seconds=0)

"""Keeping a session's research findings."""

from collections.abc import Collection
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.ledger import long_term, runs, sessions
from whyledger.memory import promotion
from whyledger.projects import projects


def keep(tx: Tx, user_id: str, session_id: UUID, ids: Collection[UUID]) -> None:
    """Promote these findings, and resume the promotion machine if it waits for the pick."""
    access = sessions.get(tx, user_id, session_id).access(tx)
    projects.lock(tx, access.project_id)
    session = sessions.lock(tx, user_id, session_id)
    awaited = promotion.awaits_pick(tx, session_id)
    promotion.keep_findings(tx, session, ids)
    if awaited:
        long_term.mark_findings_picked(tx, session_id)
        runs.wake(tx, "promotion", access, session_id)

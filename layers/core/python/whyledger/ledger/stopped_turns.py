"""Ending the turns of someone who is no longer a member."""

from whyledger.db.database import Tx, jsonb
from whyledger.ledger import events
from whyledger.ledger.parts import markdown
from whyledger.projects.access import Access

_WHY = "This turn was stopped, because you are no longer a member of the project."


def stop(tx: Tx, access: Access, user_id: str) -> None:
    """Call with the project locked. Raising the fence shuts a worker out in mid-turn."""
    session_ids = tx.values(
        """UPDATE sessions SET lease_fence = lease_fence + 1, lease_until = NULL
           WHERE project_id = %s AND user_id = %s RETURNING session_id""",
        (access.project_id, user_id),
    )
    for row in tx.rows(
        """UPDATE turns SET status = 'failed', reply = %s, finished_at = clock_timestamp()
           WHERE session_id = ANY(%s) AND status IN ('queued', 'running')
           RETURNING session_id, turn_id""",
        (jsonb(markdown(_WHY)), session_ids),
    ):
        events.turn_ended(tx, row["session_id"], row["turn_id"], "failed")

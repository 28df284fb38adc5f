"""Learned preferences, feedback and shared context expire, counted from their last use."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.memory.preferences.choices import RETENTION_DAYS
from whyledger.memory.preferences.owner import Owner

Table = Literal["preferences", "feedback", "shared_context"]
KEYS: dict[Table, str] = {
    "preferences": "preference_id",
    "feedback": "feedback_id",
    "shared_context": "note_id",
}
# Which rows expire, and whose they are. Preferences are learned from the conversation.
_EXPIRING = {
    "preferences": ("source = 'learned'", "'orchestrator'"),
    "feedback": ("true", "t.agent"),
    "shared_context": ("true", "t.agent"),
}


def marking(table: Table, ids: str) -> str:
    """SQL that notes a use of these rows. It writes at most hourly, and never waits for a lock."""
    key = KEYS[table]
    return f"""UPDATE {table} SET used_at = %(now)s WHERE {key} IN (
        SELECT {key} FROM {table}
        WHERE {key} = ANY({ids}) AND used_at < %(now)s - interval '1 hour'
        FOR NO KEY UPDATE SKIP LOCKED)"""


def mark_used(tx: Tx, owner: Owner, table: Table, ids: Collection[UUID]) -> None:
    tx.run(marking(table, "%(ids)s"), {"now": owner.now, "ids": list(ids)})


def expire(tx: Tx, now: datetime) -> int:
    """Delete what has gone unused for its agent's retention, or else its user's; count the rows."""
    return sum(
        tx.run(
            f"""DELETE FROM {table} t WHERE {which} AND used_at < %s - interval '24 hours'
                * coalesce((SELECT coalesce(choices -> 'agents' -> {agent} ->> 'retention_days',
                                            choices ->> 'retention_days')::int
                            FROM memory_settings s WHERE s.user_id = t.user_id), %s)""",
            (now, RETENTION_DAYS),
        )
        for table, (which, agent) in _EXPIRING.items()
    )

"""What the rest of the product tells the mirror. Each does nothing where there is no mirror.

None calls AgentCore. They leave outbox rows for the one function that may, and wake it.
"""

from typing import ClassVar
from uuid import UUID

from whyledger.db import outbox
from whyledger.db.database import Tx
from whyledger.memory.agentcore import store
from whyledger.memory.agentcore.client import LongTermRecord
from whyledger.memory.messages import mirrored
from whyledger.memory.preferences import settings


class Sync(outbox.Message):
    """The user's share of the mirror may differ from Postgres."""

    kind: ClassVar[str] = "agentcore_sync"
    user_id: str


class Review(outbox.Message):
    """The daily visit: apply the user's retention, then sync."""

    kind: ClassVar[str] = "agentcore_review"
    user_id: str


class Recall(outbox.Message):
    kind: ClassVar[str] = "agentcore_recall"
    user_id: str
    session_id: UUID


class Wake(outbox.Message):
    """The mirror has rows to deliver, and should not wait for its schedule."""

    kind: ClassVar[str] = "agentcore_wake"


def session_opened(tx: Tx, user_id: str, session_id: UUID) -> None:
    """At a session's start, and when it is resumed."""
    if mirrored(tx):
        _tell(tx, Recall(user_id=user_id, session_id=session_id))


def turn_finished(tx: Tx, user_id: str, turn_id: UUID) -> None:
    """Settled now, so that what was said while long-term memory was off is never sent later."""
    if mirrored(tx) and settings.get(tx, user_id).of("orchestrator").long_term:
        store.note_turn(tx, user_id, turn_id)
        changed(tx, user_id)


def changed(tx: Tx, user_id: str) -> None:
    """After anything that the mirror should follow soon, such as an erasure."""
    if mirrored(tx):
        _tell(tx, Sync(user_id=user_id))


def recalled(tx: Tx, user_id: str, session_id: UUID) -> list[LongTermRecord]:
    """What was found when the session opened. It is read from Postgres."""
    return store.recalled(tx, user_id, session_id) if mirrored(tx) else []


def _tell(tx: Tx, message: Sync | Recall) -> None:
    outbox.enqueue(tx, message, now=False)
    if Wake.kind in tx.db.handlers:
        outbox.enqueue(tx, Wake())

"""What memory tells the outbox. A process that has no handler for a message does not store it."""

from typing import ClassVar
from uuid import UUID

from whyledger.db import outbox
from whyledger.db.database import Tx
from whyledger.projects.access import members_of


class MemoryWork(outbox.Message):
    """The user has work waiting, where no timer would notice."""

    kind: ClassVar[str] = "memory_work"
    user_id: str


class MemoryChanged(outbox.Message):
    """Some of the user's decisions have entered or left long-term memory."""

    kind: ClassVar[str] = "memory_changed"
    user_id: str


def wake_worker(tx: Tx, user_id: str) -> None:
    if MemoryWork.kind in tx.db.handlers:
        outbox.enqueue(tx, MemoryWork(user_id=user_id))


def mirrored(tx: Tx) -> bool:
    return MemoryChanged.kind in tx.db.handlers


def tell_mirror(tx: Tx, project_id: UUID) -> None:
    """Left to the sweep, since this may run within a turn, which must not wait for the mirror."""
    if mirrored(tx):
        for user_id in members_of(tx, project_id):
            outbox.enqueue(tx, MemoryChanged(user_id=user_id), now=False)

"""Whose preferences these are, and where an operation on them is shown."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Self
from uuid import UUID

from pydantic import ValidationError

from whyledger.db.database import Model, Tx
from whyledger.errors import Invalid, Misconfigured, NotFound
from whyledger.ledger import events
from whyledger.ledger.events import MemoryEvent
from whyledger.ledger.long_term import SESSIONS

PROJECT = f"""coalesce(%(project)s::uuid,
    (SELECT project_id FROM {SESSIONS} s WHERE session_id = %(session)s))"""
"""The owner's project, from `Owner.params`."""


@dataclass(frozen=True)
class Owner:
    """Made by code for one operation, and never from what a model says."""

    user_id: str
    session_id: UUID | None = None
    turn_id: UUID | None = None
    agent: str = "agent"
    conversation: str = "default"
    """Who shares context, where there is no WhyLedger session."""
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    project_id: UUID | None = None
    """By default, the session's."""

    @classmethod
    def resolve(
        cls,
        tx: Tx,
        user_id: str | None = None,
        session_id: UUID | str | None = None,
        agent: str = "agent",
    ) -> Self:
        """For library use: the user, else the session id, else `WORKFLOW_ID`."""
        conversation = str(session_id or os.environ.get("WORKFLOW_ID", ""))
        if not (user_id or conversation):
            raise Misconfigured("Give a user_id or a session_id, or set WORKFLOW_ID.")
        sql = f"SELECT session_id, user_id FROM {SESSIONS} s WHERE session_id = %s"
        session = tx.row(sql, (_as_uuid(conversation),))
        if session and user_id and session["user_id"] != user_id:
            raise NotFound("There is no such session.")
        known = session["session_id"] if session else None
        return cls(user_id or conversation, known, None, agent, conversation or "default")

    @property
    def params(self) -> dict[str, Any]:
        return {
            "user": self.user_id,
            "session": self.session_id,
            "project": self.project_id,
            "turn": self.turn_id,
            "agent": self.agent,
            "conversation": str(self.session_id or self.conversation),
            "now": self.now,
        }

    def lock(self, tx: Tx) -> None:
        """One change at a time for a user. The session comes first, as it does in a turn."""
        sql = f"SELECT FROM {SESSIONS} s WHERE session_id = %s FOR NO KEY UPDATE"
        tx.run(sql, (self.session_id,))
        key = f"preferences {self.user_id}"
        tx.run("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", (key,))

    def announce(self, tx: Tx, operation: str, detail: str, ids: Iterable[UUID] = ()) -> None:
        """`detail` quotes nothing, so that deleting an item leaves none of it in the events."""
        if self.session_id:
            event = MemoryEvent(operation=operation, detail=detail, item_ids=[*map(str, ids)])
            events.emit(tx, self.session_id, event, self.turn_id)


def checked(model: type[Model], **fields: object) -> Model:
    """The fields as a model, or `Invalid` naming the first that is wrong."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise Invalid(f"{first['loc'][0]}: {first['msg'].removeprefix('Value error, ')}.") from None


def _as_uuid(text: str) -> UUID | None:
    try:
        return UUID(text)
    except ValueError:
        return None

"""A session's turns, as the PM sends and reads them."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel

from whyledger import limits
from whyledger.db.database import Tx
from whyledger.errors import Conflict, NotFound, TooMany
from whyledger.ledger.events import Option
from whyledger.ledger.sessions import Session


class Turn(BaseModel):
    turn_id: UUID
    turn_number: int
    text: str
    status: Literal["queued", "running", "done", "failed"]
    reply: str | None
    options: list[Option] = []
    error: str | None
    created_at: datetime


def enqueue(tx: Tx, session: Session, text: str, option_id: UUID | None = None) -> UUID:
    """Add a turn to the queue of a session that the caller has locked."""
    if waiting(tx, session.session_id) >= limits.QUEUED_TURNS:
        raise TooMany(
            f"This session already has {limits.QUEUED_TURNS} messages waiting; "
            "send this one when some have been answered."
        )
    turn_id: UUID = tx.value(
        """WITH counted AS (
               UPDATE sessions SET turn_count = turn_count + 1, updated_at = clock_timestamp()
               WHERE session_id = %s RETURNING session_id, turn_count)
           INSERT INTO turns (session_id, turn_number, text, option_id)
           SELECT session_id, turn_count, %s, %s FROM counted RETURNING turn_id""",
        (session.session_id, text, option_id),
    )
    return turn_id


def waiting(tx: Tx, session_id: UUID) -> int:
    sql = "SELECT count(*) FROM turns WHERE session_id = %s AND status IN ('queued', 'running')"
    return int(tx.value(sql, (session_id,)))


def get(tx: Tx, session: Session, turn_id: UUID) -> Turn:
    turn = tx.first(
        Turn,
        """SELECT t.*, (
                   SELECT coalesce(json_agg(
                       json_build_object('option_id', option_id, 'label', label, 'choice', choice)
                       ORDER BY position), '[]')
                   FROM (SELECT *, min(position) OVER (PARTITION BY choice_id) AS choice
                         FROM turn_options WHERE turn_id = t.turn_id) o) AS options
           FROM turns t WHERE turn_id = %s AND session_id = %s""",
        (turn_id, session.session_id),
    )
    if turn is None:
        raise NotFound("There is no such turn.")
    return turn


def choose(tx: Tx, session: Session, option_id: UUID) -> str:
    """Take an option of a locked session and return its label. A choice is answered once."""
    option = tx.row(
        """SELECT o.label, EXISTS (
                   SELECT FROM turn_options WHERE choice_id = o.choice_id AND chosen) AS answered
           FROM turn_options o JOIN turns USING (turn_id)
           WHERE o.option_id = %s AND session_id = %s""",
        (option_id, session.session_id),
    )
    if option is None:
        raise NotFound("This session offered no such option.")
    if option["answered"]:
        raise Conflict("That choice has been answered already.", code="already_answered")
    tx.run("UPDATE turn_options SET chosen = true WHERE option_id = %s", (option_id,))
    return str(option["label"])


def option_action(tx: Tx, option_id: UUID) -> Any:
    """What was stored to be done when this option is picked."""
    return tx.value("SELECT action FROM turn_options WHERE option_id = %s", (option_id,))

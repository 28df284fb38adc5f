"""A session's turns, as the PM sends and reads them."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from whyledger import limits
from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.errors import Conflict, NotFound, TooMany
from whyledger.ledger import renderer
from whyledger.ledger.events import OPTIONS_OF_TURN, Option
from whyledger.ledger.parts import FORGOTTEN, Part, Text, markdown
from whyledger.ledger.sessions import UNTITLED, Session


class Turn(DeferredModel):
    turn_id: UUID
    turn_number: int
    text: str
    status: Literal["queued", "running", "done", "failed"]
    reply: str | None
    options: list[Option] = []
    error: str | None
    created_at: datetime


class TurnWithParts(Turn):
    parts: list[Part]
    """Of its reply and its labels."""


class Picked(DeferredModel):
    action: Any
    """None if the option was withdrawn, because it retold something that has gone."""
    offered_at: datetime


# A pick reads as its option's label.
_SELECT = f"""
    SELECT turn_id, turn_number, status, created_at,
        coalesce((SELECT label FROM turn_options WHERE option_id = t.option_id), to_jsonb(text))
            AS text,
        CASE status WHEN 'done' THEN reply END AS reply,
        CASE status WHEN 'failed' THEN reply END AS error,
        CASE status WHEN 'done' THEN {OPTIONS_OF_TURN} ELSE '[]' END AS options
    FROM turns t"""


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
    sql = f"{_SELECT} WHERE turn_id = %s AND session_id = %s"
    for turn in _rendered(tx, sql, turn_id, session.session_id):
        return turn
    raise NotFound("There is no such turn.")


def finished(tx: Tx, session_id: UUID, numbers: Collection[int]) -> list[TurnWithParts]:
    """Each is one index lookup, so the cost is the same however long the session is."""
    sql = f"""SELECT found.* FROM unnest(%s::int[]) number, LATERAL (
                  {_SELECT} WHERE session_id = %s AND turn_number = number
                     AND finished_at IS NOT NULL LIMIT 1) found
              ORDER BY number"""
    rows = renderer.filled(tx, tx.rows(sql, (list(numbers), session_id)))
    return [TurnWithParts(**renderer.mapped(x, str), parts=renderer.parts_in(x)) for x in rows]


def all_in(tx: Tx, session_id: UUID) -> list[Turn]:
    return _rendered(tx, f"{_SELECT} WHERE session_id = %s ORDER BY turn_number", session_id)


def choose(tx: Tx, session: Session, option_id: UUID) -> Text:
    """Take an option of a locked session and return its label. A choice is answered once."""
    option = tx.row(
        """SELECT o.label, EXISTS (
                   SELECT FROM turn_options WHERE choice_id = o.choice_id AND chosen) AS answered
           FROM turn_options o JOIN turns USING (turn_id)
           WHERE o.option_id = %s AND session_id = %s AND NOT held""",
        (option_id, session.session_id),
    )
    if option is None:
        raise NotFound("This session offered no such option.")
    if option["answered"]:
        raise Conflict("That choice has been answered already.", code="already_answered")
    tx.run("UPDATE turn_options SET chosen = true WHERE option_id = %s", (option_id,))
    label: Text = renderer.filled(tx, option["label"])
    return label


def picked(tx: Tx, option_id: UUID) -> Picked:
    """What was stored to be done when this option is picked."""
    sql = """SELECT action, (SELECT min(finished_at) FROM turn_options JOIN turns USING (turn_id)
                             WHERE choice_id = o.choice_id) AS offered_at
             FROM turn_options o WHERE option_id = %s"""
    if found := tx.first(Picked, sql, (option_id,)):
        return found
    raise NotFound("That option has gone with the message that it answered.")


def blank(tx: Tx, session_id: UUID, turn_id: UUID, text: str) -> None:
    """The transcript keeps a forgotten turn's place, and loses its words and the answer to them."""
    names = {"turn": turn_id, "session": session_id, "mark": FORGOTTEN}
    tx.run(
        """UPDATE sessions SET title = %(untitled)s WHERE session_id = %(session)s
           AND strpos(%(text)s, rtrim(title, '…')) > 0""",
        {**names, "untitled": UNTITLED, "text": " ".join(text.split())},
    )
    tx.run(
        """UPDATE turns SET text = %(mark)s,
               reply = CASE WHEN reply IS NOT NULL THEN %(reply)s::jsonb END
           WHERE turn_id = %(turn)s""",
        {**names, "reply": jsonb(markdown(FORGOTTEN))},
    )
    tx.run("DELETE FROM turn_options WHERE turn_id = %(turn)s", names)
    tx.run(
        """UPDATE session_events SET body = (
               SELECT jsonb_object_agg(key, CASE WHEN key IN ('text', 'detail', 'question')
                   THEN to_jsonb(%(mark)s::text) ELSE value END)
               FROM jsonb_each(body))
           WHERE session_id = %(session)s AND turn_id = %(turn)s""",
        names,
    )


def _rendered(tx: Tx, sql: str, *params: object) -> list[Turn]:
    rows = renderer.filled(tx, tx.rows(sql, params))
    return [Turn(**row) for row in renderer.mapped(rows, str)]

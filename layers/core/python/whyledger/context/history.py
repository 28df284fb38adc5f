"""A session's finished turns, and how far they have been archived and summarised."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from whyledger.context.tuning import Tuning
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.ledger import turns
from whyledger.ledger.parts import Part
from whyledger.ledger.sessions import Session
from whyledger.projects import brief


class PastTurn(DeferredModel):
    """A message and its answer. Tool calls are not kept, so none is ever parted from its result."""

    turn_id: UUID
    turn_number: int
    text: str
    reply: str | None
    error: str | None
    created_at: datetime
    options: list[str] = []
    parts: list[Part] = []
    topics: list[str] | None = None
    new_topic: bool | None = None
    tone: str | None = None
    urgency: str | None = None

    @property
    def answer(self) -> str:
        buttons = f"\n(Buttons: {' | '.join(self.options)})" if self.options else ""
        return (self.reply or f"(This turn failed: {self.error})") + buttons

    @property
    def chars(self) -> int:
        return len(self.text) + len(self.answer)


class Progress(DeferredModel):
    archived_through: int = 0
    rotations: int = 0
    summary: str | None = None
    summarised_through: int = 0


def progress(tx: Tx, session_id: UUID) -> Progress:
    sql = "SELECT * FROM session_histories WHERE session_id = %s"
    return tx.first(Progress, sql, (session_id,)) or Progress()


def overview(tx: Tx, session: Session, most_pinned: int) -> tuple[Progress, str, list[int]]:
    """In one query: the progress, the project's brief, and the latest urgent turns' numbers."""
    (row,) = tx.rows(
        f"""SELECT {brief.LATEST} AS brief,
               (SELECT to_json(h) FROM session_histories h WHERE session_id = %(session)s) own,
               ARRAY(SELECT turn_number FROM turn_records
                     WHERE session_id = %(session)s AND urgency = 'high'
                     ORDER BY turn_number DESC LIMIT %(most)s) AS pinned""",
        {"project": session.project_id, "session": session.session_id, "most": most_pinned},
    )
    return Progress(**row["own"] or {}), row["brief"] or "", row["pinned"]


def numbered(tx: Tx, session_id: UUID, numbers: Collection[int]) -> list[PastTurn]:
    found = turns.finished(tx, session_id, numbers)
    sql = """SELECT turn_id, topics, new_topic, tone, urgency FROM turn_records
             WHERE turn_id = ANY(%s)"""
    records = {row["turn_id"]: row for row in tx.rows(sql, ([each.turn_id for each in found],))}
    return [
        PastTurn.model_validate(
            vars(turn)
            | records.get(turn.turn_id, {})
            | {"options": [each.label for each in turn.options]}
        )
        for turn in found
    ]


def archive(tx: Tx, session_id: UUID, through: int) -> None:
    tx.run(
        """INSERT INTO session_histories AS h (session_id, archived_through, rotations)
           VALUES (%s, %s, 1) ON CONFLICT (session_id)
           DO UPDATE SET archived_through = excluded.archived_through, rotations = h.rotations + 1
           WHERE h.archived_through < excluded.archived_through""",
        (session_id, through),
    )


def archive_ended(tx: Tx, session_id: UUID, turn_count: int) -> None:
    """At a session's end, all but its last turns."""
    if (through := turn_count - Tuning.load().kept_turns) > 0:
        archive(tx, session_id, through)

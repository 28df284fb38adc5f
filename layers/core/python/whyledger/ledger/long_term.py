"""What memory and the prompt read of the ledger, and the marks that memory leaves on it."""

from collections.abc import Mapping
from datetime import datetime
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel

# Sub-selects for other packages' queries to join.
SESSIONS = "(SELECT session_id, user_id, project_id FROM sessions)"
MESSAGES = "(SELECT turn_id, session_id, turn_number, text, created_at FROM turns)"
QUESTIONS = """(SELECT question_id, project_id, 'Q-' || number AS ref, text, answer, decision_id,
    change_num FROM questions)"""
DECISIONS = """(SELECT decision_id, project_id, number, 'D-' || number AS ref, kind, summary,
    reasoning, rejected_options, ended_reason, status, superseded_by, in_force, decided_at,
    change_num, quote FROM decisions LEFT JOIN (
        SELECT decision_id, quote FROM decision_origins) origin USING (decision_id))"""
FINDINGS = """(SELECT entry_id, s.session_id, sequence_num, timestamp, payload,
        coalesce(x.text, summary) AS summary
    FROM session_ledger s
        LEFT JOIN excerpts x ON excerpt_id = entry_id AND x.session_id = s.session_id
    WHERE entry_type = 'research_finding' AND x.mark IS NULL)"""
RECORDINGS = """(SELECT turn_id, (body ->> 'decision_id')::uuid AS decision_id FROM session_events
    WHERE body ->> 'change' = 'recorded')"""


class FinishedTurn(DeferredModel):
    user_id: str
    session_id: UUID
    turn_id: UUID
    turn_number: int
    text: str
    option_id: UUID | None
    created_at: datetime


def take_finished_turns(tx: Tx, project_id: UUID) -> list[FinishedTurn]:
    """Each turn of the project's sessions is given once."""
    taken = tx.all(
        FinishedTurn,
        """UPDATE turns t SET remembered = true FROM sessions s
           WHERE s.project_id = %s AND t.session_id = s.session_id
             AND finished_at IS NOT NULL AND NOT remembered
           RETURNING user_id, t.session_id, turn_id, turn_number, text, option_id, t.created_at""",
        (project_id,),
    )
    return sorted(taken, key=lambda turn: turn.turn_number)


def unpromoted_decisions(tx: Tx, session_id: UUID) -> list[UUID]:
    return tx.values(
        """SELECT entry_id FROM decisions d JOIN session_ledger ON entry_id = decision_id
           WHERE d.session_id = %s AND status = 'active' AND NOT promoted_to_ltm ORDER BY number""",
        (session_id,),
    )


def mark_promoted(tx: Tx, user_id: str, record_ids: Mapping[UUID, str | None]) -> None:
    """Give entries of this person's sessions their long-term records. None takes one away."""
    tx.run(
        """UPDATE session_ledger e
           SET promoted_to_ltm = record_id IS NOT NULL, ltm_record_id = record_id
           FROM unnest(%s::uuid[], %s::text[]) AS marked (entry_id, record_id), sessions s
           WHERE e.entry_id = marked.entry_id AND s.session_id = e.session_id AND user_id = %s""",
        (list(record_ids), list(record_ids.values()), user_id),
    )


def may_pick_findings(tx: Tx, session_id: UUID) -> bool:
    sql = "SELECT ended_at IS NOT NULL AND NOT findings_picked FROM sessions WHERE session_id = %s"
    return bool(tx.value(sql, (session_id,)))


def mark_findings_picked(tx: Tx, session_id: UUID) -> None:
    tx.run("UPDATE sessions SET findings_picked = true WHERE session_id = %s", (session_id,))

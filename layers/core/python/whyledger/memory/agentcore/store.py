"""What Postgres knows of the mirror, and how that differs from what the mirror should hold."""

from collections.abc import Collection, Mapping
from uuid import UUID, uuid4

from whyledger.db.database import Tx
from whyledger.db.outbox import QUEUED
from whyledger.ledger.long_term import DECISIONS, FINDINGS, MESSAGES, SESSIONS, mark_promoted
from whyledger.memory.agentcore.client import BATCH, LongTermRecord, Said
from whyledger.projects.access import MEMBERS

LAG_SECONDS = 300
"""Records take up to a minute to show, and one that is learned from an event takes longer."""

_LONG_TERM = f"""long_term AS (
    SELECT decision_id AS entry_id, project_id, decided_at AS at, ref,
           concat_ws(E'\\nReason: ', summary, reasoning) AS text
    FROM {DECISIONS} d JOIN {MEMBERS} members USING (project_id)
    WHERE user_id = %(user)s AND status = 'active'
    UNION ALL SELECT entry_id, s.project_id, timestamp, NULL, summary
    FROM {SESSIONS} s JOIN {MEMBERS} members USING (project_id, user_id)
        JOIN {FINDINGS} f USING (session_id) JOIN memory_items ON item_id = entry_id
    WHERE user_id = %(user)s)"""


def drop_outdated(tx: Tx, user_id: str) -> None:
    """Disown the records whose entries have changed or gone, and have their namespaces purged.

    An unanswered batch can only be repeated whole, and only while its token is remembered, so it
    is disowned whole.
    """
    rows = tx.rows(
        f"""WITH {_LONG_TERM}, outdated AS (
                SELECT r.* FROM agentcore_records r LEFT JOIN long_term USING (entry_id)
                WHERE user_id = %(user)s AND (digest IS DISTINCT FROM md5(text)
                    OR record_id IS NULL AND batched_at < now() - interval '1 hour'))
            DELETE FROM agentcore_records
            WHERE user_id = %(user)s AND (entry_id IN (SELECT entry_id FROM outdated)
                OR client_token IN (SELECT client_token FROM outdated WHERE record_id IS NULL))
            RETURNING entry_id, project_id""",
        {"user": user_id},
    )
    mark_promoted(tx, user_id, dict.fromkeys(row["entry_id"] for row in rows))
    for project_id in {row["project_id"] for row in rows}:
        request_purge(tx, user_id, project_id)


def next_batch(
    tx: Tx, user_id: str, but: Collection[UUID]
) -> tuple[UUID, list[LongTermRecord]] | None:
    """The batch that was never answered, or else a new one, stored with its token."""
    names = {"user": user_id, "token": uuid4(), "but": list(but)}
    tx.run(
        f"""WITH {_LONG_TERM}
            INSERT INTO agentcore_records (entry_id, user_id, project_id, digest, client_token)
            SELECT entry_id, %(user)s, project_id, md5(text), %(token)s FROM long_term l
            WHERE entry_id <> ALL(%(but)s::uuid[])
              AND NOT EXISTS (SELECT FROM agentcore_records
                              WHERE user_id = %(user)s AND entry_id = l.entry_id)
              AND NOT EXISTS (SELECT FROM agentcore_records
                              WHERE user_id = %(user)s AND record_id IS NULL)
            ORDER BY at LIMIT {BATCH}""",
        names,
    )
    rows = tx.rows(
        f"""WITH {_LONG_TERM}
            SELECT long_term.*, client_token FROM agentcore_records JOIN long_term USING (entry_id)
            WHERE user_id = %(user)s AND record_id IS NULL ORDER BY entry_id""",
        names,
    )
    return (
        (rows[0]["client_token"], list(map(LongTermRecord.model_validate, rows))) if rows else None
    )


def settle_batch(tx: Tx, user_id: str, created: Mapping[UUID, str]) -> None:
    """Mark the entries whose own record succeeded. The others go into a later batch."""
    tx.run(
        """UPDATE agentcore_records r SET record_id = created.record_id
           FROM unnest(%s::uuid[], %s::text[]) AS created (entry_id, record_id)
           WHERE r.entry_id = created.entry_id AND user_id = %s""",
        (list(created), list(created.values()), user_id),
    )
    mark_promoted(tx, user_id, created)
    tx.run("DELETE FROM agentcore_records WHERE user_id = %s AND record_id IS NULL", (user_id,))


def drop_unanswered(tx: Tx, user_id: str) -> None:
    """Give up a batch that may not be repeated; whatever it created is purged."""
    sql = """DELETE FROM agentcore_records WHERE user_id = %s AND record_id IS NULL
             RETURNING project_id"""
    for project_id in set(tx.values(sql, (user_id,))):
        request_purge(tx, user_id, project_id)


def vouched_for(tx: Tx, user_id: str, project_id: UUID | None) -> dict[str | None, UUID]:
    """Entry ids by record id. The key None means that a batch is unanswered."""
    sql = "SELECT record_id, entry_id FROM agentcore_records WHERE user_id = %s AND project_id = %s"
    return {row["record_id"]: row["entry_id"] for row in tx.rows(sql, (user_id, project_id))}


def request_purge(tx: Tx, user_id: str, project_id: UUID | None) -> None:
    tx.run(
        """INSERT INTO agentcore_purges VALUES (%s, %s, now() + make_interval(secs => %s))
           ON CONFLICT (user_id, project_id) DO UPDATE SET until = excluded.until""",
        (user_id, project_id, LAG_SECONDS),
    )


def purges(tx: Tx, user_id: str) -> dict[UUID | None, bool]:
    """For each namespace to purge, whether its lag is over."""
    sql = "SELECT project_id, until < now() AS over FROM agentcore_purges WHERE user_id = %s"
    return {row["project_id"]: row["over"] for row in tx.rows(sql, (user_id,))}


def end_purge(tx: Tx, user_id: str, project_id: UUID | None) -> None:
    tx.run(
        """DELETE FROM agentcore_purges
           WHERE user_id = %s AND project_id IS NOT DISTINCT FROM %s AND until < now()""",
        (user_id, project_id),
    )


def note_turn(tx: Tx, user_id: str, turn_id: UUID) -> None:
    tx.run(
        f"""INSERT INTO agentcore_events (turn_id, user_id, session_id, digest)
           SELECT turn_id, %s, session_id, md5(text) FROM {MESSAGES} t WHERE turn_id = %s
           ON CONFLICT DO NOTHING""",
        (user_id, turn_id),
    )


def unsent_turns(tx: Tx, user_id: str) -> list[Said]:
    return tx.all(
        Said,
        f"""SELECT turn_id, t.session_id, text, created_at AS at
           FROM agentcore_events JOIN {MESSAGES} t USING (turn_id)
           WHERE user_id = %s AND NOT settled AND digest = md5(text) ORDER BY created_at""",
        (user_id,),
    )


def settle_turn(tx: Tx, turn_id: UUID) -> None:
    tx.run("UPDATE agentcore_events SET settled = true WHERE turn_id = %s", (turn_id,))


def erased_turns(tx: Tx, user_id: str) -> dict[UUID, list[UUID]]:
    """By session, the mirrored turns that have since been erased or forgotten."""
    rows = tx.rows(
        f"""SELECT e.session_id, array_agg(turn_id) AS turn_ids
           FROM agentcore_events e LEFT JOIN {MESSAGES} t USING (turn_id)
           WHERE user_id = %s AND digest IS DISTINCT FROM md5(text) GROUP BY e.session_id""",
        (user_id,),
    )
    return {row["session_id"]: row["turn_ids"] for row in rows}


def drop_turns(tx: Tx, turn_ids: Collection[UUID]) -> None:
    tx.run("DELETE FROM agentcore_events WHERE turn_id = ANY(%s)", (list(turn_ids),))


def save_recalled(tx: Tx, session_id: UUID, entry_ids: list[UUID]) -> None:
    tx.run(
        f"""INSERT INTO agentcore_recalled
           SELECT session_id, %s FROM {SESSIONS} s WHERE session_id = %s
           ON CONFLICT (session_id) DO UPDATE SET entry_ids = excluded.entry_ids""",
        (entry_ids, session_id),
    )


def recalled(tx: Tx, user_id: str, session_id: UUID) -> list[LongTermRecord]:
    """What AgentCore found for the session and still holds, best first, in Postgres's words."""
    return tx.all(
        LongTermRecord,
        f"""WITH {_LONG_TERM} SELECT long_term.*
            FROM agentcore_recalled, unnest(entry_ids) WITH ORDINALITY AS found (entry_id, rank)
                JOIN long_term USING (entry_id)
            WHERE session_id = %(session)s ORDER BY rank""",
        {"user": user_id, "session": session_id},
    )


def users(tx: Tx) -> list[str]:
    return tx.values(
        f"SELECT user_id FROM {MEMBERS} members UNION SELECT user_id FROM agentcore_records"
    )


def users_to_purge(tx: Tx, unless_queued: str) -> list[str]:
    return tx.values(
        f"""SELECT user_id FROM agentcore_purges WHERE until < now()
           EXCEPT SELECT payload ->> 'user_id' FROM {QUEUED} queued WHERE kind = %s""",
        (unless_queued,),
    )

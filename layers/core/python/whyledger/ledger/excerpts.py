"""The words of a chat that came from elsewhere, each with the ids of what it came from."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from whyledger.db.database import Tx, jsonb
from whyledger.ledger.parts import Excerpt
from whyledger.ledger.renderer import parts_in

# A source may have gone since the turn read it, while a model was writing.
_SAVE = """
    INSERT INTO excerpts (excerpt_id, session_id, turn_id, source_ids, text, mark)
    SELECT id, session_id, %(turn)s, array_remove(sources || %(turn)s::uuid, NULL),
           CASE WHEN mark IS NULL THEN text END, mark
    FROM sessions s, jsonb_to_recordset(%(excerpts)s) new (id uuid, text text, sources uuid[])
    LEFT JOIN LATERAL (
        SELECT mark FROM erasures e JOIN turns t ON e.at > t.created_at
        WHERE e.project_id = s.project_id AND turn_id = %(turn)s AND subject_ids && sources
        LIMIT 1) gone ON true
    WHERE session_id = %(session)s
    ON CONFLICT (excerpt_id, session_id) DO UPDATE
    SET source_ids = excluded.source_ids, text = excluded.text, mark = excluded.mark"""


def save(tx: Tx, session_id: UUID, turn_id: UUID | None, texts: Any) -> None:
    """Store the new excerpts of any JSON that holds texts. Their turn is a source too."""
    if new := _new_in(texts):
        tx.run(_SAVE, {"session": session_id, "turn": turn_id, "excerpts": jsonb(new)})


def save_with(tx: Tx, texts: Any, sql: str, names: dict[str, Any]) -> int:
    """`save`, in one round trip with a statement that names the `session` and the `turn`."""
    if not (new := _new_in(texts)):
        return tx.run(sql, names)
    rest = f",{sql.removeprefix('WITH')}" if sql.startswith("WITH") else sql
    return tx.run(f"WITH saved AS ({_SAVE}) {rest}", names | {"excerpts": jsonb(new)})


def expire_erasures(tx: Tx) -> None:
    """An erasure is noted only for the turns that were under way at the time."""
    tx.run(
        """DELETE FROM erasures WHERE at < (
               SELECT least(min(created_at), now() - interval '1 hour') FROM turns
               WHERE status IN ('queued', 'running'))"""
    )


def sources_in(tx: Tx, session_id: UUID) -> list[UUID]:
    """The ids of all that a session's replies have taken words from."""
    sql = "SELECT DISTINCT unnest(source_ids) FROM excerpts WHERE session_id = %s"
    return tx.values(sql, (session_id,))


def withhold(tx: Tx, project_id: UUID, ids: Collection[UUID], mark: str) -> dict[UUID, UUID | None]:
    """Take what came from these out of a locked project's chats. Returns each excerpt's turn.

    An excerpt whose sources are not known yet names the project, so any erasure there removes it.
    """
    rows = tx.rows("SELECT * FROM withhold_excerpts(%s, %s)", ([*ids, project_id], mark))
    withheld = {row["excerpt_id"]: row["turn_id"] for row in rows}
    gone = [*ids, *withheld]
    names = {"project": project_id, "gone": gone, "texts": list(map(str, gone)), "mark": mark}
    sessions = "session_id IN (SELECT session_id FROM sessions WHERE project_id = %(project)s)"
    tx.run(
        """INSERT INTO erasures (project_id, subject_ids, mark)
           VALUES (%(project)s, %(gone)s::uuid[] || %(project)s, %(mark)s)""",
        names,
    )
    tx.run(
        f"""UPDATE turn_options SET action = NULL WHERE source_ids && %(gone)s::uuid[]
            AND turn_id IN (SELECT turn_id FROM turns WHERE {sessions})""",
        names,
    )
    tx.run(
        f"DELETE FROM session_events WHERE {sessions} AND body ->> 'artifact_id' = ANY(%(texts)s)",
        names,
    )
    # These replies now read differently, and a trigger drops what a model wrote about them.
    names["quoting"] = list(withheld.values())  # in any project
    tx.run("UPDATE turns SET reply = reply WHERE turn_id = ANY(%(quoting)s)", names)
    tx.run(
        f"""UPDATE turns t SET reply = reply WHERE {sessions} AND (
                jsonb_path_query_array(reply, '$.parts[*].id') ?| %(texts)s::text[] OR EXISTS (
                    SELECT FROM turn_options WHERE turn_id = t.turn_id
                       AND jsonb_path_query_array(label, '$.parts[*].id') ?| %(texts)s::text[]))""",
        names,
    )
    return withheld


def _new_in(texts: Any) -> list[dict[str, Any]]:
    new = {x.id: x for x in parts_in(texts) if isinstance(x, Excerpt) and x.sources is not None}
    return [{"id": x.id, "text": x.text, "sources": x.sources} for x in new.values()]

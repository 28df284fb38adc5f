"""Every row that is one user's, found from the schema so that no new table can be missed."""

from collections.abc import Iterator
from typing import Any

from psycopg import sql

from whyledger.db.database import Tx

_THEIRS = "user_id = ANY(%(users)s)"
_PROJECTS = f"SELECT project_id FROM project_members WHERE {_THEIRS}"
# How a table's rows belong to a user, by the first of these columns that it has.
OWNERS = {
    "user_id": "SELECT unnest(%(users)s::text[])",
    "project_id": _PROJECTS,
    "session_id": f"SELECT session_id FROM sessions WHERE {_THEIRS}",
    "artifact_id": f"SELECT artifact_id FROM artifacts WHERE project_id IN ({_PROJECTS})",
    "turn_id": f"SELECT turn_id FROM turns JOIN sessions USING (session_id) WHERE {_THEIRS}",
    "item_id": f"SELECT item_id FROM search_items WHERE {_THEIRS}",
    "fact_id": f"SELECT item_id FROM search_items WHERE {_THEIRS}",
}
# Work in flight, task tokens and index bookkeeping: not the user's data.
PLUMBING = {"schema_migrations", "outbox", "workflow_runs", "idempotency_keys", "search_removals"}
_ROWS = sql.SQL("SELECT to_json(r) FROM (SELECT {} FROM {} WHERE {} IN ({})) r ORDER BY r")
# Embeddings and transaction ids, which mean nothing outside this database.
DERIVED_TYPES = ["halfvec", "xid8"]


def run_turn_owner(user_id: str) -> str:
    """Who owns a user's `/run_turn` conversations. No real user's name has a space."""
    return f"{user_id} run_turn"


def tables_of(tx: Tx, user_id: str) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Each table's name with the user's rows in it, as JSON values."""
    users = [user_id, run_turn_owner(user_id)]
    for table in tx.rows(
        """SELECT table_name AS name,
                  array_agg(column_name::text ORDER BY ordinal_position) AS columns
           FROM information_schema.columns
           WHERE table_schema = current_schema() AND udt_name <> ALL(%s)
           GROUP BY table_name ORDER BY table_name""",
        (DERIVED_TYPES,),
    ):
        owner = next((column for column in OWNERS if column in table["columns"]), None)
        if owner and table["name"] not in PLUMBING:
            query = _ROWS.format(
                sql.SQL(", ").join(map(sql.Identifier, table["columns"])),
                sql.Identifier(table["name"]),
                sql.Identifier(owner),
                sql.SQL(OWNERS[owner]),
            )
            yield table["name"], tx.values(query.as_string(), {"users": users})

"""Every row that one person may take away, found from the schema so that no table is missed."""

from collections.abc import Iterator, Mapping
from typing import Any

from psycopg import sql
from pydantic import BaseModel

from whyledger.db.database import Tx
from whyledger.projects.access import MEMBERS

# Work in flight, task tokens, caches and index bookkeeping: not the user's data.
PLUMBING = {
    *("schema_migrations", "outbox", "workflow_runs", "idempotency_keys", "jobs", "upload_parts"),
    *("search_removals", "memory_breakers", "memory_syntheses", "access_tokens", "invitations"),
}
# Columns of shared rows that hold words of one person's chat, and when that is the reader.
_PERSONAL = {("artifacts", "instructions"): "requested_by = ANY(%(users)s) AND NOT redraft"}
_IN_PROJECTS = f"project_id IN (SELECT project_id FROM {MEMBERS} m WHERE user_id = ANY(%(users)s))"
# Embeddings, transaction ids and encrypted secrets are left out: they mean nothing elsewhere.
_TABLES = """
    SELECT relname AS name, array_agg(attname::text ORDER BY attnum) AS columns,
        bool_or(attname = 'project_id' AND attnotnull) AS in_project,
        (SELECT coalesce(json_agg(json_build_object(
             'column', child.attname, 'table', confrelid::regclass, 'key', parent.attname)), '[]')
         FROM pg_constraint
             JOIN pg_attribute child ON (child.attrelid, child.attnum) = (conrelid, conkey[1])
             JOIN pg_attribute parent ON (parent.attrelid, parent.attnum) = (confrelid, confkey[1])
         WHERE conrelid = c.oid AND contype = 'f' AND child.attnotnull) AS parents
    FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
    WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND attnum > 0
      AND NOT attisdropped AND atttypid::regtype::text NOT IN ('halfvec', 'xid8')
      AND (relname, attname) <> ('connections', 'secrets')
    GROUP BY c.oid, relname ORDER BY relname"""


class _Parent(BaseModel):
    """A foreign key that is never null."""

    column: str
    table: str
    key: str


class _Table(BaseModel):
    name: str
    columns: list[str]
    in_project: bool
    parents: list[_Parent]


def run_turn_owner(user_id: str) -> str:
    """Who owns a user's `/run_turn` conversations. No real user's name has a space."""
    return f"{user_id} run_turn"


def tables_of(tx: Tx, user_id: str) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Each table's name with the person's rows and their projects' shared ones, as JSON values."""
    users = [user_id, run_turn_owner(user_id)]
    tables = {table.name: table for table in tx.all(_Table, _TABLES)}
    for name, table in tables.items():
        if name not in PLUMBING:
            query = sql.SQL("SELECT to_json(r) FROM ({}) r ORDER BY r").format(
                _select(tables, name, table.columns)
            )
            yield name, tx.values(query.as_string(), {"users": users})


def _select(tables: Mapping[str, _Table], name: str, columns: list[str]) -> sql.Composable:
    return sql.SQL("SELECT {} FROM {} WHERE {}").format(
        sql.SQL(", ").join(_column(name, each) for each in columns),
        sql.Identifier(name),
        _theirs(tables, tables[name]),
    )


def _column(table: str, name: str) -> sql.Composable:
    if is_theirs := _PERSONAL.get((table, name)):
        return sql.SQL("CASE WHEN {0} THEN {1} END AS {1}").format(
            sql.SQL(is_theirs), sql.Identifier(name)
        )
    return sql.Identifier(name)


def _theirs(tables: Mapping[str, _Table], table: _Table) -> sql.Composable:
    """A row that names no person is theirs if all that it belongs to is."""
    if "private_to" in table.columns:
        return sql.SQL(f"private_to = ANY(%(users)s) OR private_to IS NULL AND {_IN_PROJECTS}")
    if "user_id" in table.columns:
        return sql.SQL("user_id = ANY(%(users)s)")
    conditions: list[sql.Composable] = [sql.SQL(_IN_PROJECTS)] if table.in_project else []
    conditions += [
        sql.SQL("{} IN ({})").format(
            sql.Identifier(parent.column), _select(tables, parent.table, [parent.key])
        )
        for parent in table.parents
    ]
    return sql.SQL(" AND ").join(conditions)

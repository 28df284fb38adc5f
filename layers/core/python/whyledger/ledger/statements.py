"""What each of a project's decisions says: a light form, for comparing thousands at once."""

from dataclasses import dataclass
from datetime import datetime
from threading import Lock
from typing import Literal
from uuid import UUID

from cachetools import LRUCache, cached

from whyledger import references
from whyledger.db.database import WITHOUT_FLUSH, Tx
from whyledger.ledger import scopes
from whyledger.projects.access import Access

UNCOMPARED = """(SELECT decision_id, project_id, number, summary, summary_version FROM decisions
    WHERE status = 'active' AND compared_version <> summary_version)"""
"""Those whose summary has yet to be compared by meaning, for other packages' queries to join."""


_PART = 64


@dataclass(frozen=True, eq=False)
class Statement:
    """One object serves until its part changes, so caches can know it by its identity."""

    decision_id: UUID
    number: int
    status: str
    summary: str
    summary_version: int
    changed_in: int
    scope: str
    tags: list[str]
    rejected_options: list[str]
    kind: Literal["decision", "constraint"] = "decision"

    @property
    def ref(self) -> str:
        return references.ref("D", self.number)

    @property
    def statement(self) -> str:
        return scopes.label(self.scope) + self.summary


@dataclass(frozen=True)
class Background:
    decision_id: UUID
    reasoning: str | None
    decided_at: datetime
    ended_at: datetime | None


def in_project(tx: Tx, access: Access) -> list[Statement]:
    """In order. They are cached in parts, and only a part that has changed is read again.

    Any write moves a row and names its transaction, so a part's stamp also tells a change that is
    later rolled back from the next one. The project's counter would not.
    """
    parts = tx.rows(
        f"""SELECT number / {_PART} AS part,
                sum(hashtidextended(ctid, xmin::text::bigint)) AS stamp
            FROM decisions WHERE project_id = %s GROUP BY 1 ORDER BY 1""",
        (access.project_id,),
    )
    return [each for x in parts for each in _part(tx, access.project_id, x["part"], x["stamp"])]


@cached(LRUCache(400), key=lambda _, *key: key, lock=Lock())
def _part(tx: Tx, project_id: UUID, part: int, _stamp: object) -> list[Statement]:
    rows = tx.rows(
        """SELECT decision_id, number, status, summary, summary_version, changed_in, scope, tags,
               rejected_options, kind
           FROM decisions WHERE project_id = %s AND number BETWEEN %s AND %s ORDER BY number""",
        (project_id, part * _PART, (part + 1) * _PART - 1),
    )
    return [Statement(**row) for row in rows]


def without_reason(tx: Tx, access: Access) -> set[UUID]:
    sql = """SELECT decision_id FROM decisions
             WHERE project_id = %s AND status = 'active' AND coalesce(reasoning, '') = '' """
    return set(tx.values(sql, (access.project_id,)))


def backgrounds(tx: Tx, access: Access) -> dict[UUID, Background]:
    rows = tx.rows(
        """SELECT decision_id, reasoning, decided_at,
               CASE WHEN isempty(in_force) THEN decided_at ELSE upper(in_force) END AS ended_at
           FROM decisions WHERE project_id = %s""",
        (access.project_id,),
    )
    return {row["decision_id"]: Background(**row) for row in rows}


def mark_compared(tx: Tx, decision_id: UUID, summary_version: int) -> None:
    tx.run(
        f"""UPDATE decisions SET compared_version = %s WHERE decision_id = %s
            RETURNING {WITHOUT_FLUSH}""",
        (summary_version, decision_id),
    )

"""What each of a project's decisions says: a light form, for comparing thousands at once."""

from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from whyledger.db.database import WITHOUT_FLUSH, Tx
from whyledger.projects.access import Access

UNCOMPARED = """(SELECT decision_id, project_id, number, summary, summary_version FROM decisions
    WHERE status = 'active' AND compared_version <> summary_version)"""
"""Those whose summary has yet to be compared by meaning, for other packages' queries to join."""


@dataclass(frozen=True)
class Statement:
    decision_id: UUID
    number: int
    status: str
    summary: str
    summary_version: int
    changed_in: int
    scope: str
    tags: list[str] = field(hash=False)
    rejected_options: list[str] = field(hash=False)


@dataclass(frozen=True)
class Background:
    decision_id: UUID
    reasoning: str | None
    decided_at: datetime
    ended_at: datetime | None


def in_project(tx: Tx, access: Access) -> list[Statement]:
    rows = tx.rows(
        """SELECT decision_id, number, status, summary, summary_version, changed_in, scope, tags,
               rejected_options
           FROM decisions WHERE project_id = %s ORDER BY number""",
        (access.project_id,),
    )
    return [Statement(**row) for row in rows]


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

"""Documents and stories, by their titles."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.projects.access import Access


@dataclass(frozen=True)
class Titled:
    project_id: UUID
    artifact_id: UUID
    version: int
    item_id: str | None
    """None for the whole document."""
    title: str


IN_PROJECTS = "(SELECT artifact_id, project_id, version FROM artifacts)"
"""For other packages' queries to join."""


def find(tx: Tx, accesses: Sequence[Access], titles: Sequence[str]) -> list[Titled]:
    """Those with one of these titles in any letter case, the latest changed first."""
    rows = tx.rows(
        """SELECT project_id, artifact_id, version, named.* FROM artifacts a, LATERAL (
               SELECT NULL AS item_id, a.title
               UNION ALL SELECT item.* FROM artifact_versions v,
                   jsonb_to_recordset(outline -> 'items') AS item (item_id text, title text)
               WHERE artifact_type = 'user_stories'
                 AND (v.artifact_id, v.version) = (a.artifact_id, a.version)) named
           WHERE project_id = ANY(%s) AND version > 0 AND status <> 'rejected'
             AND rtrim(lower(named.title), '.?!') IN (SELECT lower(unnest(%s::text[])))
           ORDER BY updated_at DESC""",
        ([each.project_id for each in accesses], list(titles)),
    )
    return [Titled(**row) for row in rows]

"""Published pages and issues, by their ids."""

from collections.abc import Sequence

from whyledger.artifacts.store import ArtifactRow
from whyledger.artifacts.titles import IN_PROJECTS, Titled
from whyledger.db.database import Tx
from whyledger.projects.access import Access
from whyledger.publishing.publications import Row

_NAMED = "(external_id = ANY(%(ids)s) OR first_key = ANY(%(ids)s))"


def by_external_ids(tx: Tx, accesses: Sequence[Access], ids: Sequence[str]) -> list[Titled]:
    """Each with the version that the site has.

    A followed-up issue keeps its story's id, and a moved one is also found by its first key.
    """
    rows = tx.rows(
        f"""SELECT project_id, artifact_id, coalesce(live_version, version) AS version, title,
                CASE WHEN item_id <> kind THEN split_part(item_id, '~', 1) END AS item_id
            FROM publications JOIN {IN_PROJECTS} a USING (artifact_id)
            WHERE project_id = ANY(%(projects)s) AND {_NAMED}
            ORDER BY current DESC, array_position(%(ids)s, external_id)""",
        {"projects": [each.project_id for each in accesses], "ids": list(ids)},
    )
    return [Titled(**row) for row in rows]


def row_of(tx: Tx, artifact: ArtifactRow, external_id: str) -> Row:
    """The row for which `by_external_ids` found this artifact."""
    sql = f"""SELECT * FROM publications WHERE artifact_id = %(artifact)s AND {_NAMED}
              ORDER BY current DESC, array_position(%(ids)s, external_id) LIMIT 1"""
    return tx.one(Row, sql, {"artifact": artifact.artifact_id, "ids": [external_id]})

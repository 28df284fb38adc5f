"""Whether the sources or the proposals of some projects have changed."""

from collections.abc import Sequence

from whyledger.db.database import Tx
from whyledger.projects.access import Access
from whyledger.search.store import OPEN_TO_USER


def of(tx: Tx, user_id: str, within: Sequence[Access]) -> str:
    """They have no counter. Each write gives a row a new `xmin`, the id of its transaction."""
    sql = f"""SELECT count(*) || ' ' || coalesce(sum(hashtext(written::text)), 0) FROM (
                  SELECT xmin FROM sources WHERE project_id = ANY(%(projects)s)
                  UNION ALL SELECT xmin FROM proposals
                  WHERE project_id = ANY(%(projects)s) AND {OPEN_TO_USER}) rows (written)"""
    projects = [each.project_id for each in within]
    return str(tx.value(sql, {"projects": projects, "user": user_id}))

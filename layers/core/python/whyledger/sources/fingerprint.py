"""Whether the sources or the proposals of some projects have changed."""

from collections.abc import Sequence

from whyledger.db.database import Tx
from whyledger.db.stamps import stamp
from whyledger.projects.access import Access
from whyledger.search.store import OPEN_TO_USER


def of(tx: Tx, user_id: str, within: Sequence[Access]) -> str:
    sql = f"""SELECT sum(stamp) FROM (
                  SELECT {stamp("sources", "source_id")} FROM sources
                  WHERE project_id = ANY(%(projects)s)
                  UNION ALL SELECT {stamp("proposals", "proposal_id")} FROM proposals
                  WHERE project_id = ANY(%(projects)s) AND {OPEN_TO_USER}) rows (stamp)"""
    projects = [each.project_id for each in within]
    return str(tx.value(sql, {"projects": projects, "user": user_id}))

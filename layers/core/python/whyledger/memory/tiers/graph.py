"""The entity graph of L3. Each edge comes from one fact, and holds for as long as that does."""

from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.projects.access import Access
from whyledger.search import wording
from whyledger.search.store import ITEMS, OPEN_TO_USER

MOST_EDGES = 100


class Edge(DeferredModel):
    subject: str
    predicate: str
    object: str
    fact_id: UUID


def add(tx: Tx, project_id: UUID, edges: Iterable[Edge]) -> None:
    for edge in edges:
        keys = [_key(project_id, name) for name in (edge.subject, edge.object)]
        tx.run(
            "INSERT INTO memory_relations VALUES (%s, %s, %s, %s, %s, %s) ON CONFLICT DO NOTHING",
            (edge.fact_id, edge.subject, edge.predicate, edge.object, *keys),
        )


def around(
    tx: Tx, access: Access, entity: str, depth: int, as_of: datetime | None = None
) -> list[Edge]:
    """The edges within `depth` steps of an entity, nearest first."""
    seen: set[UUID] = set()
    frontier = {_key(access.project_id, entity)}
    edges: list[Edge] = []
    for _ in range(depth):
        rows = tx.rows(
            f"""SELECT r.* FROM memory_relations r JOIN {ITEMS} s ON s.item_id = r.fact_id
               WHERE (subject_key = ANY(%(near)s) OR object_key = ANY(%(near)s))
                 AND subject_key <> ALL(%(seen)s) AND object_key <> ALL(%(seen)s)
                 AND s.project_id = %(project)s AND {OPEN_TO_USER}
                 AND coalesce(s.valid @> %(as_of)s::timestamptz, upper_inf(s.valid))
               ORDER BY s.at DESC, predicate, object LIMIT %(room)s""",
            {
                "near": list(frontier),
                "seen": list(seen),
                "project": access.project_id,
                "user": access.user_id,
                "as_of": as_of,
                "room": MOST_EDGES - len(edges),
            },
        )
        edges += map(Edge.model_validate, rows)
        seen |= frontier
        frontier = {row[end] for row in rows for end in ("subject_key", "object_key")} - seen
    return edges


def _key(project_id: UUID, name: str) -> UUID:
    return wording.fingerprint(project_id, name.replace("_", " "))

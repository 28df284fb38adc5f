"""Compare each new summary with its project's others by meaning, once it has been embedded."""

from contextlib import suppress
from uuid import UUID

from whyledger.errors import Unavailable
from whyledger.ledger import links, statements
from whyledger.memory import catch_up
from whyledger.memory.backend import Backend
from whyledger.projects import projects
from whyledger.projects.access import MEMBERS, Access
from whyledger.search import neighbours

NEAR = 0.65
"""The cosine from which two summaries are alike."""
CROWD = 8
"""A summary that is like more than so many others follows a pattern, and replaces none."""
_LEAST = 0.5
_AT_ONCE = 64

_WAITING = f"""{statements.UNCOMPARED} d JOIN {neighbours.EMBEDDED_SUMMARIES} v
        ON conversation = decision_id::text AND text = summary
    WHERE (%(user)s::text IS NULL
        OR project_id IN (SELECT project_id FROM {MEMBERS} m WHERE user_id = %(user)s))"""


def pending(backend: Backend, user_id: str | None) -> int:
    if not backend.index.has_embedder:
        return 0
    with backend.db.autocommit() as tx:
        return int(tx.value(f"SELECT count(*) FROM {_WAITING}", {"user": user_id}))


def run(backend: Backend, user_id: str | None, decision_id: UUID | None = None) -> int:
    """Compare one batch and return its size. Of two, the one embedded later finds the other."""
    if not backend.index.has_embedder:
        return 0
    with backend.db.autocommit() as tx:
        waiting = tx.rows(
            f"""SELECT d.* FROM {_WAITING} AND (%(id)s::uuid IS NULL OR decision_id = %(id)s)
                ORDER BY number LIMIT {_AT_ONCE}""",
            {"user": user_id, "id": decision_id},
        )
        for row in waiting:
            near = neighbours.of(tx, row["decision_id"], _LEAST, CROWD + 1)
            is_crowd = len(near) > CROWD and near[-1][2] >= NEAR
            with tx.connection.transaction():
                projects.lock(tx, row["project_id"])
                links.note_alike(tx, row["decision_id"], row["summary"], [] if is_crowd else near)
                statements.mark_compared(tx, row["decision_id"], row["summary_version"])
    return len(waiting)


def now(backend: Backend, access: Access, decision_id: UUID) -> None:
    """For a PM who waits. If the embedder is away, the background work does it later."""
    if not backend.index.has_embedder:
        return
    catch_up.ledger_only(backend.db, backend.tuning, access.project_id)
    with suppress(Unavailable):
        backend.index.embed_pending(access.user_id, wait=False, conversation=str(decision_id))
    run(backend, access.user_id, decision_id)

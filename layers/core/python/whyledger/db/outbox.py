"""Work that must follow a commit. A row is delivered at least once, so handlers are idempotent."""

import logging
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar
from uuid import UUID

from whyledger.db.database import WITHOUT_FLUSH, Database, Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.errors import Unavailable

log = logging.getLogger(__name__)

CLAIM_SECONDS = 20
LONGEST_BACKOFF_SECONDS = 900
QUEUED = "(SELECT kind, payload FROM outbox)"
"""For other packages' queries to join."""


class Message(DeferredModel):
    """Subclasses name a `kind`, which is stored, and carry ids rather than users' text."""

    kind: ClassVar[str]


M = TypeVar("M", bound=Message)


def register(db: Database, message: type[M], handler: Callable[[M], object]) -> None:
    def deliver(payload: Any) -> None:
        handler(message.model_validate(payload))

    db.handlers[message.kind] = deliver


def enqueue(tx: Tx, message: Message, *, project_id: UUID | None = None, now: bool = True) -> None:
    """Store `message` with the transaction; a poll of its project retries it if it fails.

    The committer delivers it before returning, since a Lambda freezes after its reply. With
    `now=False`, or in a process that has no handler for it, it is left to the sweep.
    """
    now = now and message.kind in tx.db.handlers
    row = tx.rows(
        """INSERT INTO outbox (kind, payload, project_id, due_at)
           VALUES (%s, %s, %s, now() + make_interval(secs => %s)) RETURNING *""",
        (message.kind, jsonb(message), project_id, CLAIM_SECONDS if now else 0),
    )[0]
    if now:
        tx.after_commit(lambda: _deliver(tx.db, row))


def deliver_due(db: Database, *, project_id: UUID | None = None, limit: int = 1000) -> int:
    """Deliver leftovers, oldest first, and return how many got through."""
    delivered = 0
    for _ in range(limit):
        with db.autocommit() as tx:
            row = tx.row(
                """UPDATE outbox SET due_at = now() + make_interval(secs => %(claim)s)
                   WHERE outbox_id = (
                       SELECT outbox_id FROM outbox
                       WHERE due_at <= now() AND kind = ANY(%(kinds)s)
                         AND (%(project)s::uuid IS NULL OR project_id = %(project)s)
                       ORDER BY outbox_id LIMIT 1 FOR UPDATE SKIP LOCKED)
                   RETURNING *""",
                {"claim": CLAIM_SECONDS, "kinds": list(db.handlers), "project": project_id},
            )
        if row is None:
            break
        delivered += _deliver(db, row)
    return delivered


def has_failed(tx: Tx, project_id: UUID) -> bool:
    """Whether a delivery for this project has failed and is due again."""
    sql = "SELECT true FROM outbox WHERE project_id = %s AND due_at <= now() AND attempts > 0"
    return bool(tx.value(sql, (project_id,)))


def make_all_due(tx: Tx) -> None:
    tx.run("UPDATE outbox SET due_at = now()")


def oldest_age_seconds(tx: Tx) -> float:
    return float(tx.value("SELECT extract(epoch FROM now() - min(created_at)) FROM outbox") or 0)


def _deliver(db: Database, row: dict[str, Any]) -> bool:
    """Never raises: the caller's own work is committed, and the sweep has the row."""
    try:
        db.handlers[row["kind"]](row["payload"])
    except Exception as error:
        log.warning("Delivering %s failed (%s); it stays queued", row["kind"], type(error).__name__)
        backoff = min(2 ** min(row["attempts"], 16), LONGEST_BACKOFF_SECONDS)
        _settle(
            db,
            """UPDATE outbox SET attempts = attempts + 1, last_error = %s,
                      due_at = now() + make_interval(secs => %s) WHERE outbox_id = %s""",
            (type(error).__name__, backoff, row["outbox_id"]),
        )
        return False
    # Losing this delete in a crash only repeats a delivery.
    sql = f"DELETE FROM outbox WHERE outbox_id = %s RETURNING {WITHOUT_FLUSH}"
    _settle(db, sql, (row["outbox_id"],))
    return True


def _settle(db: Database, sql: str, params: tuple[object, ...]) -> None:
    try:
        with db.autocommit() as tx:
            tx.run(sql, params)
    except Unavailable:
        log.warning("The database went away during a delivery; the sweep will repeat it")

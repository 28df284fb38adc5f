"""The sweep: deliver what was left over, restart work whose lease ran out, queue syncs."""

from whyledger.actions import recovery, sync
from whyledger.db import idempotency, jobs, outbox, uploads
from whyledger.ledger import excerpts
from whyledger.search.store import expire_removals
from whyledger.services import Services


def sweep(services: Services) -> float:
    """Returns the age in seconds of the oldest outbox row that is still undelivered."""
    recovery.revive(services.db)
    with services.db.transaction() as tx:
        sync.queue_due(tx)
    with services.db.autocommit() as tx:
        idempotency.expire(tx)
        jobs.expire(tx)
        uploads.expire(tx)
        excerpts.expire_erasures(tx)
        expire_removals(tx)
        return outbox.oldest_age_seconds(tx)

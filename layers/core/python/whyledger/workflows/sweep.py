"""The sweep: deliver what was left over, and restart work whose lease has run out."""

from whyledger.actions import recovery
from whyledger.db import idempotency, jobs, outbox, uploads
from whyledger.ledger import excerpts
from whyledger.services import Services


def sweep(services: Services) -> float:
    """Returns the age in seconds of the oldest outbox row that is still undelivered."""
    recovery.revive(services.db)
    with services.db.autocommit() as tx:
        idempotency.expire(tx)
        jobs.expire(tx)
        uploads.expire(tx)
        excerpts.expire_erasures(tx)
        return outbox.oldest_age_seconds(tx)

"""A circuit breaker on the model for each person and project, so one input stops nobody else."""

from whyledger.db.database import Tx
from whyledger.memory.items import Place
from whyledger.memory.tuning import Tuning


def is_open(tx: Tx, place: Place) -> bool:
    sql = "SELECT open_until > clock_timestamp() FROM memory_breakers WHERE owner = %s"
    return bool(tx.value(sql, (_owner(place),)))


def record_failure(tx: Tx, tuning: Tuning, place: Place) -> None:
    """Once open it lets one call through after each rest, until one of them succeeds."""
    failures = tx.value(
        """INSERT INTO memory_breakers AS b VALUES (%s, 1)
           ON CONFLICT (owner) DO UPDATE SET failures = b.failures + 1 RETURNING failures""",
        (_owner(place),),
    )
    if failures >= tuning.breaker_failures:
        tx.run(
            """UPDATE memory_breakers
               SET open_until = clock_timestamp() + make_interval(secs => %s) WHERE owner = %s""",
            (tuning.breaker_seconds, _owner(place)),
        )


def reset(tx: Tx, place: Place | None = None) -> None:
    sql = "DELETE FROM memory_breakers WHERE owner = coalesce(%s, owner)"
    tx.run(sql, (place and _owner(place),))


def _owner(place: Place) -> str:
    return place.private_to or str(place.project_id)

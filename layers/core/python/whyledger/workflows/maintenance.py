"""Memory's work off the turn's path, as the timer, the schedules and `maintain` call for it."""

import time
from datetime import UTC, datetime

from whyledger.memory.backend import Backend
from whyledger.memory.engines import breaker, jobs, schedule, synthesis, worker
from whyledger.memory.preferences import retention
from whyledger.projects.connections import model_holders

_POLL_SECONDS = 0.2


def work(backend: Backend, user_id: str | None = None, *, seconds: float = 240) -> bool:
    """Do a user's or everyone's due work. False if time ran out and it should be called again."""
    return worker.work(backend, user_id, seconds=seconds)


def hourly(backend: Backend, now: datetime | None = None, *, at_once: bool = False) -> None:
    """Queue consolidation where there are new facts. `work` then does it."""
    worker.catch_up_all(backend)
    with backend.db.autocommit() as tx:
        schedule.request_consolidation(tx, backend, now or datetime.now(UTC), at_once=at_once)
        synthesis.drop_expired(tx)


def daily(backend: Backend, now: datetime | None = None, *, at_once: bool = False) -> None:
    """Apply retention, and queue distillation where there are new episodes, for `work` to do."""
    with backend.db.autocommit() as tx:
        retention.expire(tx, now or datetime.now(UTC))
        schedule.request_distillation(tx, backend, now or datetime.now(UTC), at_once=at_once)


def everything(backend: Backend) -> worker.Status:
    """Run every engine now, in the order of the tiers, failed jobs included; say what is left."""
    worker.catch_up_all(backend)
    with backend.db.autocommit() as tx:
        breaker.reset(tx)
        jobs.hurry(tx, failed_too=True)
    _finish(backend)
    for queue in (hourly, daily):
        queue(backend, at_once=True)
        _finish(backend)
    return worker.status(backend, None)


def _finish(backend: Backend) -> None:
    """Also waits for the jobs that a running server has taken."""
    while True:
        worker.work(backend)
        with backend.db.autocommit() as tx:
            if not jobs.outstanding(tx, model_holders(tx, backend.settings)):
                return
        time.sleep(_POLL_SECONDS)

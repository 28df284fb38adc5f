"""Doing memory's due work: catching up, embedding, comparing, and running the engines' jobs."""

import logging
import math
import time
from collections.abc import Callable
from uuid import UUID

import psycopg
from pydantic import Field

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Overtaken, Unavailable, WhyLedgerError
from whyledger.memory import catch_up, comparison
from whyledger.memory.backend import Backend
from whyledger.memory.engines import (
    breaker,
    consolidation,
    distillation,
    extraction,
    jobs,
    proposal_search,
)
from whyledger.memory.engines.jobs import Engine, Job
from whyledger.memory.items import Place
from whyledger.projects.access import granted
from whyledger.projects.connections import model_holders

log = logging.getLogger(__name__)

_RUN: dict[Engine, Callable[[Backend, Job], None]] = {
    "extract": extraction.run,
    "propose": proposal_search.run,
    "consolidate": consolidation.run,
    "distil": distillation.run,
}
_EMBED_AT_ONCE = 64
# A model's run lasts at most three of its timeouts, and the lease must outlast it.
_LEASE_TIMEOUTS = 4


class Status(DeferredModel):
    pending: int = Field(description="Items to index and jobs that are due. It reaches 0 unaided.")
    failed: int = Field(description="Jobs whose last try failed. They are tried again.")


def status(backend: Backend, user_id: str | None) -> Status:
    # Asked in the order in which work moves on, so none slips by between two of the questions.
    with backend.db.autocommit() as tx:
        behind = len(catch_up.behind(tx, user_id))
        waiting, failed = jobs.count(tx, model_holders(tx, backend.settings), user_id)
    waiting += backend.index.pending(user_id) + comparison.pending(backend, user_id)
    return Status(pending=behind + waiting, failed=failed)


def work(
    backend: Backend,
    user_id: str | None = None,
    project_id: UUID | None = None,
    *,
    seconds: float = math.inf,
) -> bool:
    """Do what is due, starting nothing new after `seconds`. True if none is left."""
    deadline = time.monotonic() + seconds
    while True:
        catch_up_all(backend, user_id, project_id)
        indexed = _embed(backend, user_id) or comparison.run(backend, user_id)
        if not (indexed or _run_one(backend, user_id, project_id)):
            return True
        if time.monotonic() >= deadline:
            return False


def catch_up_all(
    backend: Backend, user_id: str | None = None, project_id: UUID | None = None
) -> None:
    """A project that cannot be caught up stays pending, and holds up no other."""
    with backend.db.autocommit() as tx:
        behind = catch_up.behind(tx, user_id, project_id)
    for project in behind:
        try:
            with backend.db.transaction() as tx:
                catch_up.of_project(tx, backend.tuning, project)
        except psycopg.Error as error:
            log.warning("Project %s could not be caught up (%s)", project, type(error).__name__)


def try_again_for(tx: Tx, user_id: str) -> None:
    """What failed with this person's last model need not wait now that they have another."""
    for access in granted(tx, user_id):
        jobs.hurry(tx, Place(access.project_id, user_id), failed_too=True)
        for private_to in (None, user_id):
            breaker.reset(tx, Place(access.project_id, private_to))


def _embed(backend: Backend, user_id: str | None) -> int:
    try:
        return backend.index.embed_pending(user_id, limit=_EMBED_AT_ONCE)
    except Unavailable as error:
        if error.code != "embedder_unavailable":
            raise
        return 0  # the embedder has logged why, and the items stay pending


def _run_one(backend: Backend, user_id: str | None, project_id: UUID | None) -> bool:
    lease = backend.settings.model_timeout_seconds * _LEASE_TIMEOUTS + 30
    with backend.db.autocommit() as tx:
        job = jobs.claim(tx, model_holders(tx, backend.settings), user_id, project_id, lease)
    if job is None:
        return False
    try:
        _RUN[job.engine](backend.acting_for(job.model_of), job)
    except Overtaken:
        with backend.db.autocommit() as tx:
            jobs.release(tx, job)
    except Exception as error:  # whatever went wrong, the job stays and other users' work goes on
        code = error.code if isinstance(error, WhyLedgerError) else type(error).__name__
        log.warning("A job of the %s engine failed (%s); it will be retried", job.engine, code)
        with backend.db.autocommit() as tx:
            jobs.fail(tx, job, code)
    return True

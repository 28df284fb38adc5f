"""The worker: runs one job to its end, on a laptop's thread or in a Lambda."""

import logging
import traceback
from collections.abc import Callable
from uuid import UUID

from whyledger.actions import adoption, connections, imports, pull, sync
from whyledger.atlassian.skills import SiteError
from whyledger.db import jobs
from whyledger.errors import Conflict, Invalid, Overtaken, Unavailable, WhyLedgerError
from whyledger.services import Services

log = logging.getLogger(__name__)

WORK: dict[str, Callable[[Services, jobs.Claim], None]] = {
    sync.JOB: sync.run,
    pull.JOB: pull.run,
    adoption.ARTIFACT_JOB: adoption.run_artifact,
    adoption.SOURCE_JOB: adoption.run_source,
    imports.JOB: lambda services, job: imports.run(services.db, services.memory.tuning, job),
    connections.JOB: connections.run_test,
}


def run(services: Services, job_id: UUID) -> None:
    db = services.db
    with db.autocommit() as tx:
        job = jobs.claim(tx, job_id)
    if job is None:
        return
    try:
        if job.attempt > jobs.ATTEMPTS:
            raise Invalid(
                f"This was cut off {jobs.ATTEMPTS} times, so it may need too much time or memory. "
                "Nothing was stored; try it in smaller pieces.",
                code="job_cut_off",
            )
        WORK[job.kind](services, job)
    except Overtaken:
        return
    except Unavailable:
        with db.autocommit() as tx:
            jobs.release(tx, job)
    except SiteError as error:
        kind = Conflict if error.failure.outcome == "refused" else Unavailable
        with db.autocommit() as tx:
            jobs.fail(tx, job, kind(error.detail, code=error.code))
    except Exception as error:
        with db.autocommit() as tx:
            jobs.fail(tx, job, error if isinstance(error, WhyLedgerError) else _unexpected(error))


def _unexpected(error: Exception) -> WhyLedgerError:
    # The frames without the message, which may quote a user's text.
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("A job failed with %s\n%s", type(error).__name__, frames)
    return WhyLedgerError("WhyLedger failed here; its log says where.", code="internal")

"""Background work that a person may wait for. A job's work commits together with its result."""

from typing import Any, ClassVar, Literal
from uuid import UUID

from pydantic import BaseModel

from whyledger import errors
from whyledger.db import idempotency, outbox
from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.errors import NotFound, Overtaken, TooMany, WhyLedgerError

Status = Literal["queued", "running", "done", "failed"]

RUN_SECONDS = 300
"""The longest that a worker may take. Its lease is a little longer."""
ATTEMPTS = 3
UNFINISHED_JOBS = 50

_UNFINISHED = "status IN ('queued', 'running')"
_LEASE = f"clock_timestamp() + interval '{RUN_SECONDS + 30} seconds'"
_OWN = "job_id = %(id)s AND attempt = %(attempt)s AND status = 'running'"


class Run(outbox.Message):
    kind: ClassVar[str] = "run_job"
    job_id: UUID


class Failure(DeferredModel):
    """An error, kept so that whoever asks later is told the same."""

    type: str
    code: str
    detail: str
    extras: dict[str, Any]

    @classmethod
    def of(cls, error: WhyLedgerError) -> "Failure":
        known = next(kind for kind in type(error).__mro__ if kind.__module__ == errors.__name__)
        return cls(type=known.__name__, code=error.code, detail=error.detail, extras=error.extras)

    def error(self) -> WhyLedgerError:
        kind: type[WhyLedgerError] = getattr(errors, self.type)
        return kind(self.detail, code=self.code, **self.extras)


class Job(DeferredModel):
    job_id: UUID
    kind: str
    status: Status
    progress: float
    result: dict[str, Any] | None
    """Ids and counts, never a user's text."""
    error: Failure | None

    @property
    def finished(self) -> bool:
        return self.status in ("done", "failed")


class Claim(DeferredModel):
    """A worker's right to a job. Its writes count only while no later attempt has begun."""

    job_id: UUID
    user_id: str
    project_id: UUID | None
    kind: str
    attempt: int
    request: dict[str, Any]
    input: bytes | None

    @property
    def params(self) -> dict[str, Any]:
        return {"id": self.job_id, "attempt": self.attempt}


def add(
    tx: Tx,
    user_id: str,
    project_id: UUID | None,
    kind: str,
    request: BaseModel,
    input: bytes | None = None,
) -> Run:
    sql = f"SELECT count(*) FROM jobs WHERE user_id = %s AND {_UNFINISHED}"
    if tx.value(sql, (user_id,)) >= UNFINISHED_JOBS:
        raise TooMany(f"{UNFINISHED_JOBS} of your jobs are waiting; try again when some are done.")
    run = tx.one(
        Run,
        f"""INSERT INTO jobs (user_id, project_id, kind, request, input, lease_until)
            VALUES (%s, %s, %s, %s, %b, {_LEASE}) RETURNING job_id""",
        (user_id, project_id, kind, jsonb(request), input),
    )
    outbox.enqueue(tx, run)
    return run


def erase_with(tx: Tx, job_id: UUID, artifact_id: UUID) -> None:
    """For a job whose error may quote that artifact."""
    tx.run("UPDATE jobs SET artifact_id = %s WHERE job_id = %s", (artifact_id, job_id))


def get(tx: Tx, user_id: str, job_id: UUID) -> Job:
    sql = f"SELECT {', '.join(Job.model_fields)} FROM jobs WHERE job_id = %s AND user_id = %s"
    if job := tx.first(Job, sql, (job_id, user_id)):
        return job
    raise NotFound("There is no such job.")


def kind_of(tx: Tx, job_id: UUID) -> str | None:
    kind: str | None = tx.value("SELECT kind FROM jobs WHERE job_id = %s", (job_id,))
    return kind


def claim(tx: Tx, job_id: UUID) -> Claim | None:
    """None if it is done, or another worker has it."""
    return tx.first(
        Claim,
        f"""UPDATE jobs SET status = 'running', attempt = attempt + 1, lease_until = {_LEASE}
            WHERE job_id = %s AND status = 'queued' RETURNING {", ".join(Claim.model_fields)}""",
        (job_id,),
    )


def report(tx: Tx, job: Claim, progress: float) -> None:
    tx.run(f"UPDATE jobs SET progress = %(share)s WHERE {_OWN}", job.params | {"share": progress})


def finish(tx: Tx, job: Claim, result: BaseModel, project_id: UUID | None = None) -> None:
    """Call in the transaction that holds the work. The job goes when `project_id` is erased."""
    if not tx.run(
        f"""UPDATE jobs SET status = 'done', progress = 1, result = %(result)s, request = NULL,
                input = NULL, project_id = coalesce(%(project)s, project_id) WHERE {_OWN}""",
        job.params | {"result": jsonb(result), "project": project_id},
    ):
        raise Overtaken("Another worker has taken this job over.")


def fail(tx: Tx, job: Claim, error: WhyLedgerError) -> None:
    tx.run(
        f"""UPDATE jobs SET status = 'failed', error = %(error)s, request = NULL, input = NULL
            WHERE {_OWN}""",
        job.params | {"error": jsonb(Failure.of(error))},
    )


def drop(tx: Tx, user_id: str, project_id: UUID) -> None:
    """A worker that is in the middle of one commits nothing."""
    tx.run("DELETE FROM jobs WHERE user_id = %s AND project_id = %s", (user_id, project_id))


def release(tx: Tx, job: Claim) -> None:
    """Leave it to the next sweep."""
    tx.run(f"UPDATE jobs SET lease_until = now() WHERE {_OWN}", job.params)


def restart_expired(tx: Tx, job_id: UUID | None = None) -> None:
    """Queue again what a worker began and never ended, or never began."""
    for expired in tx.values(
        f"""UPDATE jobs SET status = 'queued', progress = 0, lease_until = {_LEASE}
            WHERE job_id IN (SELECT job_id FROM jobs WHERE {_UNFINISHED} AND lease_until <= now()
                               AND job_id = coalesce(%s, job_id) FOR UPDATE SKIP LOCKED)
            RETURNING job_id""",
        (job_id,),
    ):
        outbox.enqueue(tx, Run(job_id=expired))


def expire_leases(tx: Tx) -> None:
    tx.run(f"UPDATE jobs SET lease_until = now() WHERE {_UNFINISHED}")


def expire(tx: Tx) -> None:
    """A job is kept for as long as an `Idempotency-Key` can lead to it."""
    sql = "DELETE FROM jobs WHERE created_at < now() - make_interval(days => %s)"
    tx.run(sql, (idempotency.KEPT_DAYS,))

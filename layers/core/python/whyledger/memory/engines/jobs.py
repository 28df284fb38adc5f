"""The engines' queue. A job stays until its work commits, so nothing acknowledged is lost."""

from collections.abc import Sequence
from typing import Literal
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Overtaken
from whyledger.memory.items import Place
from whyledger.projects.connections import ModelHolders, model_holder
from whyledger.search.store import WORK_OF_USER

Engine = Literal["extract", "propose", "consolidate", "distil"]

LONGEST_BACKOFF_SECONDS = 6 * 3600

# Without a model these two still do what can be done honestly, and the others wait for one.
_POSSIBLE = f"(engine IN ('consolidate', 'distil') OR {model_holder('j')} IS NOT NULL)"
_READY = f"""{_POSSIBLE} AND due_at <= clock_timestamp()
    AND (claimed_until IS NULL OR claimed_until < clock_timestamp())
    AND {WORK_OF_USER}
    AND NOT EXISTS (SELECT FROM memory_breakers b
                    WHERE b.owner = coalesce(j.private_to, j.project_id::text)
                      AND open_until > clock_timestamp())"""


class Job(DeferredModel):
    job_id: int
    project_id: UUID
    private_to: str | None
    """Set if it works on one person's items, and not on the shared ones."""
    engine: Engine
    subject: str
    item_ids: list[UUID]
    requests: int
    claim: UUID
    model_of: str | None
    """The person whose model it uses."""

    @property
    def place(self) -> Place:
        return Place(self.project_id, self.private_to)


def request(
    tx: Tx,
    place: Place,
    engine: Engine,
    subject: str = "",
    item_ids: Sequence[UUID] = (),
    wait_seconds: float = 0,
    full_at: int | None = None,
) -> None:
    """Ask for work. A job that is waiting or running already takes the request on.

    The wait ends early once the job has `full_at` items.
    """
    if full_at and len(item_ids) >= full_at:
        wait_seconds = 0
    tx.run(
        """INSERT INTO memory_jobs AS j (project_id, private_to, engine, subject, item_ids, due_at)
           VALUES (%s, %s, %s, %s, %s, now() + make_interval(secs => %s))
           ON CONFLICT (project_id, engine, subject, private_to) DO UPDATE
           SET requests = j.requests + 1, item_ids = j.item_ids || excluded.item_ids,
               due_at = CASE WHEN j.error IS NOT NULL THEN j.due_at
                   WHEN cardinality(j.item_ids || excluded.item_ids) >= %s::int
                   THEN least(j.due_at, now()) ELSE least(j.due_at, excluded.due_at) END""",
        (
            place.project_id,
            place.private_to,
            engine,
            subject,
            list(item_ids),
            wait_seconds,
            full_at,
        ),
    )


def claim(
    tx: Tx,
    models: ModelHolders,
    user_id: str | None,
    project_id: UUID | None,
    lease_seconds: float,
) -> Job | None:
    """The job that has waited longest. A project runs one at a time, so corrections find facts."""
    return tx.first(
        Job,
        f"""UPDATE memory_jobs claimed SET claim = gen_random_uuid(),
                claimed_until = clock_timestamp() + make_interval(secs => %(lease)s)
            WHERE job_id = (
                SELECT job_id FROM memory_jobs j
                WHERE {_READY} AND (%(project)s::uuid IS NULL OR project_id = %(project)s)
                  AND project_id NOT IN (
                      SELECT project_id FROM memory_jobs WHERE claimed_until > clock_timestamp())
                ORDER BY due_at, job_id LIMIT 1 FOR UPDATE SKIP LOCKED)
            RETURNING *, {model_holder("claimed")} AS model_of""",
        vars(models) | {"user": user_id, "project": project_id, "lease": lease_seconds},
    )


def settle(tx: Tx, job: Job, *, items_done: int | None = None, more: bool = False) -> None:
    """End a run in the transaction that holds its work, unless the job has passed to another."""
    done = len(job.item_ids) if items_done is None else items_done
    row = tx.row(
        """UPDATE memory_jobs SET item_ids = item_ids[%s:], failures = 0, error = NULL,
               claim = NULL, claimed_until = NULL
           WHERE job_id = %s AND claim = %s RETURNING requests, item_ids""",
        (done + 1, job.job_id, job.claim),
    )
    if row is None:
        raise Overtaken("Another worker has taken this job over.")
    if not (more or row["item_ids"] or row["requests"] != job.requests):
        tx.run("DELETE FROM memory_jobs WHERE job_id = %s", (job.job_id,))


def release(tx: Tx, job: Job) -> None:
    tx.run(
        """UPDATE memory_jobs SET claim = NULL, claimed_until = NULL
           WHERE job_id = %s AND claim = %s""",
        (job.job_id, job.claim),
    )


def fail(tx: Tx, job: Job, code: str) -> None:
    tx.run(
        """UPDATE memory_jobs SET failures = failures + 1, error = %s, claim = NULL,
               claimed_until = NULL, due_at = clock_timestamp()
                   + make_interval(secs => least(2 ^ least(failures + 1, 16), %s))
           WHERE job_id = %s AND claim = %s""",
        (code, LONGEST_BACKOFF_SECONDS, job.job_id, job.claim),
    )


def hurry(tx: Tx, place: Place | None = None, *, failed_too: bool = False) -> None:
    """Make waiting jobs due: all, or one project's shared ones and one person's there."""
    tx.run(
        """UPDATE memory_jobs SET due_at = now() WHERE job_id IN (
               SELECT job_id FROM memory_jobs WHERE due_at > now() AND (%(failed)s OR error IS NULL)
                 AND (%(project)s::uuid IS NULL OR (project_id = %(project)s
                      AND (private_to IS NULL OR private_to = %(user)s)))
               FOR UPDATE SKIP LOCKED)""",
        {
            "project": place and place.project_id,
            "user": place and place.private_to,
            "failed": failed_too,
        },
    )


def release_all(tx: Tx) -> None:
    """For a laptop's start, when no earlier worker can be alive."""
    tx.run("UPDATE memory_jobs SET claim = NULL, claimed_until = NULL WHERE claim IS NOT NULL")


def outstanding(tx: Tx, models: ModelHolders) -> bool:
    """Whether any job is running or could be."""
    sql = f"SELECT true FROM memory_jobs j WHERE claimed_until > clock_timestamp() OR ({_READY})"
    return bool(tx.value(f"{sql} LIMIT 1", vars(models) | {"user": None}))


def count(tx: Tx, models: ModelHolders, user_id: str | None) -> tuple[int, int]:
    """How many jobs wait for a first try, and how many for another.

    A batch that is still filling is not counted, since nobody should wait hours for it.
    """
    row = tx.rows(
        f"""SELECT count(*) FILTER (
               WHERE error IS NULL AND due_at < now() + interval '1 minute') AS waiting,
               count(error) AS failed FROM memory_jobs j
           WHERE {_POSSIBLE} AND {WORK_OF_USER}""",
        vars(models) | {"user": user_id},
    )[0]
    return row["waiting"], row["failed"]

"""Which execution may act on an artifact or a session, and how it is woken.

Every state machine starts by reading its row, so a fresh execution can always take over. Queuing a
start raises the row's epoch, and every write of a step is conditional on that epoch. That one
mechanism covers a restart, an expired token and a lost callback.
"""

from collections.abc import Collection
from typing import Any, ClassVar, Literal
from uuid import UUID

from whyledger.db import outbox
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Overtaken
from whyledger.projects.access import Access

Machine = Literal["revision", "publish", "promotion"]

LEASE_SECONDS = 120
"""Outlasts a short step's timeout. A longer step asks `hold` for more."""


class Run(DeferredModel):
    """All that an execution carries."""

    subject_id: UUID
    """An artifact, or for promotion a session."""
    user_id: str
    """The person on whose behalf it acts."""
    machine: Machine
    epoch: int


class Start(outbox.Message):
    kind: ClassVar[str] = "start_workflow"
    run: Run


class Resume(outbox.Message):
    kind: ClassVar[str] = "resume_workflow"
    run: Run
    token: str


_LEASE = "clock_timestamp() + make_interval(secs => %(seconds)s)"
_EXPIRED = "lease_until < now() AND (%(project)s::uuid IS NULL OR project_id = %(project)s)"
_THIS_RUN = "subject_id = %(subject_id)s AND epoch = %(epoch)s"


def wake(tx: Tx, machine: Machine, access: Access, subject_id: UUID) -> None:
    """Have `machine` read the subject's row again: by its token, or else as a new execution."""
    waiting = _take_token(tx, subject_id)
    if waiting and (waiting.run.machine, waiting.run.user_id) == (machine, access.user_id):
        hold(tx, waiting.run)
        outbox.enqueue(tx, waiting, project_id=access.project_id)
        return
    run = tx.one(
        Run,
        f"""INSERT INTO workflow_runs AS r (
                subject_id, user_id, project_id, machine, epoch, lease_until)
            VALUES (%(subject)s, %(user)s, %(project)s, %(machine)s, 1, {_LEASE})
            ON CONFLICT (subject_id) DO UPDATE SET user_id = excluded.user_id,
                machine = excluded.machine, epoch = r.epoch + 1, lease_until = excluded.lease_until
            RETURNING *""",
        {
            "subject": subject_id,
            "user": access.user_id,
            "project": access.project_id,
            "machine": machine,
            "seconds": LEASE_SECONDS,
        },
    )
    outbox.enqueue(tx, Start(run=run), project_id=access.project_id)
    if waiting:
        outbox.enqueue(tx, waiting)  # the old execution wakes, sees the new epoch and ends


def hold(tx: Tx, run: Run, seconds: int = LEASE_SECONDS) -> None:
    """Lock the run and renew its lease, or raise if it is no longer the one that may act."""
    sql = f"UPDATE workflow_runs SET lease_until = {_LEASE} WHERE {_THIS_RUN}"
    if not tx.run(sql, run.model_dump() | {"seconds": seconds}):
        raise Overtaken("A newer execution has taken over.")


def wait(tx: Tx, run: Run, token: str, *, still_waiting: bool) -> None:
    """Store a held run's token; or, if its row has moved on meanwhile, wake it at once."""
    if still_waiting:
        tx.run(
            f"""UPDATE workflow_runs SET task_token = %(token)s, lease_until = NULL
                WHERE {_THIS_RUN}""",
            run.model_dump() | {"token": token},
        )
    else:
        sql = f"SELECT project_id FROM workflow_runs WHERE {_THIS_RUN}"
        project_id = tx.value(sql, run.model_dump())
        outbox.enqueue(tx, Resume(run=run, token=token), project_id=project_id)


def stop_waiting(tx: Tx, run: Run) -> None:
    """Drop a token whose wait has timed out. The PM's next move starts a new execution."""
    tx.run(f"UPDATE workflow_runs SET task_token = NULL WHERE {_THIS_RUN}", run.model_dump())


def finish(tx: Tx, run: Run) -> None:
    tx.run(f"UPDATE workflow_runs SET lease_until = NULL WHERE {_THIS_RUN}", run.model_dump())


def restart(tx: Tx, run: Run) -> None:
    """Replace an execution that has work to do and cannot be woken."""
    _restart(tx, f"{_THIS_RUN} AND lease_until IS NOT NULL", run.model_dump())


def any_expired(tx: Tx, project_id: UUID) -> bool:
    return bool(
        tx.value(f"SELECT true FROM workflow_runs WHERE {_EXPIRED}", {"project": project_id})
    )


def restart_expired(tx: Tx, project_id: UUID | None = None) -> None:
    _restart(tx, _EXPIRED, {"project": project_id})


def expire_all(tx: Tx) -> None:
    """For a start at which every execution and token is known to be gone."""
    tx.run("UPDATE workflow_runs SET task_token = NULL WHERE task_token IS NOT NULL")
    tx.run("UPDATE workflow_runs SET lease_until = '-infinity' WHERE lease_until IS NOT NULL")


def dismiss(tx: Tx, project_id: UUID, subject_ids: Collection[UUID] | None = None) -> None:
    """Drop the runs of what is being erased, by default all. Waiting executions wake and end."""
    rows = tx.rows(
        """DELETE FROM workflow_runs
           WHERE project_id = %(project)s AND (%(ids)s::uuid[] IS NULL OR subject_id = ANY(%(ids)s))
           RETURNING *""",
        {"project": project_id, "ids": None if subject_ids is None else list(subject_ids)},
    )
    _wake_to_end(tx, rows)


def stop(tx: Tx, access: Access, user_id: str, machines: Collection[Machine]) -> list[UUID]:
    """End the executions that act for a person in a project, and return their subjects."""
    rows = tx.rows(
        """UPDATE workflow_runs r SET epoch = r.epoch + 1, task_token = NULL, lease_until = NULL
           FROM (SELECT * FROM workflow_runs
                 WHERE project_id = %s AND user_id = %s AND machine = ANY(%s)
                 ORDER BY subject_id FOR UPDATE) before
           WHERE r.subject_id = before.subject_id RETURNING before.*""",
        (access.project_id, user_id, list(machines)),
    )
    _wake_to_end(tx, rows)
    return [row["subject_id"] for row in rows]


def _wake_to_end(tx: Tx, rows: list[dict[str, Any]]) -> None:
    for row in rows:
        if row["task_token"]:
            outbox.enqueue(tx, Resume(run=Run.model_validate(row), token=row["task_token"]))


def _take_token(tx: Tx, subject_id: UUID) -> Resume | None:
    row = tx.row("SELECT * FROM workflow_runs WHERE subject_id = %s FOR UPDATE", (subject_id,))
    if row is None or row["task_token"] is None:
        return None
    tx.run("UPDATE workflow_runs SET task_token = NULL WHERE subject_id = %s", (subject_id,))
    return Resume(run=Run.model_validate(row), token=row["task_token"])


def _restart(tx: Tx, where: str, params: dict[str, object]) -> None:
    rows = tx.rows(
        f"""UPDATE workflow_runs SET epoch = epoch + 1, task_token = NULL, lease_until = {_LEASE}
            WHERE subject_id IN (
                SELECT subject_id FROM workflow_runs WHERE {where} ORDER BY subject_id FOR UPDATE)
            RETURNING *""",
        params | {"seconds": LEASE_SECONDS},
    )
    for row in rows:
        # Naming the project would lock its row after the run's, against the lock order.
        outbox.enqueue(tx, Start(run=Run.model_validate(row)))

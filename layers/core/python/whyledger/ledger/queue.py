"""Working through a session's turns in order, under a fenced lease."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import ClassVar
from uuid import UUID

from whyledger.db import outbox
from whyledger.db.database import WITHOUT_FLUSH, Database, Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.errors import Overtaken
from whyledger.ledger import choices, events, excerpts
from whyledger.ledger.choices import Choice
from whyledger.ledger.parts import Text
from whyledger.projects import projects

LEASE_SECONDS = 45
"""Short, so that a crash is noticed soon; the holder renews it while a turn runs."""


class WorkQueue(outbox.Message):
    """Tells the orchestrator that a session has turns waiting."""

    kind: ClassVar[str] = "work_queue"
    user_id: str
    session_id: UUID


class AlreadyEnded(Overtaken):
    """The turn's reply or its end was committed, though its worker may never have heard so."""


class Lease(DeferredModel):
    user_id: str
    project_id: UUID
    session_id: UUID
    fence: int


class ClaimedTurn(DeferredModel):
    turn_id: UUID
    turn_number: int
    text: str
    option_id: UUID | None
    attempts: int
    wrote: bool
    """True if an earlier attempt was cut off after one of its tools had committed."""
    answered: bool
    """True if an earlier attempt stored the reply, and was cut off in the optional work."""
    session_title: str


_EXPIRY = f"clock_timestamp() + interval '{LEASE_SECONDS} seconds'"
_FREE = "(lease_until IS NULL OR lease_until < clock_timestamp())"


def acquire(tx: Tx, user_id: str, session_id: UUID) -> Lease | None:
    """None if someone holds the lease, who will then reach any turn that is queued."""
    # Without the lock, a holder that is giving the lease up would be taken for one going on.
    return tx.first(
        Lease,
        f"""WITH locked AS (
                SELECT session_id, {_FREE} AS free FROM sessions
                WHERE session_id = %s AND user_id = %s FOR NO KEY UPDATE)
            UPDATE sessions s SET lease_fence = lease_fence + 1, lease_until = {_EXPIRY}
            FROM locked WHERE s.session_id = locked.session_id AND free
            RETURNING user_id, project_id, s.session_id, lease_fence AS fence""",
        (session_id, user_id),
    )


def renew(tx: Tx, lease: Lease) -> None:
    """Extend the lease and lock the session, or raise if the lease has passed to another."""
    if not tx.run(
        f"""UPDATE sessions SET lease_until = {_EXPIRY}
            WHERE session_id = %s AND lease_fence = %s AND lease_until IS NOT NULL""",
        (lease.session_id, lease.fence),
    ):
        raise Overtaken("Another worker has taken this session over.")


def claim_next(tx: Tx, lease: Lease) -> ClaimedTurn | None:
    """The oldest unfinished turn. With none, the same transaction gives the lease up."""
    renew(tx, lease)
    turn = tx.first(
        ClaimedTurn,
        # An attempt is a lease: one holder that goes on after an outage has not been cut off.
        # If Postgres loses the claim in a crash, the lease still lets its holder end the turn.
        f"""UPDATE turns t SET status = 'running', claimed_by = %(fence)s,
                  attempts = attempts + (claimed_by IS DISTINCT FROM %(fence)s)::int
           FROM sessions s WHERE s.session_id = t.session_id AND turn_id = (
               SELECT turn_id FROM turns
               WHERE session_id = %(session_id)s AND status IN ('queued', 'running')
               ORDER BY turn_number LIMIT 1)
           RETURNING t.*, reply IS NOT NULL AS answered, s.title AS session_title,
               {WITHOUT_FLUSH}""",
        lease.model_dump(),
    )
    if turn is None:
        tx.run("UPDATE sessions SET lease_until = NULL WHERE session_id = %s", (lease.session_id,))
    return turn


@contextmanager
def fenced(db: Database, lease: Lease) -> Iterator[Tx]:
    """A transaction that only the lease's holder can commit, and in which any action may run."""
    with db.transaction() as tx:
        projects.lock(tx, lease.project_id)
        renew(tx, lease)
        yield tx


def mark_wrote(tx: Tx, turn_id: UUID) -> None:
    tx.run("UPDATE turns SET wrote = true WHERE turn_id = %s", (turn_id,))


def store_reply(
    tx: Tx,
    lease: Lease,
    turn_id: UUID,
    said: Text,
    offered: Sequence[Choice] = (),
    *,
    more: bool = False,
) -> None:
    """Store the reply, or `more` of it. Nobody is shown it until the turn ends."""
    if not excerpts.save_with(
        tx,
        [said, *(text for choice in offered for text in choice.texts)],
        """UPDATE turns SET reply = jsonb_build_object(
               'parts', coalesce(reply -> 'parts', '[]') || %(parts)s)
           WHERE turn_id = %(turn)s AND status IN ('queued', 'running')
             AND (reply IS NOT NULL) = %(more)s""",
        {"session": lease.session_id, "turn": turn_id, "parts": jsonb(said.parts), "more": more},
    ):
        raise AlreadyEnded("This turn has ended already.")
    for choice in offered:
        choices.insert(tx, turn_id, choice)


def finish(tx: Tx, lease: Lease, turn_id: UUID, ending: events.Ending = "answered") -> None:
    """Show the stored reply, which for a failed turn is its error."""
    if not tx.run(
        """UPDATE turns SET status = %s, finished_at = clock_timestamp()
           WHERE turn_id = %s AND status IN ('queued', 'running')""",
        ("failed" if ending == "failed" else "done", turn_id),
    ):
        raise AlreadyEnded("This turn has ended already.")
    events.turn_ended(tx, lease.session_id, turn_id, ending)


def stalled(tx: Tx, project_id: UUID | None, *, grace_seconds: float) -> list[WorkQueue]:
    """Queues that nobody is working on, though a first delivery has had time to arrive."""
    return tx.all(
        WorkQueue,
        f"""SELECT DISTINCT user_id, session_id FROM turns t JOIN sessions USING (session_id)
            WHERE t.status IN ('queued', 'running') AND {_FREE}
              AND t.created_at < clock_timestamp() - make_interval(secs => %(grace)s)
              AND (%(project)s::uuid IS NULL OR project_id = %(project)s)""",
        {"project": project_id, "grace": grace_seconds},
    )


def expire_all(tx: Tx) -> None:
    tx.run("UPDATE sessions SET lease_until = NULL WHERE lease_until IS NOT NULL")

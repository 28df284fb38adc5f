"""Work through a session's turns in order, under its lease."""

import logging
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar
from uuid import UUID

from pydantic import ValidationError

from whyledger.agents.orchestrator import code_replies, link_replies, turn_end
from whyledger.agents.orchestrator.outages import Backoff, GaveUp, is_outage
from whyledger.agents.orchestrator.refusals import REFUSALS, explain
from whyledger.agents.orchestrator.replies import Reply, joined
from whyledger.agents.orchestrator.syntax import command_in
from whyledger.agents.orchestrator.turn import Turn
from whyledger.context import summaries
from whyledger.db.database import Database
from whyledger.errors import NotFound, Overtaken, Unavailable, WhyLedgerError
from whyledger.ledger import queue, usage
from whyledger.ledger.queue import AlreadyEnded, Lease
from whyledger.services import Services

log = logging.getLogger(__name__)
T = TypeVar("T")

ATTEMPTS = 3
"""How often a turn that pays for a model may be cut off, in case it brings the process down."""
PLAIN_ATTEMPTS = 25
"""The same for any other. It costs nothing to repeat, and is all but never the cause."""
HEARTBEAT_SECONDS = queue.LEASE_SECONDS / 4

CUT_OFF = (
    "This turn was cut off after it had begun to make changes, so it was not run again. "
    "Those changes stand, so look at them before you send it again."
)
KEEPS_STOPPING = "This turn was cut off again and again, and was given up. Send it again."
UNEXPECTED = "Something went wrong in WhyLedger; its log has the details. Your message is kept."


def work_through(
    services: Services, user_id: str, session_id: UUID, stopping: threading.Event | None = None
) -> None:
    """Answer every waiting turn. Returns at once if another worker has the session."""
    backoff = Backoff(stopping or threading.Event())

    def acquire() -> Lease | None:
        with services.db.autocommit() as tx:
            return queue.acquire(tx, user_id, session_id)

    try:
        if lease := backoff.retry(acquire):
            _Worker(services, lease, backoff).work()
    except (Overtaken, NotFound):
        log.info("Another worker has the session now, or it was erased")
    except Unavailable:
        log.warning("The database stayed away; the sweep will start any waiting turn again")


@dataclass
class _Worker:
    services: Services
    lease: Lease
    backoff: Backoff
    to_summarise: int | None = None
    to_promote: bool = False

    def work(self) -> None:
        with _heartbeat(self.services.db, self.lease):
            while self.backoff.retry(self._answer_next):
                if self.backoff.stopping.is_set():
                    return
        # The lease has been given up, so the next message waits for neither of these.
        if self.to_promote:
            turn_end.start_promotion(self.services.db, self.lease)
        if self.to_summarise:
            db, settings = self.services.db, self.services.settings
            with _counted(db, self.lease, "memory"):
                summaries.refresh(db, settings, self.lease.session_id, self.to_summarise)

    def _answer_next(self) -> bool:
        """False once the queue is empty and the lease given up. Safe to repeat after an outage."""
        self.services = self.services.acting_for(self.lease.user_id)
        with self.services.db.transaction() as tx:
            claimed = queue.claim_next(tx, self.lease)
        if claimed is None:
            return False
        turn = Turn(self.services, self.lease, claimed, self.backoff)
        if claimed.answered:
            _end(turn, turn_end.finish, Reply())
        elif claimed.wrote or claimed.attempts > _attempts_for(turn):
            _end(turn, turn_end.fail, CUT_OFF if claimed.wrote else KEEPS_STOPPING)
        elif error := _failure_of(_answer, turn):
            _end(turn, turn_end.fail, error)
        elif turn.has_follow_up:
            _follow_up(turn)
        _failure_of(turn_end.snapshot_if_due, turn)
        self.to_promote |= turn.wants_promotion
        if turn.wants_summary:
            self.to_summarise = claimed.turn_number
        return True


def _answer(turn: Turn) -> None:
    try:
        with turn.step():
            if reply := code_replies.by_code(turn):
                return turn_end.answer(turn, reply)
    except (*REFUSALS, ValidationError) as refusal:
        return _end(turn, turn_end.refuse, explain(refusal))
    from whyledger.agents.orchestrator import conversation  # imports Strands

    with _counted(turn.services.db, turn.lease, "chat"):
        answer = conversation.answer(turn)
    return _end(turn, conversation.store, answer)


def _counted(db: Database, lease: Lease, purpose: usage.Purpose) -> AbstractContextManager[None]:
    return usage.recorded(db, purpose, lease.project_id, lease.user_id, lease.session_id)


def _follow_up(turn: Turn) -> None:
    """The decisions and their receipts have committed, so nothing here can fail the turn."""
    asked: list[Reply] = []
    _failure_of(lambda _: asked.append(link_replies.follow_up(turn)), turn)
    _end(turn, turn_end.finish, joined(asked))


def _attempts_for(turn: Turn) -> int:
    typed = command_in(turn.claimed.text)
    by_code = turn.claimed.option_id or (typed and typed.name != "research")
    return PLAIN_ATTEMPTS if by_code or not turn.services.settings.has_model else ATTEMPTS


def _end(turn: Turn, how: Callable[[Turn, T], None], outcome: T) -> None:
    """The outcome is held through an outage, so the turn need not be run again."""

    def commit() -> None:
        with suppress(AlreadyEnded), turn.step():
            how(turn, outcome)

    turn.backoff.retry(commit)


def _failure_of(work: Callable[[Turn], None], turn: Turn) -> str | None:
    """What to tell the PM if `work` fails. What is no fault of the turn's is raised instead."""
    try:
        work(turn)
    except (Overtaken, GaveUp):
        raise
    except WhyLedgerError as error:
        if is_outage(error):
            raise
        return error.detail
    except Exception as error:
        # An exception's own message may quote the PM's text.
        where = "".join(traceback.format_tb(error.__traceback__))
        log.error("A turn met %s\n%s", type(error).__name__, where)
        return UNEXPECTED
    return None


@contextmanager
def _heartbeat(db: Database, lease: Lease) -> Iterator[None]:
    done = threading.Event()

    def beat() -> None:
        with suppress(Overtaken):
            while not done.wait(HEARTBEAT_SECONDS):
                with suppress(Unavailable), db.autocommit() as tx:
                    queue.renew(tx, lease)

    threading.Thread(target=beat, name="lease-heartbeat", daemon=True).start()
    try:
        yield
    finally:
        done.set()

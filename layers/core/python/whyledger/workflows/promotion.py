"""The promotion machine's steps: promote, extract and consolidate, and wait for the findings."""

from collections.abc import Iterator
from contextlib import contextmanager

from whyledger.db.database import Tx
from whyledger.ledger import events, runs, sessions, turns
from whyledger.ledger.events import NoticeEvent
from whyledger.ledger.sessions import Session
from whyledger.memory import promotion
from whyledger.memory.engines import worker
from whyledger.memory.system import MemorySystem
from whyledger.projects import projects
from whyledger.services import Services
from whyledger.workflows.steps import Call, by_name, stop_waiting

DIGEST_LEASE_SECONDS = 960


def load(services: Services, call: Call) -> str:
    """A session that takes no more messages may still be answering its last ones."""
    with _held(services, call.run) as (tx, session):
        answering = session.status != "active" and turns.waiting(tx, session.session_id)
        return "turns_waiting" if answering else "promote"


def promote(services: Services, call: Call) -> None:
    with _held(services, call.run, DIGEST_LEASE_SECONDS) as (tx, session):
        promotion.promote(tx, services.memory.tuning, session)


def digest(services: Services, call: Call) -> str:
    """A session that goes on leaves its messages to fill a batch, and its episode for later."""
    session = _session(services, call.run)
    if session.status == "active":
        worker.work(services.memory, session.user_id, session.project_id, seconds=60)
    else:
        MemorySystem.of_session(services.memory, session).digest()
    with _held(services, call.run) as (tx, session):
        if promotion.awaits_pick(tx, session.session_id):
            return "wait"
        return "close" if session.ended_at else "finish"


def await_findings(services: Services, call: Call) -> None:
    with _held(services, call.run) as (tx, session):
        waiting = promotion.awaits_pick(tx, session.session_id)
        runs.wait(tx, call.run, call.token, still_waiting=waiting)
        if waiting:
            text = "This session has research findings. Pick those that the project should keep."
            events.emit(tx, session.session_id, NoticeEvent(text=text))


def finish(services: Services, call: Call) -> None:
    with services.db.autocommit() as tx:
        runs.finish(tx, call.run)


def _session(services: Services, run: runs.Run) -> Session:
    with services.db.autocommit() as tx:
        return sessions.get(tx, run.user_id, run.subject_id)


@contextmanager
def _held(
    services: Services, run: runs.Run, seconds: int = runs.LEASE_SECONDS
) -> Iterator[tuple[Tx, Session]]:
    with services.db.transaction() as tx:
        projects.lock(tx, sessions.get(tx, run.user_id, run.subject_id).project_id)
        session = sessions.lock(tx, run.user_id, run.subject_id)
        runs.hold(tx, run, seconds)
        yield tx, session


handle = by_name(
    {
        "load": load,
        "promote": promote,
        "digest": digest,
        "await_findings": await_findings,
        "stop_waiting": stop_waiting,
        "finish": finish,
    }
)

"""Opening, pausing, resuming and ending a session, and sending it a message."""

from typing import Literal
from uuid import UUID

from whyledger.actions import preferences
from whyledger.answers.session_views import SessionView, view
from whyledger.context import history
from whyledger.db import outbox
from whyledger.db.database import Tx
from whyledger.errors import Conflict
from whyledger.ledger import events, journal, quotes, runs, sessions, turns, working_context
from whyledger.ledger.entries import NewEntry
from whyledger.ledger.events import MessageEvent, NoticeEvent, StatusEvent
from whyledger.ledger.parts import Text, join, phrase
from whyledger.ledger.queue import WorkQueue
from whyledger.ledger.sessions import Session, SessionStatus
from whyledger.ledger.working_context import WorkingContext
from whyledger.memory.agentcore import hooks as agentcore
from whyledger.projects import projects

Move = Literal["pause", "resume", "complete", "abandon"]
MOVES: dict[Move, tuple[tuple[SessionStatus, ...], SessionStatus]] = {
    "pause": (("active",), "paused"),
    "resume": (("paused",), "active"),
    "complete": (("active", "paused"), "completed"),
    "abandon": (("active", "paused"), "abandoned"),
}


def open_session(
    tx: Tx, user_id: str, *, title: str | None = None, project: str | None = None
) -> SessionView:
    access = (
        projects.find_or_create(tx, user_id, project) if project else projects.default(tx, user_id)
    )
    session = sessions.create(tx, access, title or sessions.UNTITLED)
    started = NewEntry(
        entry_type="context_injection",
        source="orchestrator",
        summary="Started with the project's decisions, open questions and artifacts",
    )
    journal.append(tx, session.session_id, started)
    preferences.start_with(tx, session)
    agentcore.session_opened(tx, user_id, session.session_id)
    return view(tx, user_id, session.session_id)


def move(tx: Tx, user_id: str, session_id: UUID, name: Move) -> SessionView:
    session = sessions.lock(tx, user_id, session_id)
    session.access(tx)
    sources, target = MOVES[name]
    if session.status not in sources:
        raise Conflict(
            f"This session is {session.status}; you can {name} only one that is "
            f"{' or '.join(sources)}."
        )
    sessions.set_status(tx, session, target)
    events.emit(tx, session_id, StatusEvent(status=target))
    if name != "resume":
        checkpoint(tx, session, f"Session {target}")
    if target in ("completed", "abandoned"):
        history.archive_ended(tx, session_id, session.turn_count)
    moved = view(tx, user_id, session_id)
    if name == "resume":
        events.emit(tx, session_id, NoticeEvent.of(text=join(recap(moved.context), "\n")))
        agentcore.session_opened(tx, user_id, session_id)
    return moved


def checkpoint(tx: Tx, session: Session, occasion: str) -> None:
    """Save the working context, and have what is lasting promoted."""
    working_context.save_snapshot(tx, session.user_id, session.session_id, occasion)
    runs.wake(tx, "promotion", session.access(tx), session.session_id)


def recap(context: WorkingContext) -> list[Text]:
    """Where things were left, in lines."""
    in_force = _count(len(context.active_decisions), "decision")
    in_force += f" and {_count(len(context.active_constraints), 'constraint')}"
    lines = [phrase("Where you left off: {} in force.", in_force)]
    if context.intent:
        lines.append(phrase("Goal: {}", context.intent))
    if context.plan:
        steps = [step for step in context.plan.steps if step.id == context.plan.current_step]
        lines += [phrase("Next step: {}", step.description) for step in steps]
    waiting = {"review": "your review", "approved": "publishing", "publish_failed": "a retry"}
    lines += [
        phrase("“{}” is waiting for {}.", quotes.title(each), waiting[each.status])
        for each in context.artifact_refs
        if each.status in waiting
    ]
    lines += [
        phrase("Still open, {}: {}", each.ref, quotes.question(each))
        for each in context.open_questions
    ]
    return lines


def send_text(tx: Tx, user_id: str, session_id: UUID, text: str) -> UUID:
    return _send(tx, _active(tx, user_id, session_id), text, MessageEvent(text=text))


def send_option(tx: Tx, user_id: str, session_id: UUID, option_id: UUID) -> UUID:
    session = _active(tx, user_id, session_id)
    label = turns.choose(tx, session, option_id)
    event = MessageEvent.of(text=label, option_id=option_id)
    return _send(tx, session, label.without_quotations(), event)


def _active(tx: Tx, user_id: str, session_id: UUID) -> Session:
    session = sessions.lock(tx, user_id, session_id)
    session.access(tx)
    session.require_active()
    return session


def _send(tx: Tx, session: Session, text: str, event: MessageEvent) -> UUID:
    turn_id = turns.enqueue(tx, session, text, event.option_id)
    events.emit(tx, session.session_id, event, turn_id)
    work = WorkQueue(user_id=session.user_id, session_id=session.session_id)
    outbox.enqueue(tx, work, project_id=session.project_id)
    return turn_id


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"

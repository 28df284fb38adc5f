"""End a turn, and do what may wait until the PM has the reply."""

from whyledger.agents.orchestrator import roles, waiting
from whyledger.agents.orchestrator.replies import Reply, limited
from whyledger.agents.orchestrator.syntax import command_in, subject_of
from whyledger.agents.orchestrator.turn import Turn
from whyledger.context import records
from whyledger.db.database import Database
from whyledger.ledger import choices, journal, queue, runs, sessions, working_context
from whyledger.ledger.entries import EntryType
from whyledger.ledger.parts import Text, markdown, phrase, shortened
from whyledger.ledger.queue import Lease
from whyledger.ledger.working_context import SNAPSHOT_EVERY_TURNS
from whyledger.memory.agentcore import hooks as agentcore

_PROMOTED: tuple[EntryType, ...] = ("decision", "constraint")


def answer(turn: Turn, reply: Reply) -> None:
    """Inside a step, so that the reply commits with what it reports.

    A turn that recorded or changed a decision stays open for what that means for the others.
    """
    if turn.claimed.option_id and not reply.asks:
        reply += waiting.next_held(turn)
    reply = roles.within_role(turn, reply)
    turn.stored = reply = limited(reply, may_ask=not turn.asked_for_reasons)
    queue.store_reply(turn.tx, turn.lease, turn.turn_id, reply.said, reply.choices)
    if not turn.has_follow_up:
        queue.finish(turn.tx, turn.lease, turn.turn_id)
    _give_title(turn)
    _record(turn)


def finish(turn: Turn, rest: Reply) -> None:
    """End a turn whose reply is stored."""
    rest = limited(rest, turn.stored, may_ask=not turn.asked_for_reasons)
    said = Text(parts=(turn.stored + rest).said.parts[len(turn.stored.said.parts) :])
    queue.store_reply(turn.tx, turn.lease, turn.turn_id, said, rest.choices, more=True)
    queue.finish(turn.tx, turn.lease, turn.turn_id)


def refuse(turn: Turn, why: str) -> None:
    choices.reopen(turn.tx, turn.claimed.option_id)
    queue.store_reply(turn.tx, turn.lease, turn.turn_id, markdown(f"{why} Nothing was changed."))
    queue.finish(turn.tx, turn.lease, turn.turn_id, "refused")
    _record(turn)


def fail(turn: Turn, why: str) -> None:
    error = phrase("{}", why)
    if turn.written.text:
        error += phrase("\n\nWhat was done stands:\n\n{}", turn.written.said.without_bold())
    choices.reopen(turn.tx, turn.claimed.option_id)
    queue.store_reply(turn.tx, turn.lease, turn.turn_id, error)
    queue.finish(turn.tx, turn.lease, turn.turn_id, "failed")
    _give_title(turn)
    _record(turn)


def snapshot_if_due(turn: Turn) -> None:
    due = turn.claimed.turn_number % SNAPSHOT_EVERY_TURNS == 0
    if occasion := turn.milestone or (f"Turn {turn.claimed.turn_number}" if due else None):
        with turn.step():
            session = turn.session()
            since = journal.replay(turn.tx, session).last_checkpoint_seq
            news = journal.query(turn.tx, session, types=_PROMOTED, since_sequence=since, limit=1)
            working_context.save_snapshot(turn.tx, turn.user_id, turn.session_id, occasion)
        turn.wants_promotion = bool(news)


def start_promotion(db: Database, lease: Lease) -> None:
    """If this is lost in a crash, the next one promotes the same entries, or the session's end."""
    with db.transaction() as tx:
        session = sessions.lock(tx, lease.user_id, lease.session_id)
        runs.wake(tx, "promotion", session.access(tx), session.session_id)


def _record(turn: Turn) -> None:
    records.save(turn.tx, turn.turn_id, turn.agent, turn.reading, turn.given)
    agentcore.turn_finished(turn.tx, turn.user_id, turn.turn_id)


def _give_title(turn: Turn) -> None:
    if turn.claimed.session_title != sessions.UNTITLED or turn.claimed.option_id:
        return
    typed = command_in(turn.claimed.text)
    subject = subject_of(typed) if typed else turn.claimed.text
    if subject.strip() and (session := turn.session()).title == sessions.UNTITLED:
        sessions.set_title(turn.tx, session, shortened(subject, sessions.TITLE_CHARS))

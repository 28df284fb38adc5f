"""A session as people and the orchestrator see it."""

from uuid import UUID

from whyledger.artifacts import store
from whyledger.db.database import Tx
from whyledger.ledger import sessions, working_context
from whyledger.ledger.sessions import Session, SessionSummary
from whyledger.ledger.working_context import WorkingContext


class SessionView(SessionSummary):
    context: WorkingContext


def context_of(tx: Tx, session: Session) -> WorkingContext:
    access = session.access(tx)
    return working_context.assemble(tx, access, session, store.refs(tx, access))


def view(tx: Tx, user_id: str, session_id: UUID) -> SessionView:
    session = sessions.get(tx, user_id, session_id)
    return SessionView(**vars(session), context=context_of(tx, session))

"""Acting without HTTP."""

from whyledger.ledger import sessions
from whyledger.ledger.project_ledger import Actor


def in_session(tx, user_id, session_id, turn_id=None):
    return Actor(sessions.get(tx, user_id, session_id).access(tx), session_id, turn_id)

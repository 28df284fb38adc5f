"""Erasing a session and all that was derived from it. Nothing is deleted from Atlassian."""

from uuid import UUID

from whyledger.artifacts import store
from whyledger.db import idempotency
from whyledger.db.database import Tx
from whyledger.errors import Conflict
from whyledger.ledger import decisions, journal, runs, sessions
from whyledger.memory.agentcore import hooks as agentcore
from whyledger.memory.erasure import removal


def erase_session(tx: Tx, user_id: str, session_id: UUID, *, confirm: bool) -> None:
    session = sessions.begin_change(tx, user_id, session_id)
    made, written = decisions.made_in(tx, session), store.made_in(tx, session)
    if (made or written) and not confirm:
        raise Conflict(
            f"Erasing this session also erases {len(made)} decision(s) and {len(written)} "
            "artifact(s) that the project uses. Repeat with ?confirm=true to go ahead.",
            code="confirmation_needed",
            decisions=[each.model_dump(include={"decision_id", "ref", "summary"}) for each in made],
            artifacts=[each.model_dump(include={"artifact_id", "title"}) for each in written],
        )
    runs.dismiss_all(tx, session)
    removal.erase_session(tx, session)
    decisions.erase_made_in(tx, session)
    idempotency.drop_answers(tx, user_id)
    sessions.delete(tx, session)
    agentcore.changed(tx, user_id)
    tx.after_commit(lambda: journal.drop_cached(session_id))

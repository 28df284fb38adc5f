"""Notes that the agents of one session leave for each other."""

from uuid import UUID

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Conflict
from whyledger.limits import Summary, Title
from whyledger.memory.preferences import retention, settings, statements
from whyledger.memory.preferences.owner import Owner, checked

FOUND = 10
SHARED = """SELECT * FROM shared_context
    WHERE user_id = %(user)s AND conversation = %(conversation)s ORDER BY created_at DESC"""


class NewNote(DeferredModel):
    key: Title
    value: Summary


class SharedNote(NewNote):
    note_id: UUID
    agent: str

    @property
    def text(self) -> str:
        return f"{self.key}: {self.value}"


def store_context(tx: Tx, owner: Owner, key: str, value: str) -> SharedNote:
    """A key that is used again replaces its note."""
    new = checked(NewNote, key=key, value=value)
    if not settings.get(tx, owner.user_id).of(owner.agent).short_term:
        raise Conflict(
            "Short-term memory is off, so this cannot be kept; turn it on in the settings.",
            code="memory_off",
        )
    owner.lock(tx)
    saved = tx.one(
        SharedNote,
        """INSERT INTO shared_context (user_id, session_id, turn_id, conversation, key, value,
                                       agent, created_at, used_at)
           VALUES (%(user)s, %(session)s, %(turn)s, %(conversation)s, %(key)s, %(value)s,
                   %(agent)s, clock_timestamp(), %(now)s)
           ON CONFLICT (user_id, conversation, key) DO UPDATE
           SET (turn_id, value, agent, created_at, used_at) =
               (%(turn)s, %(value)s, %(agent)s, excluded.created_at, %(now)s) RETURNING *""",
        owner.params | new.model_dump(),
    )
    owner.announce(tx, "store_context", f"A note was left by {owner.agent}", [saved.note_id])
    return saved


def search_memory(tx: Tx, owner: Owner, query: str = "") -> list[SharedNote]:
    """The session's notes that share words with the query, best first; with none, the latest."""
    on = settings.get(tx, owner.user_id).of(owner.agent).short_term
    held = tx.all(SharedNote, SHARED, owner.params) if on else []
    found = statements.matching(query, held, lambda each: each.text)[:FOUND]
    ids = [each.note_id for each in found]
    retention.mark_used(tx, owner, "shared_context", ids)
    owner.announce(tx, "search_memory", f"Shared notes found: {len(ids)}", ids)
    return found

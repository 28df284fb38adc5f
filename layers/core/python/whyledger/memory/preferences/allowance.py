"""What one agent may be given, under the user's settings. It costs two queries."""

from collections.abc import Sequence
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.memory.items import TIERS, MemoryItem, Tier
from whyledger.memory.preferences import settings, sharing, store
from whyledger.memory.preferences.choices import Agent, AgentSettings, Strategy
from whyledger.memory.preferences.feedback import Feedback
from whyledger.memory.preferences.owner import PROJECT, Owner
from whyledger.memory.preferences.retention import marking
from whyledger.memory.preferences.sharing import SharedNote
from whyledger.memory.preferences.store import Preference

NOTES = 20
FEEDBACK = 5
SEARCHED: dict[Strategy, Sequence[Tier]] = {
    "semantic": TIERS,
    "summary": ("L3", "L4"),
    "user_preference": (),
}

# Feedback quotes a project's documents, and only preferences cross projects.
_READ = f"""
    WITH p AS ({store.IN_FORCE} AND %(long_term)s),
    n AS (SELECT * FROM ({sharing.SHARED} LIMIT {NOTES}) latest WHERE %(short_term)s),
    f AS (
        SELECT f.* FROM feedback f
        WHERE %(feedback)s AND f.user_id = %(user)s AND notes IS NOT NULL
          AND entity_type = coalesce(%(type)s, entity_type) AND entity_id <> %(but)s
          AND project_id = {PROJECT}
        ORDER BY f.created_at DESC LIMIT {FEEDBACK}),
    used_p AS ({marking("preferences", "array(SELECT preference_id FROM p)")}),
    used_n AS ({marking("shared_context", "array(SELECT note_id FROM n)")}),
    used_f AS ({marking("feedback", "array(SELECT feedback_id FROM f)")})
    SELECT array(SELECT to_json(p) FROM p ORDER BY source DESC, created_at DESC) AS preferences,
           array(SELECT to_json(n) FROM n ORDER BY created_at DESC) AS notes,
           array(SELECT to_json(f) FROM f ORDER BY created_at DESC) AS feedback"""


class Allowance(DeferredModel):
    short_term: bool
    long_term: bool
    quotes_memory: bool
    """False if its own memory or the user's long-term memory is off."""
    tiers: Sequence[Tier]
    """The tiers of the project's memory that its strategy searches."""
    preferences: list[Preference]
    """The stated before the learned, and the newest first."""
    feedback: list[Feedback]
    notes: list[SharedNote]


def allowance(
    tx: Tx, owner: Owner, agent: Agent, *, entity_type: str | None = None, but: UUID | None = None
) -> Allowance:
    """Feedback is that on `entity_type`, but for one entity's. Being given counts as a use."""
    chosen = settings.get(tx, owner.user_id)
    own = chosen.of(agent)
    wanted = {
        "short_term": own.short_term,
        "long_term": own.long_term,
        "feedback": own.long_term and own.strategy == "user_preference",
        "type": entity_type,
        "but": str(but or ""),
    }
    return Allowance(
        short_term=own.short_term,
        long_term=own.long_term,
        quotes_memory=own.short_term and chosen.long_term,
        tiers=SEARCHED[own.strategy] if own.long_term else (),
        **tx.rows(_READ, owner.params | wanted)[0],
    )


def may_quote(own: AgentSettings, item: MemoryItem, session_id: UUID) -> bool:
    """Whether an agent that looks things up may be given this.

    Documents, sources, decisions and an operator's knowledge are the work itself. The rest is
    memory: short-term if it is a turn of this session, and otherwise long-term.
    """
    if item.tier == "document" or item.ref or item.source_id or item.project_id is None:
        return True
    if item.tier == "L1" and item.session_id == session_id:
        return own.short_term
    return own.long_term and item.tier in SEARCHED[own.strategy]


TEXTS = """(SELECT preference_id AS id, concat_ws(': ', preference, value) AS text FROM preferences
    UNION ALL SELECT feedback_id, notes FROM feedback
    UNION ALL SELECT note_id, key || ': ' || value FROM shared_context)"""
"""Today's wording of whatever an allowance held, for other packages' queries to join."""

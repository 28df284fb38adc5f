"""Ask for the reasons that a draft's decisions lack: once, together, and without holding it up."""

from whyledger.artifacts import coverage
from whyledger.artifacts.kinds import KINDS
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.ledger import decisions, events
from whyledger.ledger.decisions import Decision
from whyledger.ledger.events import ReasonsEvent
from whyledger.ledger.project_ledger import Actor

MOST_ASKED = 10
"""The latest. The others stay in what is open, for the next draft."""


def ask(tx: Tx, actor: Actor, draft: ArtifactRow) -> list[Decision]:
    """The decisions that the actor's session is asked about, now that this draft has started."""
    if actor.session_id is None or KINDS[draft.artifact_type].by_code:
        return []
    asked = set(events.reasons_asked_in(tx, actor.access.project_id))
    bare = [
        each
        for each in decisions.in_force(tx, actor.access)
        if not each.reasoning and each.decision_id not in asked
        if coverage.covers(draft.tags, each)
    ][-MOST_ASKED:]
    if bare:
        event = ReasonsEvent(decision_ids=[each.decision_id for each in bare])
        events.emit(tx, actor.session_id, event, actor.turn_id)
    return bare

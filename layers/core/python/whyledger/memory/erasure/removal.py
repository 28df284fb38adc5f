"""Forgetting one item, and erasing a session's share of memory."""

from uuid import UUID

from whyledger.db.database import Tx
from whyledger.errors import Conflict, Forbidden
from whyledger.ledger.sessions import Session
from whyledger.memory import store
from whyledger.memory.agentcore import hooks as agentcore
from whyledger.memory.erasure import redaction
from whyledger.memory.items import MemoryItem
from whyledger.memory.tiers import lineage
from whyledger.memory.tuning import Tuning
from whyledger.projects import projects


def forget(tx: Tx, tuning: Tuning, user_id: str, item_id: UUID) -> None:
    item = store.get(tx, tuning, user_id, item_id)
    project_id = _require_forgettable(item)
    projects.lock(tx, project_id)
    tx.run(
        """INSERT INTO memory_tombstones SELECT unnest(fingerprints || item_id), project_id
           FROM memory_items WHERE item_id = %s ON CONFLICT DO NOTHING""",
        (item_id,),
    )
    _remove(tx, user_id, project_id, [item_id])
    if item.tier == "L1" and item.session_id:
        redaction.blank_turn(tx, item)
    agentcore.changed(tx, user_id)


def erase_session(tx: Tx, session: Session, work_ids: list[UUID]) -> None:
    """Call with the project locked, before the session and that much of its work are deleted."""
    own = tx.values(
        """SELECT item_id FROM search_items WHERE session_id = %s
           UNION SELECT item_id FROM memory_items WHERE tier <> 'L1' AND origin_id = ANY(%s)""",
        (session.session_id, list(map(str, work_ids))),
    )
    _remove(tx, session.user_id, session.project_id, own)
    if work_ids:
        redaction.withdraw_news(tx, session)
    # A cached answer may echo a question of this session, and a proposal one of its decisions.
    tx.run("DELETE FROM memory_syntheses WHERE project_id = %s", (session.project_id,))
    tx.run(
        """WITH confirmed AS (
               DELETE FROM memory_proposals WHERE decision_id = ANY(%s)
               RETURNING proposal_id, project_id)
           INSERT INTO memory_tombstones SELECT * FROM confirmed ON CONFLICT DO NOTHING""",
        (work_ids,),
    )


def _remove(tx: Tx, user_id: str, project_id: UUID, ids: list[UUID]) -> None:
    going = [*ids, *lineage.derived_from(tx, ids)]
    rows = tx.rows("SELECT item_id, text FROM search_items WHERE item_id = ANY(%s)", (going,))
    lineage.remove(tx, user_id, project_id, ids)
    redaction.blank_retellings(tx, project_id, {str(row["item_id"]): row["text"] for row in rows})


def _require_forgettable(item: MemoryItem) -> UUID:
    if item.project_id is None:
        raise Forbidden("This is shared domain knowledge; only an operator can remove it.")
    if item.ref:
        raise Conflict(
            f"This is {item.ref} of the ledger; retract it instead, or erase its session.",
            code="is_decision",
        )
    if item.tier == "document":
        raise Conflict("This is a passage of an artifact; edit that instead.", code="is_artifact")
    return item.project_id

"""Forgetting one item, and erasing a session's share of memory."""

from collections.abc import Sequence
from uuid import UUID

from whyledger.db import idempotency
from whyledger.db.database import Tx
from whyledger.errors import Conflict, Forbidden
from whyledger.ledger import excerpts, turns
from whyledger.ledger.parts import ERASED, FORGOTTEN
from whyledger.ledger.sessions import Session
from whyledger.memory import store
from whyledger.memory.agentcore import hooks as agentcore
from whyledger.memory.items import MemoryItem
from whyledger.memory.tiers import lineage
from whyledger.projects import projects
from whyledger.projects.access import Access, members_of
from whyledger.search.store import ITEMS
from whyledger.sources import brief_quotations, proposal_rows, sources, versions


def forget(tx: Tx, accesses: Sequence[Access], items: Sequence[MemoryItem]) -> None:
    """Forget items of one project: all of them, or none."""
    for item in items:
        _require_forgettable(item)
    (access,) = (each for each in accesses if each.project_id == items[0].project_id)
    if any(item.private_to is None for item in items):
        access.require("editor")
    projects.lock(tx, access.project_id)
    ids = [item.id for item in items]
    tx.run(
        f"""INSERT INTO memory_tombstones
            SELECT unnest(fingerprints || item_id), m.project_id, private_to FROM {store.JOINED}
            WHERE item_id = ANY(%s) ON CONFLICT DO NOTHING""",
        (ids,),
    )
    brief_quotations.drop(tx, access, ids)
    versions.drop_texts_with(tx, ids)
    _remove(tx, access.project_id, ids, FORGOTTEN)
    for item in items:
        if item.tier == "L1" and item.session_id:
            turns.blank(tx, item.session_id, item.id, item.text)
    _tell_members(tx, access)


def forget_source(tx: Tx, access: Access, source_id: UUID) -> None:
    """Call with the project locked.

    Turns that a program sends again stay forgotten. A file that a person imports again is a new
    source, and they are told.
    """
    ids = [turn.turn_id for turn in sources.all_turns(tx, access, source_id)]
    brief_quotations.drop(tx, access, ids)
    digests = versions.delete(tx, source_id)
    tx.run(
        "INSERT INTO memory_tombstones SELECT unnest(%s::uuid[]), %s ON CONFLICT DO NOTHING",
        ([*ids, *digests], access.project_id),
    )
    _remove(tx, access.project_id, ids, FORGOTTEN, [source_id])
    _tell_members(tx, access)


def erase_session(tx: Tx, session: Session, work_ids: list[UUID]) -> None:
    """Call with the project locked, before the session and that much of its work are deleted."""
    own = tx.values(
        f"""SELECT item_id FROM {ITEMS} s WHERE session_id = %s
           UNION SELECT item_id FROM memory_items WHERE tier <> 'L1' AND origin_id = ANY(%s)""",
        (session.session_id, list(map(str, work_ids))),
    )
    _remove(tx, session.project_id, own, ERASED, work_ids)
    # A cached answer may echo a question of this session, and a proposal one of its decisions.
    tx.run("DELETE FROM memory_syntheses WHERE project_id = %s", (session.project_id,))
    proposal_rows.erase_confirmed_as(tx, work_ids)


def _remove(
    tx: Tx, project_id: UUID, ids: list[UUID], mark: str, work: Sequence[UUID] = ()
) -> None:
    """Remove memory items, and withhold what the chats took from them or from erased `work`."""
    going = [*ids, *lineage.derived_from(tx, ids), *work]
    proposal_rows.forget_turns(tx, project_id, ids)
    lineage.remove(tx, project_id, ids)
    withheld = excerpts.withhold(tx, project_id, going, mark)
    # The notes that a model left in such a turn may retell the same thing.
    tx.run("DELETE FROM shared_context WHERE turn_id = ANY(%s)", (list(withheld.values()),))
    # A finding that the PM kept is a fact with the id of its excerpt.
    if kept := store.existing(tx, withheld):
        _remove(tx, project_id, list(kept), mark)


def _tell_members(tx: Tx, access: Access) -> None:
    for user_id in members_of(tx, access.project_id):
        agentcore.changed(tx, user_id)
        idempotency.drop_answers(tx, user_id)  # a decision among them may quote what is forgotten


def _require_forgettable(item: MemoryItem) -> None:
    if item.project_id is None:
        raise Forbidden("This is shared domain knowledge; only an operator can remove it.")
    if item.ref:
        raise Conflict(
            f"This is {item.ref} of the ledger; retract it instead, or erase its session.",
            code="is_decision",
        )
    if item.tier == "document":
        raise Conflict("This is a passage of a document; edit that instead.", code="is_artifact")

"""Promoting a session's ledger entries: its decisions and constraints, and the findings kept."""

from collections.abc import Collection
from typing import Protocol
from uuid import UUID

from pydantic import Field

from whyledger.db.database import Tx
from whyledger.errors import NotFound
from whyledger.ledger import events, long_term
from whyledger.ledger import findings as recorded
from whyledger.ledger.events import MemoryEvent
from whyledger.memory import catch_up, messages, store
from whyledger.memory.agentcore import hooks as agentcore
from whyledger.memory.items import NewItem, Place
from whyledger.memory.tuning import Tuning
from whyledger.search import wording

# The PM vouched for it, but it is somebody else's claim and can go out of date.
_FINDING_CERTAINTY, _FINDING_IMPACT = 0.9, 0.9


class InSession(Protocol):
    """A session, or a lease on one."""

    user_id: str
    project_id: UUID
    session_id: UUID


class Finding(recorded.Finding):
    kept: bool = Field(description="Whether it is in long-term memory.")


def promote(tx: Tx, tuning: Tuning, session: InSession) -> int:
    """Make facts of the session's decisions in force, and return how many were not marked so."""
    catch_up.of_project(tx, tuning, session.project_id)
    ids = long_term.unpromoted_decisions(tx, session.session_id)
    _mark(tx, session, ids, "Decisions and constraints kept in long-term memory")
    return len(ids)


def findings(tx: Tx, session_id: UUID) -> list[Finding]:
    found = recorded.of_session(tx, session_id)
    kept = store.existing(tx, [each.id for each in found])
    return [Finding(**vars(each), kept=each.id in kept) for each in found]


def awaits_pick(tx: Tx, session_id: UUID) -> bool:
    """Whether the session has ended with findings that the PM has yet to look through."""
    if not long_term.may_pick_findings(tx, session_id):
        return False
    return not all(finding.kept for finding in findings(tx, session_id))


def keep_findings(tx: Tx, session: InSession, ids: Collection[UUID]) -> None:
    """Make facts of these findings, in a locked project. The PM's pick outweighs a tombstone."""
    found = {finding.id: finding for finding in findings(tx, session.session_id)}
    if unknown := set(ids) - set(found):
        raise NotFound(f"This session has no finding {min(unknown)}.")
    items = [_fact(session, each) for each in found.values() if each.id in ids and not each.kept]
    store.add(tx, "memory", Place(session.project_id, session.user_id, session.session_id), items)
    kept = [item.item_id for item in items]
    _name_sources(tx, kept)
    _mark(tx, session, kept, "Findings kept in long-term memory")


def _name_sources(tx: Tx, finding_ids: list[UUID]) -> None:
    """A finding goes when a passage is forgotten, by its excerpt. It is not `derived`, since it
    must stay when an engine or an edit only makes that passage anew."""
    tx.run(
        f"""INSERT INTO memory_sources SELECT DISTINCT entry_id, item_id, false
            FROM {long_term.FINDINGS} f, jsonb_array_elements(payload -> 'sources') cited
                JOIN memory_items ON item_id = (cited ->> 'passage_id')::uuid
            WHERE entry_id = ANY(%s)""",
        (finding_ids,),
    )


def _fact(session: InSession, finding: Finding) -> NewItem:
    return NewItem(
        finding.id,
        "L2",
        "finding",
        finding.summary,
        finding.found_at,
        agent="research",
        origin_kind="entry",
        origin_id=str(finding.id),
        certainty=_FINDING_CERTAINTY,
        impact=_FINDING_IMPACT,
        fingerprints=(wording.fingerprint(session.project_id, finding.summary),),
    )


def _mark(tx: Tx, session: InSession, ids: list[UUID], what: str) -> None:
    """An entry is marked when its own record exists, so with a mirror that is the mirror's task."""
    if not ids:
        return
    if messages.mirrored(tx):
        agentcore.changed(tx, session.user_id)
    else:
        long_term.mark_promoted(tx, session.user_id, {each: str(each) for each in ids})
    event = MemoryEvent(
        operation="promote", detail=f"{what}: {len(ids)}", item_ids=list(map(str, ids))
    )
    events.emit(tx, session.session_id, event)

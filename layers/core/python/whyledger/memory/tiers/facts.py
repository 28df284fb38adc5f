"""L2: admitting facts, and telling a new one from a repeat and a correction."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID, uuid4

from whyledger.db.database import Tx
from whyledger.memory import store
from whyledger.memory.engines import jobs
from whyledger.memory.items import MemoryItem, NewFact, NewItem, Place
from whyledger.memory.tiers import access, ciar, lineage
from whyledger.memory.tuning import Tuning
from whyledger.search import wording


@dataclass(frozen=True)
class Stored:
    outcome: Literal["stored", "repeat", "below_threshold", "forgotten"]
    item_id: UUID | None = None


@dataclass(frozen=True)
class FactOrigin:
    """Who told us a fact, where and when."""

    user_id: str
    project_id: UUID
    at: datetime
    agent: str
    role: access.Role = "memory"
    session_id: UUID | None = None
    turn_ids: Sequence[UUID] = ()
    running_turn: UUID | None = None
    """A source that is not in memory yet, since it has not finished."""


def admit(
    tx: Tx, tuning: Tuning, fact: NewFact, told: FactOrigin, corrects: MemoryItem | None = None
) -> Stored:
    """Store a fact in a locked project. What it corrects is closed only if it is itself kept."""
    access.require(told.role, "write", "L2")
    mark = wording.fingerprint(told.project_id, fact.text)
    if store.buried(tx, [mark]):
        return Stored("forgotten")
    if corrects and not _may_correct(fact, corrects, told):
        corrects = None
    if known := _known(tx, told, [mark, wording.fingerprint(None, fact.text)]):
        repeat(tx, known, told)
        stored = Stored("repeat", known)
    else:
        # A correction matters as much as what it corrects, however lightly it was said.
        impact = max(fact.impact, corrects.ciar.impact if corrects and corrects.ciar else 0)
        if not ciar.admits(tuning, fact.certainty, impact):
            return Stored("below_threshold")
        known = _insert(tx, fact.model_copy(update={"impact": impact}), told, mark)
        stored = Stored("stored", known)
        consolidate_if_due(tx, tuning, told.user_id, told.project_id)
    if corrects and corrects.id != known:
        if corrects.timestamp <= told.at:
            lineage.close(tx, told.user_id, told.project_id, corrects.id, told.at, known)
        elif stored.outcome == "stored":  # notes came out of order: this is the older statement
            lineage.close(tx, told.user_id, told.project_id, known, corrects.timestamp, corrects.id)
    return stored


def repeat(tx: Tx, item_id: UUID, told: FactOrigin) -> None:
    """Add the turns as sources. Domain knowledge is everyone's, so it names nobody's turns."""
    sql = "SELECT true FROM memory_items WHERE item_id = %s AND project_id = %s AND tier = 'L2'"
    if told.turn_ids and tx.value(sql, (item_id, told.project_id)):
        store.link(tx, item_id, told.turn_ids, derived=False)


def consolidate_if_due(tx: Tx, tuning: Tuning, user_id: str, project_id: UUID) -> None:
    waiting = tx.value(
        f"""SELECT count(*) FROM (
                SELECT FROM {store.JOINED} WHERE m.project_id = %s AND m.tier = 'L2'
                AND NOT m.digested AND {store.HOLDS} LIMIT %s) enough""",
        (project_id, tuning.consolidate_at_facts),
    )
    if waiting >= tuning.consolidate_at_facts:
        jobs.request(tx, user_id, project_id, "consolidate")


def strongest(
    tx: Tx, tuning: Tuning, place: Place, min_ciar: float, limit: int
) -> list[MemoryItem]:
    """The facts that hold, by CIAR alone."""
    rows = tx.rows(
        f"""SELECT item_id, m.certainty, m.impact, m.accesses,
                m.type IN ('decision', 'constraint') AS in_force,
                extract(epoch FROM now() - s.at)::float8 / 86400 AS age_days
            FROM {store.JOINED} WHERE s.user_id = %(user)s AND {store.IN_PROJECT}
              AND m.tier = 'L2' AND {store.HOLDS} ORDER BY s.at DESC""",
        {"user": place.user_id, "project": place.project_id},
    )
    scores = {row.pop("item_id"): ciar.calculate(tuning, **row).score for row in rows}
    best = sorted((id for id in scores if scores[id] >= min_ciar), key=lambda id: -scores[id])
    where = "m.item_id = ANY(%(ids)s) ORDER BY array_position(%(ids)s, m.item_id)"
    return store.select(tx, tuning, where, {"ids": best[:limit]})


def _may_correct(fact: NewFact, old: MemoryItem, told: FactOrigin) -> bool:
    """Only the PM changes a decision, and no fact retires one about something else."""
    return (
        (old.tier, old.project_id, old.ref, old.valid_until) == ("L2", told.project_id, None, None)
    ) and wording.same_subject(fact.text, old.text)


def _known(tx: Tx, told: FactOrigin, marks: list[UUID]) -> UUID | None:
    """An item that says this. A replaced decision counts, or recalling it would revive it."""
    known: UUID | None = tx.value(
        f"""SELECT item_id FROM {store.JOINED} WHERE m.tier <> 'L1' AND m.fingerprints && %s
              AND ({store.HOLDS} OR s.valid @> %s OR m.type IN ('decision', 'constraint'))
            ORDER BY {store.HOLDS} DESC, m.tier LIMIT 1""",
        (marks, told.at),
    )
    return known


def _insert(tx: Tx, fact: NewFact, told: FactOrigin, mark: UUID) -> UUID:
    item = NewItem(
        uuid4(),
        "L2",
        fact.type,
        fact.text,
        told.at,
        agent=told.agent,
        origin_kind=None if told.turn_ids else "turn" if told.running_turn else "agent",
        origin_id=None if told.turn_ids else str(told.running_turn or told.agent),
        certainty=fact.certainty,
        impact=fact.impact,
        fingerprints=(mark,),
        derived_from=tuple(told.turn_ids),
    )
    store.add(tx, told.role, Place(told.user_id, told.project_id, told.session_id), [item])
    return item.item_id

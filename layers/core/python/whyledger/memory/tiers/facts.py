"""L2: admitting facts, and telling a new one from a repeat and a correction."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal
from uuid import UUID, uuid4

from whyledger.db.database import Tx
from whyledger.memory import store
from whyledger.memory.engines import jobs
from whyledger.memory.items import MemoryItem, NewFact, NewItem, Place
from whyledger.memory.tiers import access, ciar, lineage
from whyledger.memory.tuning import Tuning
from whyledger.search import wording
from whyledger.search.items import Scope


@dataclass(frozen=True)
class Stored:
    outcome: Literal["stored", "repeat", "below_threshold", "forgotten"]
    item_id: UUID | None = None


@dataclass(frozen=True)
class FactOrigin:
    """Who told us a fact, where and when."""

    place: Place
    at: datetime
    agent: str
    role: access.Role = "memory"
    turn_ids: Sequence[UUID] = ()
    running_turn: UUID | None = None
    """A source that is not in memory yet, since it has not finished."""


def admit(
    tx: Tx, tuning: Tuning, fact: NewFact, told: FactOrigin, corrects: MemoryItem | None = None
) -> Stored:
    """Store a fact in a locked project. What it corrects is closed only if it is itself kept."""
    access.require(told.role, "write", "L2")
    mark = wording.fingerprint(told.place.project_id, fact.text)
    if store.forgotten(tx, told.place, [mark]):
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
        consolidate_if_due(tx, tuning, told.place)
    if corrects and corrects.id != known:
        if corrects.timestamp <= told.at:
            lineage.close(tx, corrects.id, told.at, known)
        elif stored.outcome == "stored":  # notes came out of order: this is the older statement
            lineage.close(tx, known, corrects.timestamp, corrects.id)
    return stored


def repeat(tx: Tx, item_id: UUID, told: FactOrigin) -> None:
    """Add the turns as sources, if the fact is in the same place as they are."""
    sql = f"""SELECT {store.UNSUPPORTED} AS unsupported FROM {store.JOINED}
              WHERE item_id = %(id)s AND {store.IN_PLACE} AND m.tier = 'L2'"""
    if told.turn_ids and (fact := tx.row(sql, told.place.params | {"id": item_id})):
        store.link(tx, item_id, told.turn_ids, derived=False)
        if fact["unsupported"]:  # a new version of a source says it in other words
            lineage.reopen(tx, item_id, datetime.now(UTC))


def consolidate_if_due(tx: Tx, tuning: Tuning, place: Place) -> None:
    waiting = tx.value(
        f"""SELECT count(*) FROM (
                SELECT FROM {store.JOINED} WHERE {store.IN_PLACE} AND m.tier = 'L2'
                AND NOT m.digested AND {store.HOLDS} LIMIT %(most)s) enough""",
        place.params | {"most": tuning.consolidate_at_facts},
    )
    if waiting >= tuning.consolidate_at_facts:
        jobs.request(tx, place, "consolidate")


def strongest(
    tx: Tx, tuning: Tuning, scope: Scope, min_ciar: float, limit: int
) -> list[MemoryItem]:
    """The facts that hold, by CIAR alone."""
    rows = tx.rows(
        f"""SELECT item_id, m.certainty, m.impact, m.accesses,
                m.type IN ('decision', 'constraint') AS in_force,
                extract(epoch FROM now() - s.at)::float8 / 86400 AS age_days
            FROM {store.JOINED} WHERE {store.IN_SCOPE}
              AND m.tier = 'L2' AND {store.HOLDS} ORDER BY s.at DESC""",
        scope.params,
    )
    scores = {row.pop("item_id"): ciar.calculate(tuning, **row).score for row in rows}
    best = sorted((id for id in scores if scores[id] >= min_ciar), key=lambda id: -scores[id])
    where = "m.item_id = ANY(%(ids)s) ORDER BY array_position(%(ids)s, m.item_id)"
    return store.select(tx, tuning, where, scope.params | {"ids": best[:limit]})


def _may_correct(fact: NewFact, old: MemoryItem, told: FactOrigin) -> bool:
    """Only the PM changes a decision, and no fact retires one about something else."""
    open_fact = (old.tier, old.ref, old.valid_until) == ("L2", None, None)
    return open_fact and told.place.holds(old) and wording.same_subject(fact.text, old.text)


def _known(tx: Tx, told: FactOrigin, marks: list[UUID]) -> UUID | None:
    """An item that says this. A replaced decision counts, or recalling it would revive it.

    A meeting's fact does not stand in for a chat's, which must outlast the meeting's correction.
    """
    decided = "m.type IN ('decision', 'constraint')"
    known: UUID | None = tx.value(
        f"""SELECT item_id FROM {store.JOINED} WHERE m.tier <> 'L1' AND m.fingerprints && %(marks)s
              AND ({store.HOLDS} OR s.valid @> %(at)s OR {decided})
              AND ({store.IN_PLACE} OR s.private_to IS NULL AND (m.tier <> 'L2' OR {decided}))
            ORDER BY {store.HOLDS} DESC, m.tier LIMIT 1""",
        told.place.params | {"marks": marks, "at": told.at},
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
    store.add(tx, told.role, told.place, [item])
    return item.item_id

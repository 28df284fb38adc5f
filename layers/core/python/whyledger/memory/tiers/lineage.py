"""Carrying a change to an item through everything that was derived from it."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.memory.engines import jobs
from whyledger.search import store as index


def remove(tx: Tx, user_id: str, project_id: UUID, ids: Collection[UUID]) -> None:
    """Delete the items with all that was derived from them."""
    if not ids:
        return
    derived = derived_from(tx, ids)
    gone = [*ids, *derived]
    _rebuild(tx, user_id, project_id, derived, without=gone)
    index.remove(tx, gone)
    tx.run("DELETE FROM memory_syntheses WHERE project_id = %s", (project_id,))


def reworded(tx: Tx, user_id: str, project_id: UUID, fact_id: UUID) -> None:
    """Drop whatever quotes the fact's earlier wording."""
    derived = derived_from(tx, [fact_id])
    _rebuild(tx, user_id, project_id, derived, without=derived)
    index.remove(tx, derived)
    tx.run("DELETE FROM memory_relations WHERE fact_id = %s", (fact_id,))


def close(
    tx: Tx, user_id: str, project_id: UUID, fact_id: UUID, at: datetime, successor: UUID | None
) -> None:
    """End a fact and what rests on it. They are kept for questions about an earlier time."""
    derived = derived_from(tx, [fact_id])
    _rebuild(tx, user_id, project_id, derived, without=[fact_id, *derived])
    index.close(tx, [fact_id], at, successor)
    index.close(tx, derived, at)
    index.outdate(tx, _sources_of(tx, fact_id), successor)


def reopen(tx: Tx, fact_id: UUID, at: datetime) -> None:
    index.reopen(tx, [fact_id], at)
    index.outdate(tx, _sources_of(tx, fact_id), None)
    tx.run("UPDATE memory_items SET digested = false WHERE item_id = %s", (fact_id,))


def _sources_of(tx: Tx, item_id: UUID) -> list[UUID]:
    return tx.values("SELECT source_id FROM memory_sources WHERE item_id = %s", (item_id,))


def derived_from(tx: Tx, ids: Collection[UUID]) -> list[UUID]:
    return tx.values(
        """WITH RECURSIVE below AS (
               SELECT item_id FROM memory_sources WHERE source_id = ANY(%(ids)s) AND derived
               UNION SELECT l.item_id
               FROM memory_sources l JOIN below ON l.source_id = below.item_id AND l.derived)
           SELECT item_id FROM below WHERE item_id <> ALL(%(ids)s)""",
        {"ids": list(ids)},
    )


def _rebuild(
    tx: Tx, user_id: str, project_id: UUID, lost: list[UUID], *, without: list[UUID]
) -> None:
    """Have the engines make the `lost` items again from the sources that remain."""
    if not lost:
        return
    rows = tx.rows(
        """SELECT DISTINCT m.tier, l.source_id
           FROM memory_sources l JOIN memory_items m USING (item_id)
               JOIN search_items s USING (item_id)
           WHERE l.item_id = ANY(%s) AND l.source_id <> ALL(%s) AND upper_inf(s.valid)""",
        (lost, without),
    )
    left = {
        tier: [row["source_id"] for row in rows if row["tier"] == tier]
        for tier in ("L2", "L3", "L4")
    }
    tx.run(
        """UPDATE memory_items SET digested = false
           WHERE item_id = ANY(%s) OR (item_id = ANY(%s) AND tier = 'L3')""",
        (left["L3"], left["L4"]),
    )
    for turn_id in left["L2"]:
        jobs.request(tx, user_id, project_id, "extract", str(turn_id), [turn_id])
    if left["L3"]:
        jobs.request(tx, user_id, project_id, "consolidate")
    if left["L4"]:
        jobs.request(tx, user_id, project_id, "distil")

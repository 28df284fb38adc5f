"""Carrying a change to an item through everything that was derived from it."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.memory import store
from whyledger.memory.engines import jobs
from whyledger.memory.items import Place
from whyledger.search import store as index


def remove(tx: Tx, project_id: UUID, ids: Collection[UUID]) -> None:
    """Delete the items with all that was derived from them."""
    if not ids:
        return
    derived = derived_from(tx, ids)
    gone = [*ids, *derived]
    _rebuild(tx, derived, without=gone)
    index.remove(tx, gone)
    tx.run("DELETE FROM memory_syntheses WHERE project_id = %s", (project_id,))


def reworded(tx: Tx, fact_id: UUID) -> None:
    """Drop whatever quotes the fact's earlier wording."""
    derived = derived_from(tx, [fact_id])
    _rebuild(tx, derived, without=derived)
    index.remove(tx, derived)
    tx.run("DELETE FROM memory_relations WHERE fact_id = %s", (fact_id,))


def close(tx: Tx, fact_id: UUID, at: datetime, successor: UUID | None) -> None:
    """End a fact and what rests on it. They are kept for questions about an earlier time."""
    derived = derived_from(tx, [fact_id])
    _rebuild(tx, derived, without=[fact_id, *derived])
    index.close(tx, [fact_id], at, successor)
    index.close(tx, derived, at)
    index.outdate(tx, _turns_stating(tx, fact_id), successor)


def reopen(tx: Tx, fact_id: UUID, at: datetime) -> None:
    index.reopen(tx, [fact_id], at)
    index.outdate(tx, _turns_stating(tx, fact_id), None)
    tx.run("UPDATE memory_items SET digested = false WHERE item_id = %s", (fact_id,))


def sources_of(tx: Tx, item_id: UUID) -> list[UUID]:
    return tx.values("SELECT source_id FROM memory_sources WHERE item_id = %s", (item_id,))


def _turns_stating(tx: Tx, fact_id: UUID) -> list[UUID]:
    """What happens to a private fact leaves the project's turns as they are."""
    return tx.values(
        f"""SELECT source_id FROM memory_sources JOIN {index.ITEMS} fact USING (item_id)
                JOIN {index.ITEMS} turn ON turn.item_id = source_id
            WHERE fact.item_id = %s AND turn.kind = 'turn'
              AND (fact.private_to IS NULL OR turn.private_to IS NOT NULL)""",
        (fact_id,),
    )


def derived_from(tx: Tx, ids: Collection[UUID]) -> list[UUID]:
    return tx.values(
        """WITH RECURSIVE below AS (
               SELECT item_id FROM memory_sources WHERE source_id = ANY(%(ids)s) AND derived
               UNION SELECT l.item_id
               FROM memory_sources l JOIN below ON l.source_id = below.item_id AND l.derived)
           SELECT item_id FROM below WHERE item_id <> ALL(%(ids)s)""",
        {"ids": list(ids)},
    )


def _rebuild(tx: Tx, lost: list[UUID], *, without: list[UUID]) -> None:
    """Have the engines make the `lost` items again from the sources that remain."""
    if not lost:
        return
    rows = tx.rows(
        f"""SELECT DISTINCT m.tier, l.source_id, o.project_id, o.private_to
            FROM {store.JOINED} JOIN memory_sources l USING (item_id)
                JOIN {index.ITEMS} o ON o.item_id = l.source_id
            WHERE l.item_id = ANY(%s) AND l.source_id <> ALL(%s) AND {store.HOLDS}""",
        (lost, without),
    )
    left: dict[str, dict[UUID, Place]] = {"L2": {}, "L3": {}, "L4": {}}
    for row in rows:
        left[row["tier"]][row["source_id"]] = Place(row["project_id"], row["private_to"])
    tx.run(
        """UPDATE memory_items SET digested = false
           WHERE item_id = ANY(%s) OR (item_id = ANY(%s) AND tier = 'L3')""",
        (list(left["L3"]), list(left["L4"])),
    )
    for turn_id, place in left["L2"].items():
        jobs.request(tx, place, "extract", str(turn_id), [turn_id])
    for place in set(left["L3"].values()):
        jobs.request(tx, place, "consolidate")
    for place in set(left["L4"].values()):
        jobs.request(tx, place, "distil")

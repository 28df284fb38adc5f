"""The rows of every tier. Writers hold their project's lock, which orders them with erasure."""

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from whyledger.db.database import Tx, jsonb
from whyledger.db.paging import Page, Window, page
from whyledger.deferred import DeferredModel
from whyledger.errors import NotFound
from whyledger.memory.items import KIND_OF, ItemTier, MemoryItem, NewItem, Place
from whyledger.memory.tiers import access, ciar
from whyledger.memory.tuning import Tuning
from whyledger.search import store as index
from whyledger.search.items import Item, Scope
from whyledger.sources import sources

JOINED = f"memory_items m JOIN {index.ITEMS} s USING (item_id)"
HOLDS = "upper_inf(s.valid)"
LEARNED = "m.type NOT IN ('decision', 'constraint')"
UNSUPPORTED = f"{LEARNED} AND NOT {HOLDS} AND s.replaced_by IS NULL"
"""Of a fact that nothing corrected: it ended because its turns did."""
IN_SCOPE = f"(m.project_id = ANY(%(projects)s) OR m.project_id IS NULL) AND {index.OPEN_TO_USER}"
"""Takes `Scope.params`."""
IN_PLACE = "m.project_id = %(project)s AND s.private_to IS NOT DISTINCT FROM %(user)s"
"""Takes `Place.params`. An engine reads and writes within one place."""

# A fact's origins are its turns, an episode's those of its facts, and so on up to knowledge.
_HAS_DATED_ORIGIN = """
    SELECT bool_or(o.tier <> 'L1' OR o.day IS NOT NULL) IS NOT false
    FROM memory_sources l
        LEFT JOIN memory_sources below ON below.item_id = l.source_id AND below.derived
        LEFT JOIN memory_sources lowest ON lowest.item_id = below.source_id AND lowest.derived
        JOIN memory_items o ON o.item_id = coalesce(lowest.source_id, below.source_id, l.source_id)
    WHERE l.item_id = m.item_id AND l.derived"""
_SELECT = f"""
    SELECT m.item_id AS id, m.tier, m.type, s.text, s.at AS timestamp, m.learned_at, m.external_id,
        m.agent, s.speaker, m.conversation, m.position, m.day, m.project_id, s.session_id, m.title,
        m.certainty, m.impact, m.accesses, m.origin_kind, m.origin_id, s.private_to,
        CASE WHEN isempty(s.valid) THEN s.at ELSE upper(s.valid) END AS valid_until,
        CASE WHEN m.tier NOT IN ('L1', 'document') THEN (
            SELECT json_agg(json_build_object(
                'kind', i.kind, 'id', i.item_id, 'external_id', o.external_id) ORDER BY i.at)
            FROM memory_sources l JOIN memory_items o ON o.item_id = l.source_id
                JOIN {index.ITEMS} i ON i.item_id = l.source_id
            WHERE l.item_id = m.item_id AND {index.OPEN_TO_USER}) END AS sources,
        CASE WHEN m.tier = 'L1' AND s.private_to IS NULL THEN (
            SELECT json_build_object('source_id', source_id, 'title', title) FROM {sources.NAMES} n
            WHERE (n.project_id, n.conversation) = (m.project_id, m.conversation)) END AS brought,
        CASE WHEN s.private_to IS NOT NULL THEN true
             WHEN m.tier = 'L1' THEN m.day IS NOT NULL
             WHEN m.tier IN ('L2', 'L3') AND {LEARNED} OR m.agent = 'distillation'
             THEN ({_HAS_DATED_ORIGIN})
             ELSE true END AS dated
    FROM {JOINED}"""
_OWN_COLUMNS = """item_id, tier, type, agent, title, origin_kind, origin_id, external_id,
    conversation, position, day, certainty, impact, fingerprints"""


def add(tx: Tx, role: access.Role, place: Place, items: Sequence[NewItem]) -> None:
    """Store the items. A known one gets the new text, and is due to be digested again."""
    if not items:
        return
    for tier in {item.tier for item in items}:
        access.require(role, "write", tier)
    index.add(tx, [_indexed(place, item) for item in items])
    tx.run(
        f"""INSERT INTO memory_items (project_id, {_OWN_COLUMNS})
            SELECT %s, {_OWN_COLUMNS} FROM jsonb_populate_recordset(NULL::memory_items, %s)
            ON CONFLICT (item_id) DO UPDATE SET fingerprints = excluded.fingerprints,
                title = excluded.title, type = excluded.type, digested = false""",
        (place.project_id, jsonb([{**vars(item), "text": None} for item in items])),
    )
    for item in items:
        link(tx, item.item_id, item.derived_from, derived=True)


def link(tx: Tx, item_id: UUID, source_ids: Collection[UUID], *, derived: bool) -> None:
    if source_ids:
        tx.run(
            """INSERT INTO memory_sources SELECT %s, item_id, %s FROM memory_items
               WHERE item_id = ANY(%s) ON CONFLICT DO NOTHING""",
            (item_id, derived, list(source_ids)),
        )


def select(tx: Tx, tuning: Tuning, where: str, params: Mapping[str, Any]) -> list[MemoryItem]:
    """The items that meet a condition on `m` and `s`, which may end with an order and a limit.

    Each names only the sources that `params["user"]` may see: a decision's may be a private turn.
    """
    return [_item(tuning, row) for row in tx.rows(f"{_SELECT} WHERE {where}", params)]


def by_ids(tx: Tx, tuning: Tuning, scope: Scope, ids: Collection[UUID]) -> list[MemoryItem]:
    where = f"m.item_id = ANY(%(ids)s) AND {IN_SCOPE} ORDER BY s.at, m.position"
    return select(tx, tuning, where, scope.params | {"ids": list(ids)})


def get(tx: Tx, tuning: Tuning, scope: Scope, item_id: UUID) -> MemoryItem:
    for item in by_ids(tx, tuning, scope, [item_id]):
        return item
    raise NotFound("Memory holds no such item.")


def listed(
    tx: Tx,
    tuning: Tuning,
    scope: Scope,
    window: Window,
    *,
    tiers: Collection[ItemTier],
    type: str | None = None,
    with_past: bool = False,
) -> Page[MemoryItem]:
    """The latest learned first."""
    keys = page(
        tx,
        _Key,
        # Sorted first and looked up one by one: a plain join reads every turn of the project.
        f"""SELECT m.item_id, m.learned_at FROM (
                SELECT item_id, project_id, type, learned_at FROM memory_items
                WHERE (project_id = ANY(%(projects)s) OR project_id IS NULL)
                  AND tier = ANY(%(tiers)s) ORDER BY learned_at DESC, item_id DESC OFFSET 0) m,
                LATERAL (SELECT * FROM {index.ITEMS} i WHERE item_id = m.item_id LIMIT 1) s
            WHERE {index.OPEN_TO_USER} AND (%(past)s OR {HOLDS})
              AND (%(type)s::text IS NULL OR m.type = %(type)s)""",
        scope.params | {"tiers": list(tiers), "type": type, "past": with_past},
        window,
        by=("learned_at", "item_id"),
    )
    where = "m.item_id = ANY(%(ids)s) ORDER BY m.learned_at DESC, m.item_id DESC"
    ids = [key.item_id for key in keys.items]
    return Page(items=select(tx, tuning, where, scope.params | {"ids": ids}), next=keys.next)


def unchanged(tx: Tx, items: Sequence[MemoryItem]) -> bool:
    """Whether all of them still exist as they were when they were read."""
    rows = tx.rows(
        f"SELECT item_id, text, {HOLDS} AS holds FROM {index.ITEMS} s WHERE item_id = ANY(%s)",
        ([item.id for item in items],),
    )
    now = {(row["item_id"], row["text"], row["holds"]) for row in rows}
    return now == {(item.id, item.text, item.valid_until is None) for item in items}


def forgotten(tx: Tx, place: Place, fingerprints: Collection[UUID]) -> set[UUID]:
    """Those of the ids and fingerprints that were forgotten here, or for the whole project."""
    return set(
        tx.values(
            f"""SELECT fingerprint FROM memory_tombstones
                WHERE fingerprint = ANY(%(marks)s) AND {index.OPEN_TO_USER}""",
            place.params | {"marks": list(fingerprints)},
        )
    )


def existing(tx: Tx, ids: Collection[UUID]) -> set[UUID]:
    return set(tx.values("SELECT item_id FROM memory_items WHERE item_id = ANY(%s)", (list(ids),)))


def mark_digested(tx: Tx, ids: Collection[UUID]) -> None:
    tx.run("UPDATE memory_items SET digested = true WHERE item_id = ANY(%s)", (list(ids),))


def count_access(tx: Tx, scope: Scope, ids: Collection[UUID]) -> int:
    return tx.run(
        f"""UPDATE memory_items m SET accesses = accesses + 1 FROM {index.ITEMS} s
            WHERE m.item_id = ANY(%(ids)s) AND s.item_id = m.item_id
              AND m.project_id = ANY(%(projects)s) AND {index.OPEN_TO_USER}""",
        scope.params | {"ids": list(ids)},
    )


class _Key(DeferredModel):
    item_id: UUID


def _indexed(place: Place, item: NewItem) -> Item:
    return Item(
        item_id=item.item_id,
        private_to=place.private_to,
        kind=KIND_OF[item.tier],
        text=item.text,
        at=item.at,
        project_id=place.project_id,
        session_id=place.session_id,
        speaker=item.speaker,
        conversation=item.conversation,
        position=item.position,
    )


def _item(tuning: Tuning, row: dict[str, Any]) -> MemoryItem:
    of_ledger = row["type"] in ("decision", "constraint")
    origin = [{"kind": row["origin_kind"], "id": row["origin_id"]}] if row["origin_kind"] else []
    row["sources"] = origin + (row["sources"] or [])
    row["ref"] = row["title"] if of_ledger else None
    row |= row["brought"] or {}
    row["title"] = row["title"] or row["conversation"] or row["type"].capitalize()
    if row["tier"] == "L2":
        row["ciar"] = ciar.calculate(
            tuning,
            row["certainty"],
            row["impact"],
            (datetime.now(UTC) - row["timestamp"]).total_seconds() / 86_400,
            row["accesses"],
            in_force=of_ledger and row["valid_until"] is None,
        )
    return MemoryItem.model_validate(row)

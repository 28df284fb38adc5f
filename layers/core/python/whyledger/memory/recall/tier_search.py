"""Searching the tiers together: the index ranks by relevance, and CIAR nudges."""

import logging
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

import psycopg

from whyledger import limits
from whyledger.errors import Invalid, Unavailable
from whyledger.memory import catch_up, store
from whyledger.memory.backend import Backend
from whyledger.memory.items import KIND_OF, LEDGER, ItemTier, MemoryItem, Recall
from whyledger.memory.tiers import ciar
from whyledger.memory.tuning import Tuning
from whyledger.projects.access import Access
from whyledger.search.items import Found, Scope
from whyledger.sources import passages

log = logging.getLogger(__name__)

OUTAGES = (Unavailable, psycopg.Error)

_SPARE_HITS = 10
# How many of the newest items a search waits to have embedded. Others are found by their words
# meanwhile, so it waits for fewer unless it goes by vectors alone or looks for a similar decision.
_FRESH_ITEMS, _FEW_FRESH_ITEMS = 32, 8
# Items without a CIAR of their own. A summary yields to the fact that it repeats.
_STANDING: dict[ItemTier, float] = {"L1": 0.5, "document": 0.5, "L3": 0, "L4": 0}


@dataclass(frozen=True)
class Query:
    scope: Scope
    text: str
    tiers: Collection[ItemTier]
    top_k: int
    min_ciar: float | None = None
    as_of: datetime | None = None
    passage_chars: int = 0


def checked_count(count: int) -> int:
    if not 1 <= count <= limits.TOP_K:
        raise Invalid(f"Ask for between 1 and {limits.TOP_K} results.")
    return count


def refresh(backend: Backend, scope: Scope, *, embed: bool = False) -> list[str]:
    """Take in what has just been said and decided. Returns what an answer must say it lacks."""
    try:
        was_behind = catch_up.run(backend.db, backend.tuning, scope)
        if scope.user_id and (was_behind or embed):
            limit = _FRESH_ITEMS if embed else _FEW_FRESH_ITEMS
            with suppress(Unavailable):  # the search itself reports an embedder that is down
                backend.index.embed_pending(scope.user_id, limit=limit, wait=False)
    except OUTAGES as error:
        log.warning("Memory could not catch up (%s)", type(error).__name__)
        return ["latest changes"]
    return []


def refresh_decisions(backend: Backend, access: Access) -> None:
    """All that a search of decisions needs. A command waits for it, so turns are left."""
    try:
        catch_up.ledger_only(backend.db, backend.tuning, access.project_id)
        with suppress(Unavailable):
            backend.index.embed_pending(
                access.user_id, limit=_FRESH_ITEMS, wait=False, conversation=LEDGER
            )
    except OUTAGES as error:
        log.warning("Memory could not catch up (%s)", type(error).__name__)


def search(backend: Backend, query: Query) -> Recall:
    """If the tiers cannot be searched together, those that can be searched alone answer."""
    try:
        return _search(backend, query)
    except OUTAGES as error:
        if len(query.tiers) == 1 or isinstance(error, Unavailable):
            raise
        log.warning("Searching all tiers failed (%s); trying each", type(error).__name__)
        items, missing, around = [], [], []
        for tier in query.tiers:
            try:
                found = _search(backend, replace(query, tiers=[tier]))
            except OUTAGES:
                found = Recall(items=[], missing=[tier])
            items += found.items
            missing += found.missing
            around += found.passages
        if set(query.tiers) <= set(missing):
            raise
    items.sort(key=lambda item: -item.relevance)
    return Recall(items=items[: query.top_k], missing=list(dict.fromkeys(missing)), passages=around)


def load(backend: Backend, scope: Scope, found: Found) -> dict[UUID, MemoryItem]:
    """The items that were hit, with their scores."""
    ids = [hit.item_id for hit in found.hits]
    if not ids:
        return {}
    with backend.db.autocommit() as tx:
        items = {item.id: item for item in store.by_ids(tx, backend.tuning, scope, ids)}
    for hit in found.hits:
        if item := items.get(hit.item_id):
            item.score, item.relevance = hit.score, hit.relevance
    return items


def _search(backend: Backend, query: Query) -> Recall:
    wanted = query.top_k + _SPARE_HITS
    while True:
        found = backend.index.search(
            query.scope,
            query.text,
            kinds=[KIND_OF[tier] for tier in query.tiers],
            top_k=wanted,
            as_of=query.as_of,
            # Passages are of the sources as they are now.
            run_chars=query.passage_chars if "L1" in query.tiers and not query.as_of else 0,
        )
        items = load(backend, query.scope, found)
        hits = [h for h in found.hits if h.item_id in items and _passes(items[h.item_id], query)]
        if len(hits) >= query.top_k or len(found.hits) < wanted:
            break
        wanted *= 8
    for hit in hits:
        _nudge(backend.tuning, items[hit.item_id])
    ranked = sorted((items[hit.item_id] for hit in hits), key=lambda item: -item.score)
    around = passages.load(backend.db, query.scope, found.runs, query.text, query.passage_chars)
    quoted = {turn.turn_id for passage in around for turn in passage.turns}
    apart = [item for item in ranked[: query.top_k] if item.id not in quoted]
    return Recall(items=apart, missing=list(found.missing), passages=around)


def _passes(item: MemoryItem, query: Query) -> bool:
    if query.as_of and item.timestamp > query.as_of:  # an episode that has grown since
        return False
    return not (query.min_ciar and item.ciar and item.ciar.score < query.min_ciar)


def _nudge(tuning: Tuning, item: MemoryItem) -> None:
    item.score *= ciar.rank_factor(tuning, item.ciar.score if item.ciar else _STANDING[item.tier])

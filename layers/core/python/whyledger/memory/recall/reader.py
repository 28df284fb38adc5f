"""Every way of reading one user's memory. Call them outside any transaction."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from whyledger import limits
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window
from whyledger.errors import Invalid
from whyledger.ledger import decisions
from whyledger.ledger.decisions import Decision
from whyledger.memory import store
from whyledger.memory.backend import Backend
from whyledger.memory.engines import synthesis
from whyledger.memory.items import (
    LEDGER,
    TIERS,
    ItemTier,
    KnowledgeType,
    MemoryItem,
    Recall,
    Tier,
)
from whyledger.memory.recall import tier_search
from whyledger.memory.tiers import access, facts, graph, lineage, turns
from whyledger.projects.access import Access, access_to, granted
from whyledger.search.items import RELATED, Scope

_SYNTHESIS_ITEMS = 10


@dataclass(frozen=True)
class MemoryReader:
    """Whose memory it is, and who is using it, are fixed here and never taken from a call.

    Each call is granted its access afresh, so one that is kept shows nothing after a removal.
    """

    backend: Backend
    user_id: str
    project_id: UUID | None = None
    conversation: str = "default"
    agent: str = "agent"
    role: access.Role = "memory"
    session_id: UUID | None = None
    turn_id: UUID | None = None

    def search(
        self,
        query: str,
        tiers: Collection[ItemTier] | None = None,
        top_k: int = 10,
        min_ciar: float | None = None,
        as_of: datetime | None = None,
        *,
        passage_chars: int = 0,
    ) -> Recall:
        """By default, every tier that this role may read. `min_ciar` filters facts.

        With `passage_chars`, the sources' best turns come as passages of that much text in all.
        """
        tier_search.checked_count(top_k)
        readable, scope = self._readable(tiers), self._scope()
        lacking = tier_search.refresh(self.backend, scope)
        asked = tier_search.Query(scope, query, readable, top_k, min_ciar, as_of, passage_chars)
        found = tier_search.search(self.backend, asked)
        found.missing += lacking
        return found

    def passages(self, query: str, top_k: int = 8) -> Recall:
        """What research may quote: sources, documents, facts, chats and shared knowledge."""
        tiers: list[ItemTier] = ["document", "L1", "L2", "L4"]
        found = self.search(query, tiers, limits.TOP_K, passage_chars=limits.PASSAGE_CHARS)
        original = [
            item
            for item in found.related()
            if item.type not in ("command", "reply") and (item.tier, item.agent) != ("L4", "ledger")
        ]
        runs = found.passages[: max(top_k // 2, top_k - len(original))]
        return Recall(items=original[: top_k - len(runs)], missing=found.missing, passages=runs)

    def decisions_about(self, text: str, limit: int = 5) -> list[Decision]:
        """Those in force, best first. A replaced decision's words lead to its replacement."""
        return self._decisions(text, limit)[:limit]

    def recent_turns(self, limit: int | None = None) -> list[MemoryItem]:
        """The end of this conversation's active window, oldest first."""
        tuning = self.backend.tuning
        most = min(limit or tuning.window_turns, tuning.window_turns)
        return self._turns(most, timedelta(hours=tuning.window_hours))

    def history(self) -> list[MemoryItem]:
        return self._turns(None, None)

    def nearest_turns(self, query: str, top_k: int = 10) -> Recall:
        """This conversation's turns, by their vectors alone."""
        scope = self._fresh_scope("L1", embed=True)
        found = self.backend.index.nearest(
            scope, query, conversation=self.conversation, top_k=top_k
        )
        items = tier_search.load(self.backend, scope, found)
        hit = [items[each.item_id] for each in found.hits if each.item_id in items]
        return Recall(items=hit, missing=list(found.missing))

    def context(self, query: str) -> Recall:
        """The latest turns, and the best of each other tier that this role may read."""
        tuning, items, missing = self.backend.tuning, [], []
        shares: dict[ItemTier, int] = {
            "L1": tuning.block_turns,
            "L2": tuning.block_facts,
            "L3": tuning.block_episodes,
            "L4": tuning.block_knowledge,
        }
        for tier in self._readable(None):
            try:
                if tier == "L1":
                    items += self.recent_turns(shares[tier])
                else:
                    found = self.search(query, [tier], min(shares[tier], limits.TOP_K))
                    items += found.related()
                    missing += found.missing
            except tier_search.OUTAGES:
                missing.append(tier)
        return Recall(items=items, missing=list(dict.fromkeys(missing)))

    def get(self, item_id: UUID) -> MemoryItem:
        scope = self._scope()
        with self.backend.db.autocommit() as tx:
            item = store.get(tx, self.backend.tuning, scope, item_id)
        access.require(self.role, "read", item.tier)
        return item

    def sources_of(self, item_id: UUID) -> list[MemoryItem]:
        """The items of memory that this one names as its sources, oldest first."""
        scope = self._fresh_scope()
        self.get(item_id)
        with self.backend.db.autocommit() as tx:
            ids = lineage.sources_of(tx, item_id)
            sources = store.by_ids(tx, self.backend.tuning, scope, ids)
        return [each for each in sources if access.allows(self.role, "read", each.tier)]

    def listed(
        self,
        tiers: Collection[Tier],
        window: Window,
        *,
        type: str | None = None,
        with_past: bool = False,
    ) -> Page[MemoryItem]:
        readable, scope = self._readable(tiers), self._fresh_scope()
        with self.backend.db.autocommit() as tx:
            return store.listed(
                tx,
                self.backend.tuning,
                scope,
                window,
                tiers=readable,
                type=type,
                with_past=with_past,
            )

    def strongest_facts(self, min_ciar: float = 0, limit: int = 10) -> list[MemoryItem]:
        scope = self._fresh_scope("L2")
        with self.backend.db.autocommit() as tx:
            return facts.strongest(tx, self.backend.tuning, scope, min_ciar, limit)

    def related_entities(
        self, entity: str, depth: int = 1, as_of: datetime | None = None
    ) -> list[graph.Edge]:
        self._fresh_scope("L3")
        with self.backend.db.autocommit() as tx:
            return graph.around(tx, self._access(tx), entity, depth, as_of)

    def knowledge(
        self, query: str, types: Collection[KnowledgeType] = (), top_k: int = 10
    ) -> Recall:
        found = self.search(query, ["L4"], limits.TOP_K)
        items = [item for item in found.related() if not types or item.type in types]
        return Recall(items=items[:top_k], missing=found.missing)

    def synthesize(
        self, question: str, types: Collection[KnowledgeType] = ()
    ) -> synthesis.Synthesis:
        found = self.knowledge(question, types, _SYNTHESIS_ITEMS)
        with self.backend.db.autocommit() as tx:
            member = self._access(tx)
        return synthesis.answer(self.backend, member, question, found)

    @property
    def _project(self) -> UUID:
        if self.project_id is None:
            raise Invalid("That needs a project: use MemorySystem.of_project or of_session.")
        return self.project_id

    def _readable(self, tiers: Collection[ItemTier] | None) -> list[ItemTier]:
        for tier in tiers or ():
            access.require(self.role, "read", tier)
        return [t for t in dict.fromkeys(tiers or TIERS) if access.allows(self.role, "read", t)]

    def _access(self, tx: Tx) -> Access:
        return access_to(tx, self.user_id, self._project)

    def _scope(self) -> Scope:
        with self.backend.db.autocommit() as tx:
            return Scope.of(granted(tx, self.user_id, self.project_id))

    def _fresh_scope(self, *reading: ItemTier, embed: bool = False) -> Scope:
        """The scope, with what has just been said and decided in it taken in."""
        self._readable(reading)
        scope = self._scope()
        tier_search.refresh(self.backend, scope, embed=embed)
        return scope

    def _turns(self, limit: int | None, within: timedelta | None) -> list[MemoryItem]:
        self._fresh_scope("L1")
        with self.backend.db.autocommit() as tx:
            tuning = self.backend.tuning
            return turns.latest(tx, tuning, self._access(tx), self.conversation, limit, within)

    def _decisions(self, text: str, limit: int) -> list[Decision]:
        """The related ones, and a few more than `limit`."""
        self._readable(["L2"])
        with self.backend.db.autocommit() as tx:
            member = self._access(tx)
        tier_search.refresh_decisions(self.backend, member)
        # CIAR would change no rank: every decision in force scores 1.
        found = self.backend.index.search(
            Scope.of([member]),
            text,
            conversation=LEDGER,
            kinds=["fact"],
            top_k=limit + 5,
        )
        related = [hit.item_id for hit in found.hits if hit.relevance >= RELATED]
        if not related:
            return []
        with self.backend.db.autocommit() as tx:
            known = decisions.by_ids(tx, member, related)
        held = {each.decision_id: each for each in known if each.status == "active"}
        return [held[key] for key in related if key in held]

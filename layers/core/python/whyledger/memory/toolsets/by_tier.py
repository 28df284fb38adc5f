"""Tools that each reach one tier."""

from typing import Literal

from strands import tool

from whyledger.db.paging import Window
from whyledger.memory.items import FactType, KnowledgeType, NewFact
from whyledger.memory.recall.tier_search import checked_count
from whyledger.memory.toolsets.base import Tools
from whyledger.models.prompt_text import block, quoted


class ByTier(Tools):
    @tool
    def l1_get_recent_turns(self, limit: int = 10) -> str:
        """Get this conversation's latest turns, oldest first.

        Args:
            limit: How many.
        """
        return self._show(self.memory.recent_turns(checked_count(limit)))

    @tool
    def l1_append_turn(self, text: str) -> str:
        """Add your own words to this conversation. They can be found, and never become facts.

        Args:
            text: What to add.
        """
        return self._note(text)

    @tool
    def l2_search_facts(self, query: str, top_k: int = 10, min_ciar: float = 0) -> str:
        """Search facts and decisions.

        Args:
            query: What to look for.
            top_k: How many results, at most 50.
            min_ciar: 0 to 1: leave out facts that score lower.
        """
        return self._show_related(self.memory.search(query, ["L2"], top_k, min_ciar))

    @tool
    def l2_store_fact(
        self,
        text: str,
        certainty: float,
        impact: float,
        type: FactType = "fact",
        corrects: str | None = None,
    ) -> str:
        """Store a fact that the user stated, if it is sure and weighty enough.

        Args:
            text: One statement that stands alone, with dates written out.
            certainty: 0 to 1: how sure it is.
            impact: 0 to 1: how much it matters to the project.
            type: What kind of statement it is.
            corrects: The id of a fact that this puts out of date.
        """
        fact = NewFact(text=text, type=type, certainty=certainty, impact=impact)
        return self._store(fact, corrects)

    @tool
    def l2_get_by_ciar(self, min_ciar: float = 0.6, limit: int = 20) -> str:
        """List the facts whose CIAR score is at least a value, highest first.

        Args:
            min_ciar: 0 to 1.
            limit: How many, at most 50.
        """
        return self._show(self.memory.strongest_facts(min_ciar, checked_count(limit)))

    @tool
    def l3_search_episodes(self, query: str, top_k: int = 5) -> str:
        """Search the summaries of past days.

        Args:
            query: What to look for.
            top_k: How many results, at most 50.
        """
        return self._show_related(self.memory.search(query, ["L3"], top_k))

    @tool
    def l3_query_graph(self, entity: str, depth: Literal[1, 2, 3] = 1) -> str:
        """List how a person, system, ticket or decision relates to others.

        Args:
            entity: Its name, such as PAY-142 or D-7.
            depth: How many steps to follow.
        """
        edges = self.memory.related_entities(entity, depth)
        facts = {edge.fact_id for edge in edges}
        self.memory.announce("recall", f"Relations recalled: {len(edges)}", facts)
        listed = (
            quoted("relation", f"{e.subject} {e.predicate} {e.object}", fact=e.fact_id)
            for e in edges
        )
        return block("memory", *listed) or "Memory knows no relations of that entity."

    @tool
    def l4_search_knowledge(self, query: str, type: KnowledgeType | None = None) -> str:
        """Search distilled and shared knowledge.

        Args:
            query: What to look for.
            type: Only knowledge of this type.
        """
        return self._show_related(self.memory.knowledge(query, [type] if type else []))

    @tool
    def l4_get_by_type(self, type: KnowledgeType, limit: int = 20) -> str:
        """List the latest knowledge of one type.

        Args:
            type: Which.
            limit: How many, at most 50.
        """
        return self._show(
            self.memory.listed(["L4"], Window(limit=checked_count(limit)), type=type).items
        )

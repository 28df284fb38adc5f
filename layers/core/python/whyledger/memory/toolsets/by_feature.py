"""Tools for CIAR, synthesis and running the engines."""

from strands import tool

from whyledger.errors import Invalid
from whyledger.memory.items import KnowledgeType
from whyledger.memory.recall.tier_search import checked_count
from whyledger.memory.tiers import ciar
from whyledger.memory.toolsets.base import Tools, item_id
from whyledger.models.prompt_text import block, quoted


class ByFeature(Tools):
    @tool
    def ciar_calculate(
        self, certainty: float, impact: float, age_days: float = 0, accesses: int = 0
    ) -> str:
        """Work out a CIAR score, with every factor.

        Args:
            certainty: 0 to 1.
            impact: 0 to 1.
            age_days: Days since it became true.
            accesses: How often it has been used.
        """
        if not (0 <= certainty <= 1 and 0 <= impact <= 1 and age_days >= 0 and accesses >= 0):
            raise Invalid("Certainty and impact lie between 0 and 1; the others are not negative.")
        tuning = self.memory.backend.tuning
        return ciar.calculate(tuning, certainty, impact, age_days, accesses).model_dump_json()

    @tool
    def ciar_explain(self, fact_id: str) -> str:
        """Show every factor of a stored fact's CIAR score.

        Args:
            fact_id: The fact's id.
        """
        if factors := self.memory.get(item_id(fact_id)).ciar:
            return factors.model_dump_json()
        raise Invalid("Only facts have a CIAR score.")

    @tool
    def ciar_get_top_facts(self, limit: int = 10) -> str:
        """List the facts with the highest CIAR scores.

        Args:
            limit: How many, at most 50.
        """
        return self._show(self.memory.strongest_facts(0, checked_count(limit)))

    @tool
    def ciar_mark_used(self, fact_ids: list[str]) -> str:
        """Say which recalled facts your answer relied on, which keeps them from fading.

        Args:
            fact_ids: Their ids.
        """
        return f"Marked as used: {self.memory.mark_used([item_id(each) for each in fact_ids])}."

    @tool
    def synthesize_knowledge(self, question: str, types: list[KnowledgeType] | None = None) -> str:
        """Answer a question from distilled knowledge, showing where that disagrees with itself.

        Args:
            question: The question.
            types: Only knowledge of these types.
        """
        made = self.memory.synthesize(question, types or [])
        conflicts = (
            quoted("conflict", each.about, between=" ".join(map(str, each.item_ids)))
            for each in made.conflicts or ()
        )
        sources = self._show(made.sources, made.missing)
        return block("synthesis", quoted("answer", made.answer), *conflicts, sources)

    @tool
    def extract_facts(self) -> str:
        """Extract facts now from this project's turns that have not been read yet."""
        if not self.memory.backend.has_model:
            return "Extraction needs a model. Decisions and constraints become facts without one."
        return self._digest("extract", consolidate=False)

    @tool
    def consolidate_session(self) -> str:
        """Extract facts now, and sum up the new ones as episodes."""
        return self._digest("consolidate", consolidate=True)

    def _digest(self, operation: str, *, consolidate: bool) -> str:
        self.memory.digest(consolidate=consolidate)
        status = self.memory.status()
        report = f"Memory's work left: {status.pending} pending, {status.failed} failed."
        self.memory.announce(operation, report)
        return report

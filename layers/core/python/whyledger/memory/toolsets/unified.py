"""The three tools that most agents need."""

from datetime import datetime

from pydantic import TypeAdapter
from strands import tool

from whyledger.memory.items import FactType, NewFact, Tier
from whyledger.memory.recall import block
from whyledger.memory.tiers import ciar
from whyledger.memory.toolsets.base import Tools
from whyledger.moments import AsOf

_AS_OF: TypeAdapter[datetime] = TypeAdapter(AsOf)


class Unified(Tools):
    @tool
    def memory_query(
        self,
        query: str,
        tiers: list[Tier] | None = None,
        top_k: int = 10,
        as_of: str | None = None,
    ) -> str:
        """Search this project's memory: past conversations, meetings, facts and decisions.

        Args:
            query: What to look for, in words that it may have been said in.
            tiers: L1 turns, L2 facts and decisions, L3 episodes, L4 knowledge. By default all.
            top_k: How many results, at most 50.
            as_of: An ISO time, or a date for that day's end, to ask what held then instead of now.
        """
        moment = _AS_OF.validate_python(as_of) if as_of else None
        chars = int(self.memory.backend.tuning.block_chars * block.PASSAGE_SHARE)
        found = self.memory.search(query, tiers, top_k, as_of=moment, passage_chars=chars)
        return self._show_related(found)

    @tool
    def memory_store(
        self,
        text: str,
        type: FactType = "fact",
        certainty: float = 1,
        impact: float = 0.8,
        corrects: str | None = None,
    ) -> str:
        """Remember something that the user said. Not for decisions, nor for what you recalled.

        It becomes a lasting fact if it is sure and weighty enough, else a conversation's note.

        Args:
            text: One statement that stands alone, with dates written out.
            type: What kind of statement it is.
            certainty: 0 to 1: how sure it is.
            impact: 0 to 1: how much it matters to the project.
            corrects: The id of a fact that this puts out of date.
        """
        fact = NewFact(text=text, type=type, certainty=certainty, impact=impact)
        if corrects or ciar.admits(self.memory.backend.tuning, certainty, impact):
            return self._store(fact, corrects)
        return self._note(text)

    @tool
    def get_context_block(self, query: str) -> str:
        """Get the latest turns together with the facts, episodes and knowledge on a subject.

        Args:
            query: The subject.
        """
        found = self.memory.context(query)
        return self._show(found.items, found.missing)

"""This memory as a store for Strands' `MemoryManager`."""

from asyncio import to_thread
from typing import Any
from uuid import uuid4

from strands.memory import AddMessagesContext, MemoryEntry, MemoryStore, SearchOptions
from strands.types.content import Message

from whyledger import limits
from whyledger.errors import Invalid
from whyledger.memory.items import NewFact
from whyledger.memory.system import MemorySystem
from whyledger.memory.tiers import access
from whyledger.search import wording

_SHOWN = {"id", "tier", "type", "timestamp", "speaker", "ref", "score"}


class WhyLedgerStore(MemoryStore):
    """With `extraction`, the agent's conversation is kept as turns, and facts are drawn from it."""

    def __init__(
        self, memory: MemorySystem, *, name: str = "whyledger", extraction: bool = False
    ) -> None:
        self._memory = memory
        self._instance = uuid4()
        self.name = name
        self.description = "A project's decisions with their reasons, facts and conversations."
        self.max_search_results = 10
        self.writable = access.allows(memory.role, "write", "L2")
        self.extraction = extraction

    async def search(self, query: str, options: SearchOptions | None = None) -> list[MemoryEntry]:
        top_k = (options or {}).get("max_search_results") or self.max_search_results or 10
        found = await to_thread(self._memory.search, query, top_k=min(top_k, limits.TOP_K))
        return [
            MemoryEntry(item.text, metadata=item.model_dump(mode="json", include=_SHOWN))
            for item in found.related()
        ]

    async def add(self, content: str, metadata: dict[str, Any] | None = None) -> None:
        """`metadata` may give the fact's `type`, `certainty` and `impact`."""
        fact = NewFact.model_validate({**(metadata or {}), "text": content})
        stored = await to_thread(self._memory.store_fact, fact)
        if stored.item_id is None:
            raise Invalid(f"The fact was not stored ({stored.outcome}).", code=stored.outcome)

    async def add_messages(
        self, messages: list[Message], context: AddMessagesContext | None = None
    ) -> None:
        # Strands may send a batch again, under the same numbers.
        numbers = (context and context.sequence_numbers) or [uuid4().int for _ in messages]
        for number, message in zip(numbers, messages, strict=True):
            parts = (part.get("text", "") for part in message["content"])
            if text := wording.without_recalled("\n".join(parts)).strip():
                await to_thread(
                    self._memory.append_turn,
                    text,
                    speaker=message["role"],
                    from_agent=message["role"] != "user",
                    external_id=str(wording.identity(self._instance, number, text)),
                )

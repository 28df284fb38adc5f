"""What all the memory tools share: how they store, and how they answer."""

from collections.abc import Sequence
from uuid import UUID

from whyledger.errors import Invalid
from whyledger.memory.items import MemoryItem, NewFact, Recall
from whyledger.memory.recall import block
from whyledger.memory.system import MemorySystem
from whyledger.sources.passages import Passage

_OUTCOMES = {
    "stored": "Stored as fact {id}.",
    "repeat": "Memory holds this already, as {id}.",
    "below_threshold": "Not stored: certainty times impact is too low for a fact.",
    "forgotten": "Not stored: the user has had this forgotten.",
}


class Tools:
    def __init__(self, memory: MemorySystem) -> None:
        self.memory = memory

    def _show(
        self,
        items: Sequence[MemoryItem],
        missing: Sequence[str] = (),
        passages: Sequence[Passage] = (),
    ) -> str:
        ids = [item.id for item in items] + [t.turn_id for each in passages for t in each.turns]
        self.memory.announce("recall", f"Items recalled: {len(items) + len(passages)}", ids)
        return block.render(items, missing, self.memory.backend.tuning.block_chars, passages)

    def _show_related(self, found: Recall) -> str:
        return self._show(found.related(), found.missing, found.passages)

    def _store(self, fact: NewFact, corrects: str | None) -> str:
        stored = self.memory.store_fact(fact, item_id(corrects) if corrects else None)
        if stored.item_id and stored.outcome == "stored":
            self.memory.announce("store", "Stored a fact", [stored.item_id])
        return _OUTCOMES[stored.outcome].format(id=stored.item_id)

    def _note(self, text: str) -> str:
        turn_id = self.memory.append_turn(text, speaker=self.memory.agent, from_agent=True)
        self.memory.announce("store", "Noted in this conversation", [turn_id])
        return f"Noted in this conversation as {turn_id}."


def item_id(text: str) -> UUID:
    try:
        return UUID(text)
    except ValueError:
        raise Invalid("Give the `id` of an item that memory showed you.") from None

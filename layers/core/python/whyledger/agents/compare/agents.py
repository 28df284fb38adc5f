"""One flow (load state, retrieve, answer, save) and three ways to retrieve."""

import time
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from importlib.resources import files
from typing import ClassVar, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from whyledger.errors import NotFound
from whyledger.memory.items import ItemTier, MemoryItem, Place, Recall
from whyledger.memory.recall import block as memory_block
from whyledger.memory.system import MemorySystem
from whyledger.models.prompt_text import block, quoted

AgentType = Literal["memory", "rag", "full_context"]

_TOP_K = 10
_CARRIED_OVER = 3
_MEMORY_CHARS = 16_000


class Retrieved(BaseModel):
    id: UUID
    tier: ItemTier
    score: float


class Metadata(BaseModel):
    agent_type: AgentType
    retrieved: list[Retrieved]
    missing: list[str] = Field(description="Parts of memory that could not contribute.")
    prompt_chars: int
    retrieval_ms: float
    model_ms: float


class Answer(BaseModel):
    response: str
    metadata: Metadata


class Health(BaseModel):
    agent_type: AgentType
    missing: list[str] = Field(description="Empty when the agent has all that it needs.")


class ComparedAgent(ABC):
    """Its memory has the role of its name, so the access table bounds what it can reach."""

    name: ClassVar[AgentType]

    def __init__(self, conversation: MemorySystem) -> None:
        self.memory = replace(conversation, agent=self.name, role=self.name)

    def process_turn(self, message: str, at: datetime) -> Answer:
        from whyledger.models.runner import ask  # imports Strands

        started = time.perf_counter()
        recalled = self.retrieve_context(message)
        system = (files(__package__) / "prompt.md").read_text(encoding="utf-8")
        said = quoted("message", message, date=f"{at:%Y-%m-%d %H:%M}")
        prompt = f"{self._shown(recalled)}\n{said}".strip()
        retrieved = time.perf_counter()
        backend = self.memory.backend
        with backend.counted("chat", Place(self.memory.project_id, self.memory.user_id)):
            response = ask(backend.settings, system, prompt)
        metadata = Metadata(
            agent_type=self.name,
            retrieved=[Retrieved(id=i.id, tier=i.tier, score=i.score) for i in recalled.items],
            missing=recalled.missing,
            prompt_chars=len(system) + len(prompt),
            retrieval_ms=round((retrieved - started) * 1000, 1),
            model_ms=round((time.perf_counter() - retrieved) * 1000, 1),
        )
        self._save_state(recalled)
        return Answer(response=response, metadata=metadata)

    @abstractmethod
    def retrieve_context(self, query: str) -> Recall:
        """What the model will be shown."""

    def health_check(self) -> Health:
        model = [] if self.memory.backend.has_model else ["model"]
        return Health(agent_type=self.name, missing=model + self.retrieve_context("health").missing)

    def _shown(self, recalled: Recall) -> str:
        in_order = sorted(recalled.items, key=lambda turn: turn.position or 0)
        turns = (
            quoted("turn", turn.text, speaker=turn.speaker, date=f"{turn.timestamp:%Y-%m-%d %H:%M}")
            for turn in in_order
        )
        return block("turns", *turns)

    def _save_state(self, recalled: Recall) -> None:  # noqa: B027
        """Only the memory agent has state."""


class MemoryAgent(ComparedAgent):
    """All four tiers in a bounded prompt. Its state is what it last recalled, for follow-ups."""

    name = "memory"

    def retrieve_context(self, query: str) -> Recall:
        tiers, earlier = self.memory.context(query), self.memory.search(query, ["L1"], _TOP_K)
        items = {item.id: item for item in [*self._load_state(), *tiers.items, *earlier.items]}
        missing = list(dict.fromkeys(tiers.missing + earlier.missing))
        return Recall(items=list(items.values()), missing=missing)

    def _shown(self, recalled: Recall) -> str:
        in_order = sorted(recalled.items, key=lambda item: item.position or 0)
        return memory_block.render(in_order, recalled.missing, _MEMORY_CHARS)

    def _load_state(self) -> list[MemoryItem]:
        note, items = self.memory.state.read("recalled"), []
        for item_id in note.value.split() if note else []:
            with suppress(NotFound):
                items.append(self.memory.get(UUID(item_id)))
        return [item for item in items if item.valid_until is None]

    def _save_state(self, recalled: Recall) -> None:
        best = sorted(recalled.related(), key=lambda item: -item.relevance)[:_CARRIED_OVER]
        self.memory.state.write("recalled", " ".join(str(item.id) for item in best))


class RagAgent(ComparedAgent):
    """One vector search over the conversation's turns."""

    name = "rag"

    def retrieve_context(self, query: str) -> Recall:
        nearest = self.memory.nearest_turns(query, _TOP_K)
        if nearest.missing:  # no embedder: words are the next best thing, and the result says so
            nearest.items = self.memory.search(query, ["L1"], _TOP_K).items
        return nearest


class FullContextAgent(ComparedAgent):
    """The whole history, every turn."""

    name = "full_context"

    def retrieve_context(self, query: str) -> Recall:
        return Recall(items=self.memory.history())


AGENTS: dict[AgentType, type[ComparedAgent]] = {
    "memory": MemoryAgent,
    "rag": RagAgent,
    "full_context": FullContextAgent,
}

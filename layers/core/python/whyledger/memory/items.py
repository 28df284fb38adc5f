"""What goes into memory and what comes out of it."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import Field, field_serializer

from whyledger import limits
from whyledger.deferred import DeferredModel
from whyledger.memory.tiers.ciar import Ciar
from whyledger.search.items import NEAR_BEST, RELATED, Kind
from whyledger.sources.passages import Passage

Tier = Literal["L1", "L2", "L3", "L4"]
ItemTier = Literal["L1", "L2", "L3", "L4", "document"]
FactType = Literal["fact", "requirement", "preference", "event", "risk", "metric"]
KnowledgeType = Literal["summary", "insight", "pattern", "recommendation", "rule"]
SourceKind = Literal[Kind, "entry", "session", "import", "artifact", "agent", "file"]

TIERS: tuple[Tier, ...] = ("L1", "L2", "L3", "L4")
KIND_OF: dict[ItemTier, Kind] = {
    "L1": "turn",
    "L2": "fact",
    "L3": "episode",
    "L4": "knowledge",
    "document": "passage",
}
BEFORE_REASON = "\nReason: "
LEDGER = "ledger"
"""The `conversation` under which decisions are indexed, so that they can be searched alone."""
Share = Annotated[float, Field(ge=0, le=1)]


class NewFact(DeferredModel):
    text: limits.Summary
    type: FactType = "fact"
    certainty: Share = 1
    impact: Share = 0.8


class Imported(DeferredModel):
    imported: int
    skipped: int = Field(description="Turns that were known already, or had been forgotten.")


class ItemSource(DeferredModel):
    kind: SourceKind
    id: str
    external_id: str | None = None


class MemoryItem(DeferredModel):
    id: UUID
    tier: ItemTier
    type: str
    text: str
    timestamp: datetime = Field(description="When it was said, or became true.")
    dated: bool = Field(default=True, description="If not, `timestamp` is null in an answer.")
    valid_until: datetime | None = Field(description="When it ceased to hold, if it has.")
    learned_at: datetime
    external_id: str | None
    sources: list[ItemSource]
    title: str
    ref: str | None = Field(description="Set if it is a decision or constraint of the ledger.")
    agent: str | None
    speaker: str | None
    conversation: str | None
    position: int | None
    day: date | None = Field(description="A turn's date where it was spoken, if that is known.")
    project_id: UUID | None = Field(description="Null for domain knowledge.")
    private_to: str | None = Field(description="Null if every member of the project sees it.")
    session_id: UUID | None
    source_id: UUID | None = Field(default=None, description="Set if it is a turn of a source.")
    ciar: Ciar | None = None
    score: float = Field(default=0, description="Orders the results of one search.")
    relevance: float = Field(default=0, description="How much of the query it matches, 0–1.")

    @field_serializer("timestamp")
    def _if_dated(self, timestamp: datetime) -> datetime | None:
        """What has no date is kept under the time of its import, which must not pass for one."""
        return timestamp if self.dated else None


class Recall(DeferredModel):
    """Items, best first, and the parts of memory that could not contribute."""

    items: list[MemoryItem]
    missing: list[str] = []
    passages: list[Passage] = Field(default=[], description="Their turns are not among the items.")

    def related(self) -> list[MemoryItem]:
        """The answer to a question, or to a long message, may hold few of its words itself."""
        return [x for x in self.items if x.relevance >= RELATED or x.score >= NEAR_BEST]


@dataclass(frozen=True)
class Place:
    """Whose an item is: one person's, else its project's. Domain knowledge has no project."""

    project_id: UUID | None
    private_to: str | None = None
    session_id: UUID | None = None

    @property
    def params(self) -> dict[str, Any]:
        return {"project": self.project_id, "user": self.private_to}

    def holds(self, item: MemoryItem) -> bool:
        return (item.project_id, item.private_to) == (self.project_id, self.private_to)


@dataclass(frozen=True)
class NewItem:
    item_id: UUID
    tier: ItemTier
    type: str
    text: str
    at: datetime
    agent: str | None = None
    title: str | None = None
    origin_kind: SourceKind | None = None
    origin_id: str | None = None
    external_id: str | None = None
    speaker: str | None = None
    conversation: str | None = None
    position: int | None = None
    day: date | None = None
    certainty: float | None = None
    impact: float | None = None
    fingerprints: tuple[UUID, ...] = ()
    derived_from: tuple[UUID, ...] = ()


def conversation_of(session_id: UUID) -> str:
    return f"session:{session_id}"

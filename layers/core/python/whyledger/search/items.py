"""What goes into the index and what comes out of it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

Kind = Literal["turn", "fact", "episode", "knowledge", "passage"]

# Marks on the scale of `Hit.relevance`.
RELATED = 0.3
SIMILAR = 0.5


@dataclass(frozen=True)
class Item:
    """Valid from `at` on. With no user it is everyone's; with no project, all of its user's."""

    item_id: UUID
    user_id: str | None
    kind: Kind
    text: str
    at: datetime
    project_id: UUID | None = None
    session_id: UUID | None = None
    speaker: str | None = None
    conversation: str | None = None
    position: int | None = None


@dataclass(frozen=True)
class Hit:
    """`score` orders the hits of one search; `relevance` means the same in every search."""

    item_id: UUID
    kind: Kind
    text: str
    at: datetime
    speaker: str | None
    conversation: str | None
    position: int | None
    project_id: UUID | None
    session_id: UUID | None
    score: float
    relevance: float
    replaces: tuple[UUID, ...] = ()


@dataclass(frozen=True)
class Found:
    """Hits, best first, and the parts of search that could not contribute."""

    hits: list[Hit]
    missing: tuple[str, ...] = ()

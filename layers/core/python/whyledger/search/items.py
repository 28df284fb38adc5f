"""What goes into the index and what comes out of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, Self
from uuid import UUID

from whyledger.projects.access import Access

Kind = Literal["turn", "fact", "episode", "knowledge", "passage", "view"]

# Marks on the scale of `Hit.relevance`.
RELATED = 0.3
SIMILAR = 0.5
# On the scale of `Hit.score`: a hit this near the best of its search is related too.
NEAR_BEST = 0.5


@dataclass(frozen=True)
class Scope:
    """What may be read: domain knowledge, the projects' shared items, and the person's in them."""

    user_id: str | None
    project_ids: tuple[UUID, ...]
    views: bool = False
    """The views of decisions, in place of all other items."""

    @classmethod
    def of(cls, accesses: Sequence[Access]) -> Self:
        """From one person's access, just granted."""
        user_id = accesses[0].user_id if accesses else None
        return cls(user_id, tuple(sorted(each.project_id for each in accesses)))

    @classmethod
    def shared(cls, access: Access) -> Self:
        """What every member of the project may read."""
        return cls(None, (access.project_id,))

    @classmethod
    def of_decisions(cls, accesses: Sequence[Access]) -> Self:
        return cls(None, cls.of(accesses).project_ids, views=True)

    @property
    def params(self) -> dict[str, Any]:
        return {"user": self.user_id, "projects": list(self.project_ids), "views": self.views}


@dataclass(frozen=True)
class Item:
    """Valid from `at` on. It is one person's, else its project's, else domain knowledge."""

    item_id: UUID
    private_to: str | None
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
class Run:
    """Consecutive turns of one conversation. `relevance` is that of the best of them."""

    turn_ids: tuple[UUID, ...]
    best_turn_id: UUID
    relevance: float


@dataclass(frozen=True)
class Found:
    """Hits, best first, and the parts of search that could not contribute."""

    hits: list[Hit]
    missing: tuple[str, ...] = ()
    runs: Sequence[Run] = ()

"""What a ledger entry is. Payloads are stored, so reshaping one needs a migration."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID, uuid4

from pydantic import Field

from whyledger.deferred import DeferredModel
from whyledger.ledger.parts import Text

EntryType = Literal[
    "decision",
    "constraint",
    "artifact_created",
    "artifact_updated",
    "research_finding",
    "child_agent_result",
    "plan_created",
    "plan_updated",
    "user_clarification",
    "context_injection",
    "checkpoint",
]
EntrySource = Literal["user", "child_agent", "orchestrator"]
StepStatus = Literal["pending", "in_progress", "completed", "skipped", "failed"]


class Note(DeferredModel):
    """Worth recording, but no change to the working context."""

    op: Literal["note"] = "note"


class Injected(DeferredModel):
    """The preferences that a session started with."""

    op: Literal["injected"] = "injected"
    preferences: list[UUID] = []


class Planned(DeferredModel):
    """A new plan in place of any earlier one, a new intent, or both."""

    op: Literal["planned"] = "planned"
    intent: str | None = None
    steps: list[str] = []


class StepMoved(DeferredModel):
    op: Literal["step"] = "step"
    step_id: int
    status: StepStatus
    outcome_summary: str | None = None


class Citation(DeferredModel):
    title: str
    url: str | None = None


class Cited(DeferredModel):
    """A citation as it is stored. A source from outside WhyLedger has no `passage_id`."""

    title: Text
    url: str | None = None
    passage_id: UUID | None = None


class Found(DeferredModel):
    op: Literal["found"] = "found"
    sources: list[Cited] = []


class Checkpoint(DeferredModel):
    op: Literal["checkpoint"] = "checkpoint"
    turn_count: int


Payload = Annotated[
    Note | Injected | Planned | StepMoved | Found | Checkpoint, Field(discriminator="op")
]


class Options(DeferredModel):
    presented: list[str]
    selected: str


class NewEntry(DeferredModel):
    entry_id: UUID = Field(default_factory=uuid4)
    entry_type: EntryType
    summary: str
    source: EntrySource = "user"
    scope: str = "general"
    reasoning: str | None = None
    raw_options: Options | None = None
    artifact_ids: list[UUID] = []
    jira_keys: list[str] = []
    related_entries: list[UUID] = []
    child_agent: str | None = None
    payload: Payload = Note()


class Entry(NewEntry):
    session_id: UUID
    sequence_num: int
    timestamp: datetime
    promoted_to_ltm: bool = False
    ltm_record_id: str | None = None

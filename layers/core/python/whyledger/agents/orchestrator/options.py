"""What a guided option does when it is picked. Reshaping one needs a migration."""

from datetime import date, datetime
from typing import Annotated, Literal
from uuid import UUID

from pydantic import BaseModel, Field, TypeAdapter

from whyledger.delegation.briefs import ArtifactType
from whyledger.ledger.decisions import Kind


class Record(BaseModel):
    do: Literal["record"] = "record"
    summary: str
    kind: Kind | None = None
    """None means a decision, or the kind of what it supersedes."""
    reasoning: str | None = None
    scope: str | None = None
    tags: list[str] | None = None
    supersedes: UUID | None = None
    alternatives: list[str] = []
    """All that was offered, this one included."""
    answers: UUID | None = None
    """The open question that this settles."""


class Propose(BaseModel):
    do: Literal["propose"] = "propose"
    summary: str
    reasoning: str | None = None


class RecordPassage(BaseModel):
    do: Literal["record_passage"] = "record_passage"
    source_id: UUID
    turn_id: UUID


class Replace(BaseModel):
    do: Literal["replace"] = "replace"
    decision_id: UUID
    old_id: UUID


class Retract(BaseModel):
    do: Literal["retract"] = "retract"
    decision_id: UUID
    reasoning: str | None = None
    revisit_on: date | None = None
    after: UUID | None = None
    """The changed decision that it rested on, whose other dependants are then listed again."""


class Keep(BaseModel):
    do: Literal["keep"] = "keep"
    decision_id: UUID
    decision_ids: list[UUID]
    changed_in: int | None = None
    reasoning: str | None = None
    in_place_of_change: bool = False
    """While this is on offer, the PM's next message may be what replaces the decision."""


class AskChange(BaseModel):
    do: Literal["ask_change"] = "ask_change"
    decision_id: UUID
    decision_ids: list[UUID]
    changed_in: int


class KeepBoth(BaseModel):
    do: Literal["keep_both"] = "keep_both"
    decision_id: UUID
    old_ids: list[UUID]


class Tag(BaseModel):
    do: Literal["tag"] = "tag"
    decision_id: UUID
    tag: str


class Restore(BaseModel):
    do: Literal["restore"] = "restore"
    decision_id: UUID
    reasoning: str | None = None


class Undo(BaseModel):
    """Take a recording back. A late click never takes back a retraction instead."""

    do: Literal["undo"] = "undo"
    decision_id: UUID
    reasoning: str | None = None


class GiveReason(BaseModel):
    do: Literal["give_reason"] = "give_reason"
    decision_id: UUID
    reasoning: str
    """Blank removes the reason."""


class SkipReason(BaseModel):
    """Only in replies that an earlier release stored."""

    do: Literal["skip_reason"] = "skip_reason"
    decision_id: UUID


class Ask(BaseModel):
    do: Literal["ask"] = "ask"
    text: str
    tags: list[str] = []


class Resolve(BaseModel):
    do: Literal["resolve"] = "resolve"
    question_id: UUID
    answer: str | None = None


class Refresh(BaseModel):
    do: Literal["refresh"] = "refresh"
    artifact_id: UUID
    action: Literal["revise", "keep"]
    version: int
    versions: dict[UUID, int] = {}
    changed_in: int = 0
    """These two say which decisions the PM was shown, and in what state."""


class Draft(BaseModel):
    """A draft that the PM was asked about: it exists already, or no decision has its tag."""

    do: Literal["draft"] = "draft"
    artifact_type: ArtifactType
    title: str
    instructions: str | None = None
    plan_step: int | None = None
    tags: list[str] = []
    since: datetime | None = None
    if_exists: Literal["separate", "ask", "next_version"]


class Revise(BaseModel):
    do: Literal["revise"] = "revise"
    artifact_id: UUID
    version: int
    instructions: str


class SearchOutside(BaseModel):
    do: Literal["search_outside"] = "search_outside"
    question: str
    plan_step: int | None = None


class Prefer(BaseModel):
    do: Literal["prefer"] = "prefer"
    value: str
    category: str | None = None
    preference: str | None = None


class UndoPreference(BaseModel):
    do: Literal["undo_preference"] = "undo_preference"
    preference_id: UUID


class KeepPreferences(BaseModel):
    do: Literal["keep_preferences"] = "keep_preferences"
    preference_id: UUID


class ReplacePreference(BaseModel):
    do: Literal["replace_preference"] = "replace_preference"
    preference_id: UUID
    old_id: UUID


class UndoAll(BaseModel):
    """Take back what one message recorded. Each decision has the version that the PM was shown."""

    do: Literal["undo_all"] = "undo_all"
    versions: dict[UUID, int]
    reasons: dict[UUID, int] = {}
    """Earlier decisions that the message gave a reason."""


class Several(BaseModel):
    do: Literal["several"] = "several"
    actions: list["Action"]


class Decline(BaseModel):
    do: Literal["decline"] = "decline"
    reply: str = "Nothing was changed."


Action = Annotated[
    Record
    | Propose
    | RecordPassage
    | Replace
    | Retract
    | Keep
    | AskChange
    | KeepBoth
    | Tag
    | Restore
    | Undo
    | GiveReason
    | SkipReason
    | Ask
    | Resolve
    | Refresh
    | Draft
    | Revise
    | SearchOutside
    | Prefer
    | UndoPreference
    | KeepPreferences
    | ReplacePreference
    | UndoAll
    | Several
    | Decline,
    Field(discriminator="do"),
]
Several.model_rebuild()
ACTION: TypeAdapter[Action] = TypeAdapter(Action)

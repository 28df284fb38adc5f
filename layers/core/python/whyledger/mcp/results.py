"""What the tools answer. Each is a part of what the API shows, with nothing of anyone's chats."""

from datetime import date, datetime
from typing import Literal, Self
from uuid import UUID

from pydantic import BaseModel, Field

from whyledger.answers.why.answer import Match
from whyledger.ledger import decisions
from whyledger.projects.access import Role
from whyledger.publishing.remote import Remote
from whyledger.sources import passages


class Project(BaseModel):
    project_id: UUID
    name: str
    role: Role


class Projects(BaseModel):
    projects: list[Project]


class Quotation(BaseModel):
    ref: str
    title: str
    quote: str


class Decision(BaseModel):
    ref: str = Field(description="Its reference within its project, such as D-7.")
    project_id: UUID
    kind: decisions.Kind
    summary: str
    reasoning: str | None = Field(description="Null if no reason was recorded. Do not guess one.")
    rejected_options: list[str]
    scope: str = Field(description="`out_of_scope` means that the summary names what is excluded.")
    tags: list[str]
    status: decisions.Status = Field(description="Only `active` is in force.")
    ended_because: str | None
    decided_at: datetime
    decided_by: str | None
    recorded_by_name: str
    source: Quotation | None = Field(description="The words that it was taken from.")

    @classmethod
    def of(cls, decision: decisions.Decision, **more: object) -> Self:
        return cls.model_validate(vars(decision) | more, from_attributes=True)


class Decisions(BaseModel):
    decisions: list[Decision]
    next: str | None = Field(description="Pass it as `cursor` for the next page.")


class Answer(Decision):
    match: Match = Field(description="`maybe` is a guess from similar words.")
    earlier: list[Decision] = Field(description="What it replaced, the latest first.")
    in_its_place: Decision | None = Field(description="What is in force instead of it.")


class Passage(BaseModel):
    ref: str = Field(description="The meeting's or document's reference, such as S-3.")
    project_id: UUID
    title: str
    held_on: date | None
    text: str

    @classmethod
    def of(cls, passage: passages.Passage) -> Self:
        return cls.model_validate(passage, from_attributes=True)


class AnsweredQuestion(BaseModel):
    ref: str
    text: str
    answer: str | None


class Why(BaseModel):
    decisions: list[Answer] = Field(description="Best first. Empty if none bears on it.")
    questions: list[AnsweredQuestion]
    passages: list[Passage] = Field(description="Where it was discussed.")


class DocumentMatch(BaseModel):
    artifact_id: UUID = Field(description="For `get_document`.")
    title: str
    text: str


class Found(BaseModel):
    decisions: list[Answer]
    documents: list[DocumentMatch]
    passages: list[Passage]


class Document(BaseModel):
    artifact_id: UUID
    project_id: UUID
    artifact_type: str
    title: str
    version: int
    status: str = Field(description="Only `approved` and `published` have a person's approval.")
    external_url: str | None
    outdated_by: list[str] = Field(description="Decisions that it rests on and that have changed.")
    content: str = Field(description="Markdown.")
    next_offset: int | None = Field(description="If there is more, pass it as `offset`.")


class Ground(Decision):
    certain: bool = Field(description="False if the story cites nothing, so all in force is given.")
    change: Literal["none", "reworded", "replaced", "withdrawn"] = Field(
        description="What has become of it since the ticket's text was written."
    )
    as_written: str | None = Field(description="If reworded: its summary at that time.")
    in_its_place: Decision | None
    still_holds: bool = Field(description="The PM has seen the change, and kept the text.")


class Wording(BaseModel):
    title: str
    story: str = Field(description="Markdown.")
    criteria: list[str]
    points: int | float | None = None


class Newer(Wording):
    version: int
    status: str = Field(description="The document's. In `review`, nobody has approved it yet.")


class Ticket(Wording):
    """Its text is as it was last published or adopted."""

    key: str = Field(description="Its present one, if it has moved.")
    url: str | None
    project_id: UUID
    artifact_id: UUID = Field(description="The document that it was published from.")
    kind: str
    epic: str | None
    stories: list[str] = Field(description="An epic's, by key.")
    in_jira: Remote | None = Field(
        description="Its status and assignee, as of the latest sync. Null before the first."
    )
    removed: bool = Field(
        description="The PM has taken it out of the backlog. Ask before you work."
    )
    follows: str | None = Field(description="The ticket that built an earlier form of this story.")
    followed_by: str | None = Field(description="The ticket that has the story since it changed.")
    decisions: list[Ground]
    more_decisions: list[str] = Field(description="References that did not fit; ask `why`.")
    changed_since: bool = Field(description="A decision behind it has changed. Read `change`.")
    newer: Newer | None = Field(
        description="Set if the document now words it otherwise, by an edit there or in Jira."
    )


class Proposed(BaseModel):
    proposal_id: UUID
    status: str = Field(
        description="`open` waits for the PM. `skipped` repeats what is on record. "
        "Proposed again, it may be `confirmed` or `dismissed`."
    )
    repeats: str | None = Field(description="The summary of what it repeats.")


class Asked(BaseModel):
    ref: str
    open: bool
    answer: str | None = Field(description="Set if it was asked and answered before.")

"""What an answer holds."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from whyledger.answers.artifact_views import Impact
from whyledger.deferred import DeferredModel
from whyledger.ledger.decisions import Decision, DecisionRef
from whyledger.ledger.questions import QuestionState
from whyledger.sources.passages import Passage

Match = Literal["sure", "maybe"]

MOST_DECISIONS = 3


class StillHolds(DeferredModel):
    """Someone kept the decision, though others had changed or resembled it, or put it back."""

    at: datetime
    by: str
    by_name: str
    reasoning: str | None
    beside: list[DecisionRef] = Field(description="Empty if it was put back in force.")


class Explained(Decision):
    match: Match
    project: str
    earlier: list[Decision] = Field(description="All that it replaced, the latest first.")
    in_its_place: Decision | None = Field(description="What is in force instead, if anything.")
    still_holds: list[StillHolds]
    resting: list[Impact] = Field(description="The documents, pages and issues that rest on it.")


class ResolvedQuestion(QuestionState):
    match: Match
    project: str
    project_id: UUID


class Subject(DeferredModel):
    """The document, page, story or issue that the question named."""

    artifact_id: UUID
    project_id: UUID
    title: str
    others: list[DecisionRef] = Field(description="What it rests on beyond the first three.")


class NamedSource(DeferredModel):
    """The source that the question named by its reference."""

    source_id: UUID
    project_id: UUID
    ref: str
    title: str
    others: list[DecisionRef] = Field(description="What was decided in it beyond the first three.")


class WhyAnswer(DeferredModel):
    decisions: list[Explained] = Field([], description="At most three, best first.")
    passages: list[Passage] = Field([], description="Where it was said or discussed.")
    questions: list[ResolvedQuestion] = Field(
        [], description="Those whose answer was not recorded as a decision."
    )
    subject: Subject | None = None
    source: NamedSource | None = None

    @property
    def sure(self) -> list[Explained]:
        return [each for each in self.decisions if each.match == "sure"]

    @property
    def is_sure(self) -> bool:
        return bool(self.sure) or any(each.match == "sure" for each in self.questions)

    @property
    def is_empty(self) -> bool:
        return not (
            self.decisions or self.questions or self.passages or self.subject or self.source
        )

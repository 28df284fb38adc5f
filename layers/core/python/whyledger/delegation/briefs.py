"""What a writer or the researcher is told, and what it answers. Children have no database."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Literal, Self
from uuid import UUID

from whyledger import moments
from whyledger.deferred import DeferredModel
from whyledger.delegation.skills import Skill

TemplateType = Literal[
    "prd", "technical_spec", "user_stories", "research_summary", "epic", "general"
]
"""The types that a writer drafts. Code writes the others."""
ArtifactType = Literal[TemplateType, "decision_log", "status_update"]


class Replaced(DeferredModel):
    ref: str
    summary: str


class DecidedIn(DeferredModel):
    ref: str


class DecisionBrief(DeferredModel):
    ref: str
    kind: Literal["decision", "constraint"]
    summary: str
    reasoning: str | None = None
    scope: str = "general"
    decided_at: datetime
    rejected_options: list[str] = []
    replaces: list[Replaced] = []
    source: DecidedIn | None = None
    tags: list[str] = []
    covered: bool = True
    """False if it is outside the document's tags, and given only because a text cites it."""

    @property
    def decided_on(self) -> date:
        return moments.day_of(self.decided_at)


class Dropped(DeferredModel):
    """A decision that was retracted, or deferred if it has a day to revisit it."""

    ref: str
    summary: str
    reasoning: str | None = None
    """Why it was dropped, not why it was made."""
    revisit_on: date | None = None
    is_new: bool = True
    """False if an earlier version was told of it, so that a line which the PM deleted stays so."""


class AnsweredQuestion(DeferredModel):
    ref: str = ""
    question: str
    answer: str | None = None
    """None if there is none, or if a decision now speaks for it."""
    is_new: bool = True
    """The text under revision lists it, and does not have this answer yet."""


class Passage(DeferredModel):
    """One turn of a meeting, or one paragraph of a document, that the project holds."""

    ref: str
    """Its source's, such as S-3."""
    title: str
    kind: str
    held_on: date | None = None
    speaker: str | None = None
    heading: str | None = None
    text: str
    quotable: bool = True
    """False if it is on another subject, or an ended decision came from it. A model can tell."""


class Change(DeferredModel):
    """A decision that the text rests on, and that was replaced, retracted or amended."""

    ref: str
    summary: str
    """As it was worded when the text was written."""
    replaced_by: str | None = None
    """The decision now in force in its place: `ref` itself if amended, None if retracted."""
    sections: list[str] = []


class Source(DeferredModel):
    """A document, passage or finding to work from."""

    title: str
    text: str
    kind: str = "document"
    """An artifact type, `finding`, `decision`, `memory` or `mcp`."""
    url: str | None = None
    passage_id: UUID | None = None
    """Set for research, so that what it quotes can be tied to the passage."""


class InlineComment(DeferredModel):
    line: int
    comment: str


class Revision(DeferredModel):
    content: str
    feedback: str | None = None
    inline_comments: list[InlineComment] = []
    changes: list[Change] = []
    newer: list[str] = []
    """The decisions that it did not cover when it was written."""
    uncovered: list[str] = []
    """Those that it covered then, and covers no more."""
    rescoped: list[str] = []
    """Those whose scope has changed since."""
    forgotten: list[str] = []
    """The lines that cite something which has been forgotten, or edited out of its source."""
    typed_lines: list[str] | None = None
    """The lines that the PM wrote (see `typed_lines`). If None, any line may be the PM's."""


def typed_lines(versions: Iterable[tuple[str, bool]]) -> list[str]:
    """The last version's lines that began with the PM. Give (content, by the PM), oldest first."""
    by_pm: dict[str, bool] = {}
    lines: list[str] = []
    for content, typed in versions:
        lines = [line.strip() for line in content.splitlines()]
        by_pm = dict.fromkeys(lines, typed) | by_pm
    return [line for line in dict.fromkeys(lines) if line and by_pm[line]]


class WritingBrief(DeferredModel):
    artifact_type: ArtifactType
    title: str
    project: str
    project_brief: str | None = None
    intent: str | None = None
    instructions: str | None = None
    decisions: list[DecisionBrief] = []
    """The decisions and constraints in force."""
    dropped: list[Dropped] = []
    open_questions: list[str] = []
    """Each ends with its reference: `(Q-2)`."""
    answered_questions: list[AnsweredQuestion] = []
    preferences: list[str] = []
    shared_context: dict[str, str] = {}
    template: str | None = None
    """The PM's own template, in place of the built-in one."""
    sources: list[Source] = []
    passages: list[Passage] = []
    revision: Revision | None = None


class Writing(DeferredModel):
    content: str
    change_summary: str
    left_out: list[str] = []
    """The decisions that it was to cover, and does not cite."""
    store_context: dict[str, str] = {}


class ResearchBrief(DeferredModel):
    question: str
    may_search_outside: bool = True
    project_brief: str | None = None
    decisions: list[DecisionBrief] = []
    passages: list[Source] = []
    preferences: list[str] = []
    shared_context: dict[str, str] = {}


class Finding(DeferredModel):
    summary: str
    sources: list[Source] = []


class Paragraph(DeferredModel):
    markdown: str
    passage_ids: list[UUID] = []
    """The passages that it quotes or cites."""
    by_model: bool = False

    @classmethod
    def citing(cls, markdown: str, sources: Iterable[Source], *, by_model: bool = False) -> Self:
        ids = [each.passage_id for each in sources if each.passage_id]
        return cls(markdown=markdown, passage_ids=ids, by_model=by_model)


class Research(DeferredModel):
    paragraphs: list[Paragraph]
    findings: list[Finding] = []
    searched_outside: bool = False
    could_search_outside: bool = False
    """It has servers, which its brief did not let it use."""
    store_context: dict[str, str] = {}

    @property
    def answer(self) -> str:
        return "\n\n".join(each.markdown for each in self.paragraphs)


WRITE_DOCUMENT = Skill("confluence", "write", "Draft or revise a document.", WritingBrief, Writing)
WRITE_BACKLOG = Skill("jira", "write", "Draft or revise stories or an epic.", WritingBrief, Writing)
RESEARCH = Skill("research", "research", "Answer a question with sources.", ResearchBrief, Research)

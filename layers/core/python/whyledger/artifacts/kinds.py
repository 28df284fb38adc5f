"""What follows from an artifact's type."""

from dataclasses import dataclass
from typing import Literal

from whyledger.delegation.briefs import (
    WRITE_BACKLOG,
    WRITE_DOCUMENT,
    ArtifactType,
    Writing,
    WritingBrief,
)
from whyledger.delegation.skills import Skill

PublishTarget = Literal["confluence", "jira", "none"]


@dataclass(frozen=True)
class Kind:
    word: str
    """What commands and replies call it."""
    target: PublishTarget
    written_from: tuple[ArtifactType, ...] = ()
    by_code: bool = False
    """It is a report of the ledger, which no model may word."""

    @property
    def writer(self) -> Skill[WritingBrief, Writing]:
        return WRITE_BACKLOG if self.target == "jira" else WRITE_DOCUMENT

    @property
    def author(self) -> str:
        return "ledger" if self.by_code else self.writer.child


KINDS: dict[ArtifactType, Kind] = {
    "prd": Kind("PRD", "confluence", ("research_summary",)),
    "technical_spec": Kind("spec", "confluence", ("prd",)),
    "user_stories": Kind("stories", "jira", ("prd", "technical_spec")),
    "epic": Kind("epic", "jira", ("prd",)),
    "research_summary": Kind("research", "confluence"),
    "general": Kind("document", "confluence"),
    "decision_log": Kind("log", "confluence", by_code=True),
    "status_update": Kind("update", "confluence", by_code=True),
}


def type_called(word: str) -> ArtifactType | None:
    return next((name for name, kind in KINDS.items() if kind.word.lower() == word.lower()), None)

"""Why publishing stopped, and the ways out that the PM has."""

from typing import Any, Literal, Self

from pydantic import Field

from whyledger.atlassian.issue_skills import Transition
from whyledger.atlassian.markers import digest
from whyledger.atlassian.page_skills import Comment
from whyledger.deferred import DeferredModel
from whyledger.errors import WhyLedgerError
from whyledger.publishing.change_notes import lines_of

WayOut = Literal["link", "create", "overwrite", "keep", "comment", "follow_up", "close", "reopen"]


class RequiredField(DeferredModel):
    """Give its value in the target's `fields`, under `field_id` or `name`."""

    field_id: str
    name: str
    value_type: str
    many: bool
    choices: list[str]


class OfferedText(DeferredModel):
    """Exactly what an answer would send."""

    title: str | None
    body: dict[str, Any] = Field(description="An ADF document.")
    text: str = Field(description="The body's words.")

    @classmethod
    def of(cls, title: str | None, body: dict[str, Any]) -> Self:
        return cls(title=title, body=body, text="\n".join(lines_of(body)))


class PublishProblem(DeferredModel):
    """A retry is always possible; `ways_out` are the answers that settle an item besides."""

    code: str
    detail: str
    ways_out: list[WayOut] = []
    required_fields: list[RequiredField] = []
    issue_types: list[str] = []
    comments: list[Comment] = []
    url: str | None = None
    seen: str | None = None
    """A hash of what the PM was shown. An answer holds only while the site still matches it."""
    comment: OfferedText | None = None
    follow_up: OfferedText | None = None
    suggested: WayOut | None = Field(None, description="What suits its status. Never assumed.")
    transitions: list[Transition] = Field([], description="The ways to `reopen` it.")

    def offering(
        self, comment: OfferedText | None, follow_up: OfferedText | None, *, done: bool
    ) -> Self:
        offers: dict[WayOut, OfferedText | None] = {"comment": comment, "follow_up": follow_up}
        ways = [way for way, offer in offers.items() if offer]
        if not ways:
            return self
        words = {"comment": "comment on what changed", "follow_up": "create a follow-up story"}
        return self.model_copy(
            update={
                "comment": comment,
                "follow_up": follow_up,
                "detail": f"{self.detail} You can also {', or '.join(words[x] for x in ways)}.",
                "ways_out": [*self.ways_out, *ways],
                "suggested": ways[-1 if done else 0],
                "seen": f"{self.seen}.{digest([x and x.model_dump() for x in offers.values()])}",
            }
        )

    def still_covers(self, shown: "PublishProblem | None", answer: str | None) -> bool:
        """Whether the issue, and any text that the answer sends, are as the PM was shown them."""
        if shown is None or answer not in self.ways_out:
            return False
        if answer in ("comment", "follow_up"):
            return shown.seen == self.seen
        return (shown.seen or "").partition(".")[0] == (self.seen or "").partition(".")[0]


class Blocked(WhyLedgerError):
    """Publishing cannot go on without the PM."""

    def __init__(self, problem: PublishProblem) -> None:
        super().__init__(problem.detail, code=problem.code)
        self.problem = problem

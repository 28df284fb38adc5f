"""Why publishing stopped, and the ways out that the PM has."""

from typing import Literal

from whyledger.atlassian.page_skills import Comment
from whyledger.deferred import DeferredModel
from whyledger.errors import WhyLedgerError

WayOut = Literal["link", "create", "overwrite", "keep"]


class RequiredField(DeferredModel):
    """Give its value in the target's `fields`, under `field_id` or `name`."""

    field_id: str
    name: str
    value_type: str
    many: bool
    choices: list[str]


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


class Blocked(WhyLedgerError):
    """Publishing cannot go on without the PM."""

    def __init__(self, problem: PublishProblem) -> None:
        super().__init__(problem.detail, code=problem.code)
        self.problem = problem

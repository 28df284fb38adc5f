"""Reading many issues at once: the skills, with what they take and give."""

from typing import Any, Literal

from pydantic import Field

from whyledger.atlassian.skills import Reply
from whyledger.deferred import DeferredModel
from whyledger.delegation.skills import Skill

MOST_FETCHED = 100
"""Jira refuses a bulk fetch of more."""

Category = Literal["not_started", "in_progress", "done"]


class FetchedIssue(DeferredModel):
    issue_id: str
    key: str
    url: str
    level: int
    """1 for an epic, 0 for a story or the like, and -1 for a subtask."""
    status: str
    category: Category
    assignee: str | None
    archived: bool
    marker: str | None
    fields: dict[str, Any]
    """Those that were asked for, as Jira gives them."""

    @property
    def project(self) -> str:
        return self.key.rpartition("-")[0]

    @property
    def parent_id(self) -> str | None:
        return str(parent["id"]) if (parent := self.fields.get("parent")) else None


class IssuesQuery(DeferredModel):
    ids_or_keys: list[str] = Field(min_length=1, max_length=MOST_FETCHED)
    field_ids: list[str]


class FetchedIssues(DeferredModel):
    """An issue that is in neither list is deleted, or hidden from this account."""

    issues: list[FetchedIssue]
    errors: dict[str, str]
    """By id, why Jira could not give an issue this time."""


class SearchQuery(DeferredModel):
    jql: str
    most: int


class FoundIds(DeferredModel):
    ids: list[str]
    """In the query's order. One more than `most` says that there are too many."""


class FilterQuery(DeferredModel):
    filter_id: str


class Filter(DeferredModel):
    name: str
    jql: str


class Nothing(DeferredModel):
    pass


class FieldIds(DeferredModel):
    ids: list[str]


FETCH_ISSUES = Skill(
    "jira", "fetch_issues", "Read up to 100 issues.", IssuesQuery, Reply[FetchedIssues]
)
SEARCH_ISSUES = Skill("jira", "search_issues", "Run a JQL query.", SearchQuery, Reply[FoundIds])
READ_FILTER = Skill("jira", "read_filter", "Read a saved filter.", FilterQuery, Reply[Filter])
FIND_POINTS_FIELDS = Skill(
    "jira", "find_points_fields", "List the fields for story points.", Nothing, Reply[FieldIds]
)

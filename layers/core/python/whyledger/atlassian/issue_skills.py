"""The Jira operations that publishing asks of its writer: plain code, one write per call."""

from typing import Any

from pydantic import Field

from whyledger.atlassian.skills import Lookup, Reply
from whyledger.deferred import DeferredModel
from whyledger.delegation.skills import Skill


class ProjectQuery(DeferredModel):
    key: str


class IssueType(DeferredModel):
    type_id: str
    name: str
    untranslated_name: str
    level: int


class Project(DeferredModel):
    account_id: str
    issue_types: list[IssueType]
    sandbox: bool


class ScreenQuery(DeferredModel):
    project: str
    type_id: str


class Choice(DeferredModel):
    choice_id: str
    label: str


class ScreenField(DeferredModel):
    """A field of a create screen. `required` means that Jira has no default for it either."""

    field_id: str
    name: str
    required: bool
    value_type: str
    many: bool
    custom_type: str | None
    choices: list[Choice]


class Screen(DeferredModel):
    fields: list[ScreenField]


class IssueQuery(DeferredModel):
    key: str
    field_ids: list[str] = Field(default_factory=list)


class MarkerQuery(DeferredModel):
    project: str
    marker: str
    labelled: bool
    within_minutes: int


class IssueRef(DeferredModel):
    key: str
    url: str


class Issue(IssueRef):
    level: int | None
    status: str
    started: bool
    fields: dict[str, Any]


class Transition(DeferredModel):
    """A way to another status. One that takes a resolution is listed once for each."""

    transition_id: str
    resolution_id: str | None = None
    name: str
    """In Jira's words, such as "Done" or "Closed (Won't Do)". No two of an issue's are equal."""


class NewIssue(DeferredModel):
    fields: dict[str, Any]
    marker: str


class IssueUpdate(DeferredModel):
    key: str
    fields: dict[str, Any]


class IssueLink(DeferredModel):
    key: str
    url: str
    title: str


CHECK_PROJECT = Skill(
    "jira", "check_project", "Check a project and list its types.", ProjectQuery, Reply[Project]
)
READ_SCREEN = Skill("jira", "read_screen", "Read a create screen.", ScreenQuery, Reply[Screen])
FIND_ISSUE = Skill(
    "jira", "find_issue", "Find an issue by its marker.", MarkerQuery, Reply[Lookup[IssueRef]]
)
READ_ISSUE = Skill("jira", "read_issue", "Read one issue.", IssueQuery, Reply[Lookup[Issue]])
CREATE_ISSUE = Skill(
    "jira", "create_issue", "Create one issue.", NewIssue, Reply[IssueRef], writes=True
)
UPDATE_ISSUE = Skill(
    "jira", "update_issue", "Edit one issue.", IssueUpdate, Reply[IssueRef], writes=True
)
LINK_ISSUE = Skill("jira", "link_issue", "Link an issue to its PRD.", IssueLink, Reply[IssueRef])

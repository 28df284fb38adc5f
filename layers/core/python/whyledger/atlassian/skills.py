"""The Atlassian operations that the two writers offer: plain code, one item per call."""

from typing import Any, Generic, Literal, TypeVar

from pydantic import Field

from whyledger.deferred import DeferredModel
from whyledger.delegation.skills import Skill
from whyledger.errors import WhyLedgerError

T = TypeVar("T")
Outcome = Literal["refused", "resend", "unknown"]


class SiteFailure(DeferredModel):
    """Why a call did not succeed. Only after `unknown` may the site have changed."""

    outcome: Outcome
    code: str
    cause: str
    retry_after: int | None = None


class SiteError(WhyLedgerError):
    """A `SiteFailure` on its way up the stack; between processes it travels in a `Reply`."""

    def __init__(
        self, outcome: Outcome, code: str, cause: str, retry_after: int | None = None
    ) -> None:
        super().__init__(cause, code=code)
        self.failure = SiteFailure(outcome=outcome, code=code, cause=cause, retry_after=retry_after)


class Reply(DeferredModel, Generic[T]):
    result: T | SiteFailure


class Lookup(DeferredModel, Generic[T]):
    """A search that worked, whether or not it found anything."""

    found: T | None


class SpaceQuery(DeferredModel):
    key: str
    parent_page_id: str | None = None


class Space(DeferredModel):
    space_id: str
    sandbox: bool


class TitleQuery(DeferredModel):
    space_id: str
    title: str


class PageQuery(DeferredModel):
    page_id: str


class Comment(DeferredModel):
    comment_id: str
    selection: str
    text: str


class Page(DeferredModel):
    page_id: str
    space_id: str
    title: str
    version: int
    url: str
    stamp: str | None = None
    created_by_us: bool = False
    open_comments: list[Comment] = Field(default_factory=list)


class NewPage(DeferredModel):
    space_id: str
    parent_page_id: str | None
    title: str
    body: str


class PageUpdate(DeferredModel):
    page_id: str
    replaces_version: int
    title: str
    body: str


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


CHECK_SPACE = Skill(
    "confluence", "check_space", "Check a space and a parent page.", SpaceQuery, Reply[Space]
)
FIND_PAGE = Skill(
    "confluence", "find_page", "Find a page by its title.", TitleQuery, Reply[Lookup[Page]]
)
READ_PAGE = Skill(
    "confluence", "read_page", "Read a page's version and comments.", PageQuery, Reply[Lookup[Page]]
)
CREATE_PAGE = Skill("confluence", "create_page", "Create one page.", NewPage, Reply[Page])
UPDATE_PAGE = Skill("confluence", "update_page", "Replace one page.", PageUpdate, Reply[Page])

CHECK_PROJECT = Skill(
    "jira", "check_project", "Check a project and list its types.", ProjectQuery, Reply[Project]
)
READ_SCREEN = Skill("jira", "read_screen", "Read a create screen.", ScreenQuery, Reply[Screen])
FIND_ISSUE = Skill(
    "jira", "find_issue", "Find an issue by its marker.", MarkerQuery, Reply[Lookup[IssueRef]]
)
READ_ISSUE = Skill("jira", "read_issue", "Read one issue.", IssueQuery, Reply[Lookup[Issue]])
CREATE_ISSUE = Skill("jira", "create_issue", "Create one issue.", NewIssue, Reply[IssueRef])
UPDATE_ISSUE = Skill("jira", "update_issue", "Edit one issue.", IssueUpdate, Reply[IssueRef])
LINK_ISSUE = Skill("jira", "link_issue", "Link an issue to its PRD.", IssueLink, Reply[IssueRef])

WRITES: frozenset[Skill[Any, Any]] = frozenset(
    {CREATE_PAGE, UPDATE_PAGE, CREATE_ISSUE, UPDATE_ISSUE}
)
"""The skills that must not be repeated when nobody knows whether they took effect."""

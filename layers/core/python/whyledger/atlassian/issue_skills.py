"""The Jira operations that publishing asks of its writer: plain code, one write per call."""

from typing import Any

from pydantic import Field

from whyledger.atlassian.skills import Lookup, Reply
from whyledger.deferred import DeferredModel
from whyledger.delegation.skills import Skill

TEAM_POINTS_TYPE = "jsw-story-points"


def is_points_field(name: str, custom_type: str | None) -> bool:
    names = ("story points", "story point estimate")
    return custom_type == TEAM_POINTS_TYPE or name.casefold() in names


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
    default: str | None = None
    """The label of the choice that a new issue gets."""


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
    issue_id: str
    key: str
    url: str


class Issue(IssueRef):
    level: int | None
    status: str
    started: bool
    done: bool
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
    fields: dict[str, Any] = {}
    add_labels: list[str] = []
    remove_labels: list[str] = []


class IssueLink(DeferredModel):
    key: str
    url: str
    title: str


class Done(DeferredModel):
    """The result of a call that has nothing to tell."""


class CommentQuery(DeferredModel):
    key: str
    marker: str


class NewComment(DeferredModel):
    key: str
    body: dict[str, Any]


class LinkTypes(DeferredModel):
    """The site's ids for them."""

    blocks: str | None
    relates: str | None


class NewLink(DeferredModel):
    """`source` blocks, or relates to, `target`. Each is an issue's id or key."""

    type_id: str
    source: str
    target: str


class LinkDeletion(DeferredModel):
    link_id: str


class TransitionQuery(DeferredModel):
    key: str
    to_done: bool


class Transitions(DeferredModel):
    transitions: list[Transition]


class Move(DeferredModel):
    key: str
    transition: Transition


class PointsField(DeferredModel):
    field_id: str
    board_id: int | None = None
    """A board that estimates in this field."""


class Estimate(DeferredModel):
    key: str
    board_id: int
    points: float | None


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
    "jira", "update_issue", "Edit one issue.", IssueUpdate, Reply[Done], writes=True
)
LINK_ISSUE = Skill("jira", "link_issue", "Link an issue to its PRD.", IssueLink, Reply[Done])
FIND_COMMENT = Skill(
    "jira", "find_comment", "Find a comment by its marker.", CommentQuery, Reply[Lookup[Done]]
)
ADD_COMMENT = Skill(
    "jira", "add_comment", "Comment on one issue.", NewComment, Reply[Done], writes=True
)
READ_LINK_TYPES = Skill(
    "jira", "read_link_types", "Read the site's link types.", ProjectQuery, Reply[LinkTypes]
)
ADD_LINK = Skill("jira", "add_link", "Link two issues.", NewLink, Reply[Done])
DELETE_LINK = Skill("jira", "delete_link", "Delete one link.", LinkDeletion, Reply[Done])
READ_TRANSITIONS = Skill(
    "jira", "read_transitions", "List an issue's transitions.", TransitionQuery, Reply[Transitions]
)
MOVE_ISSUE = Skill(
    "jira", "move_issue", "Change one issue's status.", Move, Reply[Done], writes=True
)
FIND_POINTS_FIELD = Skill(
    "jira",
    "find_points_field",
    "Find a project's field for points.",
    ProjectQuery,
    Reply[Lookup[PointsField]],
)
ESTIMATE_ISSUE = Skill(
    "jira", "estimate_issue", "Set points through a board.", Estimate, Reply[Done]
)

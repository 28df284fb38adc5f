"""One step's way to Jira: what the parts that write an issue have in common."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from whyledger.atlassian import issue_skills
from whyledger.atlassian.issue_skills import Issue, IssueQuery, LinkTypes, PointsField, ProjectQuery
from whyledger.atlassian.skills import Reply, SiteError
from whyledger.delegation.skills import Request, Skill
from whyledger.publishing.publications import Row
from whyledger.publishing.targets import JiraTarget
from whyledger.publishing.writer_calls import Writer


@dataclass(frozen=True)
class JiraWriter:
    writer: Writer
    target: JiraTarget
    rows: Mapping[str, Row]
    """The artifact's rows, each as it was last saved."""
    note: Callable[[str], None]
    """Tells the PM, once, when publishing ends."""

    def saved(self, row: Row) -> Row:
        self.writer.save(row)
        return row

    def read(self, key: str, field_ids: Sequence[str] = ()) -> Issue | None:
        query = IssueQuery(key=key, field_ids=list(field_ids))
        return self.writer.ask(issue_skills.READ_ISSUE, query).found

    def tried(self, skill: Skill[Request, Reply[Any]], request: Request, failure: str) -> bool:
        """For a write that is safe to repeat, and that a site may forbid: the stories still go."""
        try:
            self.writer.ask(skill, request)
        except SiteError as error:
            if not is_refusal(error):
                raise
            self.note(f"{failure} {error.detail}")
            return False
        return True

    @cached_property
    def link_types(self) -> LinkTypes:
        try:
            query = ProjectQuery(key=self.target.project)
            return self.writer.ask(issue_skills.READ_LINK_TYPES, query)
        except SiteError as error:
            if not is_refusal(error):
                raise
            return LinkTypes(blocks=None, relates=None)

    @cached_property
    def points_field(self) -> PointsField | None:
        query = ProjectQuery(key=self.target.project)
        return self.writer.ask(issue_skills.FIND_POINTS_FIELD, query).found


def is_refusal(error: SiteError) -> bool:
    """Whether Jira turned down this one request, and would take others."""
    return error.code in ("refused", "forbidden", "not_found", "too_large")

"""Bring one Jira issue up to date. A create is never sent again without the PM's word."""

import math
from datetime import UTC, datetime
from typing import Any

from whyledger.atlassian import issue_skills, markers
from whyledger.atlassian.issue_skills import Issue, IssueRef
from whyledger.atlassian.skills import SiteError
from whyledger.publishing import changes
from whyledger.publishing.fingerprints import EMPTY, fingerprints
from whyledger.publishing.items import Item
from whyledger.publishing.jira_forms import Form
from whyledger.publishing.problems import Blocked, PublishProblem
from whyledger.publishing.publications import Row, Write
from whyledger.publishing.writer_calls import Writer

_CLOCK_SLACK_MINUTES = 10


def send_issue(
    writer: Writer, row: Row, item: Item, parent: str | None, project: str, form: Form
) -> Row:
    """The row once the issue holds `item`. Raises `Blocked` or `SiteError` if it does not yet."""
    if row.problem and row.problem.code == changes.REPLACED:
        raise Blocked(row.problem)
    own = form.own_fields(item, parent)
    write = Write(
        digest=changes.digest(item, parent),
        fields=fingerprints(own),
        labelled=form.labelled,
        at=datetime.now(UTC),
    )
    if row.external_id is None and row.in_doubt:
        row = _looked_for(writer, row, row.in_doubt, project)
    if row.external_id is None:
        new = issue_skills.NewIssue(
            fields=form.new_fields(project, own, row.marker), marker=row.marker
        )
        return _arrived(row, write, writer.write(row, write, issue_skills.CREATE_ISSUE, new))
    if row.holds(write.digest):
        return row
    return _update(writer, row, row.external_id, own, write)


def _looked_for(writer: Writer, row: Row, doubt: Write, project: str) -> Row:
    age = datetime.now(UTC) - (doubt.at or datetime.now(UTC))
    query = issue_skills.MarkerQuery(
        project=project,
        marker=row.marker,
        labelled=doubt.labelled,
        within_minutes=math.ceil(age.total_seconds() / 60) + _CLOCK_SLACK_MINUTES,
    )
    if found := writer.ask(issue_skills.FIND_ISSUE, query).found:
        row = _arrived(row, doubt, found)
        writer.save(row)
    elif row.answer != "create":
        raise SiteError(
            "unknown",
            "not_found_yet",
            "Jira did not answer the request to create it, and its search does not show it yet.",
        )
    return row


def _update(writer: Writer, row: Row, key: str, own: dict[str, Any], write: Write) -> Row:
    earlier = [each.fields for each in (row.written, row.in_doubt) if each]
    # What we once wrote and the document no longer has, such as points, is cleared.
    wanted = {field_id: None for fields in earlier for field_id in fields} | own
    query = issue_skills.IssueQuery(key=key, field_ids=list(wanted))
    issue = writer.ask(issue_skills.READ_ISSUE, query).found
    if issue is None:
        detail = (
            f"Jira has no issue {key} that this account can see. "
            "Link the right issue, or create it anew."
        )
        raise Blocked(PublishProblem(code="missing", detail=detail, ways_out=["link", "create"]))
    theirs, ours = fingerprints(issue.fields), fingerprints(wanted)
    differing = [field_id for field_id in wanted if theirs[field_id] != ours[field_id]]
    if not differing:
        return _arrived(row, write, issue)
    edited = [
        field_id
        for field_id in differing
        if all(fields.get(field_id, EMPTY) != theirs[field_id] for fields in earlier)
    ]
    if theirs.get("parent") == EMPTY and "parent" in edited and _moved(ours, earlier):
        edited.remove("parent")  # deleting an epic empties it, and this is the epic's successor
    if edited or issue.started:
        seen = markers.digest(issue.key, issue.status, theirs, write.digest)
        answer = row.answered(seen)
        if answer == "keep":
            declined = write.model_copy(update={"fields": earlier[0], "declined": True})
            return _arrived(row, declined, issue)
        if answer != "overwrite":
            raise Blocked(_objection(issue, edited, seen))
    update = issue_skills.IssueUpdate(
        key=issue.key, fields={each: wanted[each] for each in differing}
    )
    return _arrived(row, write, writer.write(row, write, issue_skills.UPDATE_ISSUE, update))


def _moved(ours: dict[str, str], earlier: list[dict[str, str]]) -> bool:
    return any(fields.get("parent") != ours["parent"] for fields in earlier)


def _objection(issue: Issue, edited: list[str], seen: str) -> PublishProblem:
    names = ["points" if name.startswith("customfield_") else name for name in edited]
    facts = [f"Someone edited the {' and '.join(names)} of {issue.key} in Jira."] * bool(edited)
    facts += [f"{issue.key} is already {issue.status}."] * issue.started
    return PublishProblem(
        code="edited" if edited else "started",
        detail=" ".join([*facts, "Overwrite it, or keep it as it is in Jira."]),
        ways_out=["overwrite", "keep"],
        url=issue.url,
        seen=seen,
    )


def _arrived(row: Row, write: Write, issue: IssueRef) -> Row:
    return row.but(external_id=issue.key, external_url=issue.url, written=write, in_doubt=None)

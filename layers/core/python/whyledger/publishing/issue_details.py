"""Set what an issue's create screen lacked, and keep its labels and priority up to date.

None of this stops a publish: what Jira refuses, or someone else has set, is left and reported.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from whyledger.atlassian import issue_skills
from whyledger.atlassian.issue_skills import Done, Estimate, Issue, IssueUpdate
from whyledger.atlassian.skills import Reply, SiteError
from whyledger.delegation.skills import Request, Skill
from whyledger.publishing import changes, priorities
from whyledger.publishing.fingerprints import EMPTY, fingerprint
from whyledger.publishing.jira_forms import Form
from whyledger.publishing.jira_writer import JiraWriter
from whyledger.publishing.publications import Row
from whyledger.publishing.tickets import Stated

if TYPE_CHECKING:
    from whyledger.publishing.items import Item


def completed(jira: JiraWriter, row: Row, item: Item, form: Form) -> Row:
    points_field = form.points_field_of(row) if changes.owes_points(item, row) else None
    stated = row.ticket.stated or Stated()
    wanted = [
        *([points_field] if points_field else []),
        *["labels"] * (stated.labels != item.labels),
        *["priority"] * (stated.priority != item.priority),
    ]
    issue = jira.read(row.reference, wanted) if wanted else None
    if issue is None:
        return row
    if points_field:
        row = jira.saved(_with_points(jira, row, issue, item.points, points_field))
    if issue.started and changes.owes_details(item, row):
        jira.note(f"The labels and priority of {issue.key} stay: it is already {issue.status}.")
        return row.with_ticket(stated=item.stated)
    if "labels" in wanted:
        row = jira.saved(_with_labels(jira, row, issue, item.labels, stated))
    if "priority" in wanted:
        row = _with_priority(jira, row, issue, item.priority, form)
    return row


def _with_points(
    jira: JiraWriter, row: Row, issue: Issue, points: float | None, field_id: str
) -> Row:
    assert row.written
    ours, theirs = fingerprint(points), fingerprint(issue.fields[field_id])
    is_estimated = theirs != row.written.fields.get(field_id, EMPTY)
    fields, worded = dict(row.written.fields), dict(row.written.ours)
    if ours != theirs and (is_estimated or (issue.started and row.answer != "overwrite")):
        why = "someone estimated it in Jira" if is_estimated else f"it is already {issue.status}"
        jira.note(f"The story points of {issue.key} were left as they are: {why}.")
        fields[field_id], worded[field_id] = fields.get(field_id, EMPTY), ours
    elif ours == theirs or _set_points(jira, row, points, field_id):
        fields[field_id] = ours
        worded.pop(field_id, None)
    return row.but(written=row.written.model_copy(update={"fields": fields, "ours": worded}))


def _set_points(jira: JiraWriter, row: Row, points: float | None, field_id: str) -> bool:
    """By an edit, or else through a board, which takes no notice of screens."""
    edit = IssueUpdate(key=row.reference, fields={field_id: points})
    refusal = _refusal(jira, issue_skills.UPDATE_ISSUE, edit)
    board = jira.points_field if refusal else None
    if board and board.board_id is not None and board.field_id == field_id:
        estimate = Estimate(key=row.reference, board_id=board.board_id, points=points)
        refusal = _refusal(jira, issue_skills.ESTIMATE_ISSUE, estimate)
    elif refusal:
        refusal += " No board of the project estimates in points."
    if refusal:
        jira.note(f"Story points were not set; the next publish tries again. {refusal}")
    return not refusal


def _refusal(jira: JiraWriter, skill: Skill[Request, Reply[Done]], request: Request) -> str:
    """Any refusal, since a token may lack the scopes for boards alone."""
    try:
        jira.writer.ask(skill, request)
    except SiteError as error:
        if error.failure.outcome != "refused":
            raise
        return error.detail
    return ""


def _with_labels(
    jira: JiraWriter, row: Row, issue: Issue, labels: list[str], before: Stated
) -> Row:
    there, own = issue.fields["labels"] or [], row.ticket.own_labels
    add = [each for each in labels if each not in there and each not in before.labels]
    remove = [each for each in own if each in there and each not in labels]
    if add or remove:
        row = jira.saved(row.with_ticket(own_labels=list(dict.fromkeys([*own, *add]))))
        edit = IssueUpdate(key=row.reference, add_labels=add, remove_labels=remove)
        jira.tried(issue_skills.UPDATE_ISSUE, edit, "Not every label could be set.")
    return row.with_ticket(
        stated=before.model_copy(update={"labels": labels}),
        own_labels=[each for each in row.ticket.own_labels if each in labels],
    )


def _with_priority(jira: JiraWriter, row: Row, issue: Issue, stated: str | None, form: Form) -> Row:
    theirs = (issue.fields["priority"] or {}).get("name")
    ours = stated and priorities.chosen(stated, form.priorities)
    last = row.ticket.priority or form.default_priority or priorities.DEFAULT
    if ours and theirs not in (ours, None) and theirs.casefold() != last.casefold():
        jira.note(f"The priority of {issue.key} stays {theirs}, which someone set in Jira.")
    elif ours and ours != theirs:
        edit = IssueUpdate(key=row.reference, fields={"priority": {"name": ours}})
        if jira.tried(issue_skills.UPDATE_ISSUE, edit, "Not every priority could be set."):
            theirs = ours
    now = (row.ticket.stated or Stated()).model_copy(update={"priority": stated})
    return row.with_ticket(stated=now, priority=theirs if ours else row.ticket.priority)

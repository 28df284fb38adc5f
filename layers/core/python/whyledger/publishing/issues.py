"""Bring one Jira issue up to date. A create is never sent again without the PM's word."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from whyledger.atlassian import issue_skills, markers
from whyledger.atlassian.issue_skills import CommentQuery, Issue, IssueRef, IssueUpdate, NewComment
from whyledger.atlassian.skills import SiteError
from whyledger.publishing import change_notes, changes, closing, follow_ups, issue_details
from whyledger.publishing.change_notes import ChangeNote
from whyledger.publishing.checks import too_large
from whyledger.publishing.fingerprints import fingerprint, fingerprints, is_points
from whyledger.publishing.issue_fields import Comparison, compare
from whyledger.publishing.items import Item
from whyledger.publishing.jira_forms import Form
from whyledger.publishing.jira_writer import JiraWriter, is_refusal
from whyledger.publishing.problems import Blocked, OfferedText, PublishProblem
from whyledger.publishing.publications import Row, Write
from whyledger.publishing.remote import Remote
from whyledger.publishing.tickets import Follows, Stated, Ticket

_CLOCK_SLACK_MINUTES = 10


@dataclass(frozen=True)
class IssueSender:
    jira: JiraWriter
    item: Item
    form: Form
    version: int
    source: str
    """The document and its version, as a comment names them."""
    live_version: Callable[[Row], int | None]
    changes_since: Callable[[Item, Follows, int | None], ChangeNote]
    hand_over: Callable[[Row, Row], Row]
    """Sets the first row apart, and makes the second the story's, in one transaction."""

    @property
    def parent(self) -> str | None:
        return changes.parent_key(self.item, self.jira.rows, self.jira.target)

    @property
    def digest(self) -> str:
        return changes.digest(self.item, self.parent)

    def send(self, row: Row) -> Row:
        """The row once the item is dealt with. Raises `Blocked` or `SiteError` until then."""
        if row.problem and row.problem.code == changes.REPLACED:
            raise Blocked(row.problem)
        if row.in_doubt and row.in_doubt.comment:
            row = self._comment_looked_for(row, row.in_doubt, row.in_doubt.comment)
        if row.external_id is None and row.in_doubt:
            row = self._looked_for(row, row.in_doubt)
        if row.external_id is None:
            row = self._taken_back(row) or self._create(row)
        elif row.ticket.removal or not row.holds(self.digest):
            row = self._update(row)
        if row.written and row.written.declined:
            return row
        return issue_details.completed(self.jira, row, self.item, self.form)

    def _as_issue(self, follows: Follows | None) -> Item:
        if follows is None:
            return self.item
        note = self.changes_since(self.item, follows, None)
        return follow_ups.as_follow_up(self.item, follows.key, note)

    def _addressed(self, fields: dict[str, Any]) -> dict[str, Any]:
        """Hashes hold an epic's first key, and Jira is given the one that it has now."""
        epic = self.jira.rows.get(self.item.epic_item_id or "")
        is_sent = epic and fields.get("parent")
        return fields | {"parent": {"key": epic.external_id}} if epic and is_sent else fields

    def _create(self, row: Row) -> Row:
        item, form = self._as_issue(row.ticket.follows), self.form
        own = form.own_fields(item, self.parent)
        write = Write(
            digest=self.digest,
            fields=fingerprints(own),
            labelled=form.labelled,
            at=datetime.now(UTC),
        )
        priority = form.priority_for(item)
        labels = item.labels if form.labelled else []
        stated = Stated(labels=labels, priority=item.priority if form.priorities else None)
        row = row.with_ticket(stated=stated, own_labels=labels, priority=priority)
        fields = form.new_fields(self.jira.target.project, self._addressed(own), row.marker, item)
        new = issue_skills.NewIssue(fields=fields, marker=row.marker)
        made = self.jira.writer.write(row, write, issue_skills.CREATE_ISSUE, new)
        return self.jira.saved(_at(row, made).arrived(write))

    def _looked_for(self, row: Row, doubt: Write) -> Row:
        age = datetime.now(UTC) - (doubt.at or datetime.now(UTC))
        query = issue_skills.MarkerQuery(
            project=self.jira.target.project,
            marker=row.marker,
            labelled=doubt.labelled,
            within_minutes=math.ceil(age.total_seconds() / 60) + _CLOCK_SLACK_MINUTES,
        )
        if found := self.jira.writer.ask(issue_skills.FIND_ISSUE, query).found:
            return self.jira.saved(_at(row, found).arrived(doubt))
        if row.answer != "create":
            raise SiteError(
                "unknown",
                "not_found_yet",
                "Jira did not answer the request to create it, and search does not show it yet.",
            )
        return row

    def _comment_looked_for(self, row: Row, doubt: Write, marker: str) -> Row:
        query = CommentQuery(key=row.reference, marker=marker)
        found = self.jira.writer.ask(issue_skills.FIND_COMMENT, query).found
        return self.jira.saved(_commented(row, doubt) if found else row.but(in_doubt=None))

    def _taken_back(self, row: Row) -> Row | None:
        """If the change is undone before its follow-up is begun, the first issue is the story's."""
        built = follow_ups.followed(row, self.jira.rows)
        if built is None or not follow_ups.is_taken_back(self.item, self.digest, built):
            return None
        back = built.but(state="pending", title=row.title, position=row.position)
        aside = row.but(state="removed", title=self._as_issue(row.ticket.follows).title)
        return self.send(self.hand_over(aside, back))

    def _update(self, row: Row) -> Row:
        wanted = self._wanted(row)
        issue = self.jira.read(row.reference, list(wanted))
        if issue is None:
            detail = (
                f"Jira has no issue {row.external_id} that this account can see. "
                "Link the right issue, or create it anew."
            )
            problem = PublishProblem(code="missing", detail=detail, ways_out=["link", "create"])
            raise Blocked(problem)
        row = _at(row, issue)
        if not issue.started and (back := self._taken_back(row)):
            return back
        in_jira = self._with_lasting_parent(row, issue.fields)
        if row.in_doubt and row.in_doubt.fields.items() <= fingerprints(in_jira).items():
            row = row.arrived(row.in_doubt)
        found = compare(row, wanted, in_jira)
        row = _as_read(row, issue, edited=bool(found.edited))
        if row.ticket.removal and row.ticket.removal.was_open and issue.done:
            if closing.reopened(self.jira, row, issue):
                return self._update(self.jira.saved(row.with_ticket(removal=None, transition=None)))
            return row.with_ticket(removal=None).arrived(found.declined(self.digest))
        row = self.jira.saved(row.with_ticket(removal=None, transition=None))
        if found.edited or (issue.started and (found.differing or row.ticket.told)):
            return self._answered(row, issue, wanted, found)
        return self._write(row, wanted, found)

    def _wanted(self, row: Row) -> dict[str, Any]:
        """What we once wrote and the document no longer has, such as a parent, is cleared."""
        item = self._as_issue(row.ticket.follows)
        earlier = [x for each in (row.written, row.in_doubt) if each for x in each.fields]
        wanted = dict.fromkeys(earlier) | self.form.own_fields(item, self.parent)
        wanted = {x: value for x, value in wanted.items() if not is_points(x)}
        field_id = None if row.ticket.follows else self.form.points_field_of(row)
        if field_id and (item.points is not None or field_id in earlier):
            wanted[field_id] = item.points
        return wanted

    def _with_lasting_parent(self, row: Row, fields: dict[str, Any]) -> dict[str, Any]:
        """Name the issue's epic by the key in our hashes, wherever the epic has moved."""
        parent = fields.get("parent")
        if not parent or parent["key"] == self.parent:
            return fields
        epics = [each for each in self.jira.rows.values() if each.kind == "epic"]
        key = next((x.lasting_key for x in epics if x.remote_id == parent.get("id")), None)
        last = row.written and row.written.fields.get("parent")
        known = [x.lasting_key for x in epics if not x.remote_id] + [self.jira.target.epic_key]
        for old in (x for x in known if x and (x == self.parent or fingerprint(x) == last)):
            epic = None if key else self.jira.read(old)  # an old key still finds a moved issue
            key = old if epic and epic.key == parent["key"] else key
        return fields | {"parent": {"key": key or parent["key"]}}

    def _answered(self, row: Row, issue: Issue, wanted: dict[str, Any], found: Comparison) -> Row:
        """Do what the PM answered, if all is still as they saw it. Otherwise ask."""
        lines = change_notes.line_hashes(issue.fields["summary"], issue.fields["description"])
        follows = Follows(key=issue.key, version=self.live_version(row), lines=lines)
        marker = markers.comment_marker(row.marker, self.version)
        problem = _objection(issue, found, self.digest)
        if issue.started:
            problem = problem.offering(
                comment=self._comment(row, found, follows, marker),
                follow_up=self._follow_up(found, follows),
                done=issue.done,
            )
        answer = row.answer if problem.still_covers(row.problem, row.answer) else None
        if issue.started and row.ticket.told and not (problem.comment or found.edited):
            answer = answer or "keep"  # the team has been told all that there is to tell
        declined = found.declined(self.digest)
        if answer == "overwrite":
            return self._write(row, wanted, found)
        if answer == "keep":
            told = row.ticket.told if declined.declined else None
            return row.with_ticket(told=told).arrived(declined)
        if answer == "comment" and problem.comment:
            write = declined.model_copy(update={"comment": marker, "version": self.version})
            new = NewComment(key=row.reference, body=problem.comment.body)
            self.jira.writer.write(row, write, issue_skills.ADD_COMMENT, new)
            return self.jira.saved(_commented(row, write))
        if answer == "follow_up":
            new_row = row.relinked(None).but(
                ticket=Ticket(follows=follows), written=None, in_doubt=None, problem=None
            )
            new_row = new_row.but(marker=markers.new_marker(), answer=None, state="pending")
            return self._create(self.hand_over(row.but(state="followed"), new_row))
        raise Blocked(problem)

    def _comment(
        self, row: Row, found: Comparison, own: Follows, marker: str
    ) -> OfferedText | None:
        """It tells what is new since the last comment, or since the issue's own text."""
        note = self.changes_since(self.item, own, row.ticket.told)
        body = change_notes.comment(note, not found.differing, self.source, marker)
        return OfferedText.of(None, body) if note else None

    def _follow_up(self, found: Comparison, follows: Follows) -> OfferedText | None:
        item = self._as_issue(follows)
        if self.item.kind == "epic" or not found.differing or too_large([item]):
            return None
        assert isinstance(item.body, dict)
        return OfferedText.of(item.title, item.body)

    def _write(self, row: Row, wanted: dict[str, Any], found: Comparison) -> Row:
        """Points that Jira will not take in an edit are set afterwards."""
        apart = [x for x in found.differing if not is_points(x)]
        sent = found.differing if self.form.points_on_screen else apart
        row = row.with_ticket(stated=row.ticket.stated or Stated())
        try:
            return self._put(row, wanted, found, sent)
        except SiteError as error:
            if not is_refusal(error) or all(x in apart or x not in error.detail for x in sent):
                raise
            return self._put(row, wanted, found, apart)

    def _put(self, row: Row, wanted: dict[str, Any], found: Comparison, sent: list[str]) -> Row:
        write = found.write(self.digest, sent)
        if sent:
            fields = self._addressed({x: wanted[x] for x in sent})
            update = IssueUpdate(key=row.external_id or "", fields=fields)
            self.jira.writer.write(row, write, issue_skills.UPDATE_ISSUE, update)
        return self.jira.saved(row.with_ticket(told=None).arrived(write))


def _objection(issue: Issue, found: Comparison, digest: str) -> PublishProblem:
    names = ["points" if is_points(name) else name for name in found.edited]
    facts = [f"Someone edited the {' and '.join(names)} of {issue.key} in Jira."] * bool(names)
    facts += [f"{issue.key} is already {issue.status}."] * issue.started
    advice = "Pull the edit in, overwrite it," if names else "Overwrite it,"
    return PublishProblem(
        code="edited" if names else "started",
        detail=" ".join([*facts, f"{advice} or keep it as it is in Jira."]),
        ways_out=["overwrite", "keep"],
        url=issue.url,
        seen=markers.digest(issue.key, issue.status, found.theirs, digest),
    )


def _as_read(row: Row, issue: Issue, *, edited: bool) -> Row:
    """A stop shows the PM what a sync would, so that the edit can be pulled at once."""
    if row.remote is None and not edited:
        return row
    remote = row.remote or Remote(state="edited", checked_at=datetime.now(UTC))
    found = {
        "state": "edited" if edited else "same" if remote.state == "gone" else remote.state,
        "status": issue.status,
        "category": "done" if issue.done else "in_progress" if issue.started else "not_started",
    }
    return row.but(remote=remote.model_copy(update=found))


def _commented(row: Row, write: Write) -> Row:
    told = write.version if write.declined else None
    return row.with_ticket(told=told).arrived(write)


def _at(row: Row, issue: IssueRef) -> Row:
    return row.found_at(issue.key, issue.url, issue.issue_id)

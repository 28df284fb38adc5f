"""Read published issues in bulk, by id, and compare each with what was last sent or pulled."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from whyledger import limits
from whyledger.atlassian.issue_read_skills import (
    FETCH_ISSUES,
    MOST_FETCHED,
    SEARCH_ISSUES,
    FetchedIssue,
    FetchedIssues,
    IssuesQuery,
    SearchQuery,
)
from whyledger.publishing.fingerprints import EMPTY, fingerprints, is_points
from whyledger.publishing.publications import SET_ASIDE, Row
from whyledger.publishing.remote import Remote, RemoteState
from whyledger.publishing.syncs import Published
from whyledger.publishing.writer_calls import Site

_IDS_A_QUERY = 400
"""A query travels in a URL, which may not be much longer than 8,000 characters."""


def fetch(site: Site, ids_or_keys: Sequence[str], field_ids: Collection[str]) -> FetchedIssues:
    found = FetchedIssues(issues=[], errors={})
    for start in range(0, len(ids_or_keys), MOST_FETCHED):
        wanted = list(ids_or_keys[start : start + MOST_FETCHED])
        batch = site.ask(FETCH_ISSUES, IssuesQuery(ids_or_keys=wanted, field_ids=sorted(field_ids)))
        found.issues += batch.issues
        found.errors |= batch.errors
    return found


@dataclass(frozen=True)
class Reading:
    """One artifact's issues as Jira has them now."""

    issues: dict[str, FetchedIssue]
    """By item id."""
    errors: dict[str, str]
    """By item id, why Jira could not give an issue this time."""
    epic_keys: dict[str, str]
    """By Jira's id, the key under which an epic stands in its stories' hashes."""
    gone_epics: set[str]
    """The hashes of the epics that are deleted, which empties their stories' parent."""

    points_field: str | None

    def fields(self, row: Row) -> dict[str, Any]:
        """The issue's fields, with its epic under the key that it had when it was first known."""
        issue = self.issues[row.item_id]
        key = self.epic_keys.get(issue.parent_id or "")
        return issue.fields | {"parent": {"key": key}} if key else issue.fields

    def edited(self, row: Row) -> list[str]:
        """The fields that we wrote and that someone has changed since."""
        if row.written is None or row.state in SET_ASIDE:
            return []
        theirs, written = fingerprints(self.fields(row)), row.written.fields
        # A team often estimates in Jira what the document left without points.
        is_open = row.kind == "story" and not (row.ticket.follows or any(map(is_points, written)))
        if is_open and self.points_field:
            written = written | {self.points_field: EMPTY}
        sent = row.in_doubt.fields if row.in_doubt else {}
        return [
            name
            for name, held in written.items()
            if theirs[name] not in (held, sent.get(name))
            and not (name == "parent" and theirs[name] == EMPTY and held in self.gone_epics)
        ]

    def checked(self, row: Row, now: datetime) -> Row:
        """The row with what was found, and with its issue's present key."""
        issue = self.issues.get(row.item_id)
        if issue is None and row.item_id in self.errors:
            return row.unchecked(f"Jira could not give this issue. {self.errors[row.item_id]}")
        if issue is None:
            return row.but(remote=Remote(state="gone", checked_at=now))
        state: RemoteState = "edited" if self.edited(row) else "same"
        remote = remote_of(issue, "archived" if issue.archived else state, now)
        return (
            row.found_at(issue.key, issue.url, issue.issue_id)
            .but(remote=remote)
            .with_added(row.added)
        )


def added(site: Site, published: Published, reading: Reading) -> dict[str, list[str]]:
    """By an epic's item id, the keys of the issues under it that are not this artifact's."""
    rows = (x for x in published.rows if x.kind == "epic" and x.state not in SET_ASIDE)
    epics = {issue.issue_id: x.item_id for x in rows if (issue := reading.issues.get(x.item_id))}
    found: dict[str, list[str]] = {item_id: [] for item_id in epics.values()}
    own = {x.remote_id for x in published.rows} | {x.issue_id for x in reading.issues.values()}
    queries = (SearchQuery(jql=x, most=limits.BACKLOG_STORIES) for x in _under(epics, reading))
    others = [x for query in queries for x in site.ask(SEARCH_ISSUES, query).ids if x not in own]
    for issue in fetch(site, others, ()).issues:
        if issue.parent_id in epics and not issue.archived:
            found[epics[issue.parent_id]].append(issue.key)
    return found


def _under(epic_ids: Collection[str], reading: Reading) -> Iterator[str]:
    """JQL that leaves out the known stories, so that it usually finds nothing to page through."""
    known = {x: [y.issue_id for y in reading.issues.values() if y.parent_id == x] for x in epic_ids}
    while known:
        epics: list[str] = []
        stories: list[str] = []
        for epic, children in list(known.items()):
            if epics and len(epics) + len(stories) + len(children) >= _IDS_A_QUERY:
                break
            epics.append(epic)
            stories += known.pop(epic)
        but = f" AND id not in ({','.join(stories)})" if stories else ""
        yield f"parent in ({','.join(epics)}){but}"


def remote_of(issue: FetchedIssue, state: RemoteState, now: datetime) -> Remote:
    work = issue.model_dump(include={"status", "category", "assignee"})
    return Remote(state=state, checked_at=now, **work)


def read(site: Site, published: Published) -> Reading:
    rows, epic_key, points_field = published.rows, published.epic_key, published.points_field
    writes = [write for row in rows for write in (row.written, row.in_doubt) if write]
    field_ids = {name for write in writes for name in write.fields}
    field_ids |= {"description", *filter(None, [points_field])}
    names = {row.item_id: name for row in rows if (name := row.reference)}
    found = fetch(site, list(names.values()), field_ids)
    named = {name: issue for issue in found.issues for name in (issue.issue_id, issue.key)}
    issues = {item_id: named[name] for item_id, name in names.items() if name in named}
    errors = {item_id: found.errors[x] for item_id, x in names.items() if x in found.errors}

    # A key finds an issue that has moved, but the answer has only the new key.
    matched = {issue.issue_id for issue in issues.values()}
    moved = {x.issue_id: x for x in found.issues if x.issue_id not in matched}
    by_marker = {issue.marker: issue for issue in moved.values()}
    keyed = [x for x in rows if x.item_id in names.keys() - issues.keys() and not x.remote_id]
    for row in sorted(keyed, key=lambda row: row.marker not in by_marker):
        if row.marker in by_marker:
            issues[row.item_id] = moved.pop(by_marker[row.marker].issue_id)
        elif moved or found.errors:
            alone = fetch(site, [names[row.item_id]], field_ids)
            issues |= dict(zip([row.item_id], alone.issues, strict=False))
            errors |= dict(zip([row.item_id], alone.errors.values(), strict=False))

    epics = [row for row in rows if row.kind == "epic" and row.lasting_key]
    keys = {issues[x.item_id].issue_id: x.lasting_key or "" for x in epics if x.item_id in issues}
    gone = [row.lasting_key for row in epics if row.item_id not in issues]
    parents = [x.fields["parent"] or {} for x in issues.values() if x.level == 0]
    if epic_key and any(x.get("key") != epic_key and x.get("id") not in keys for x in parents):
        outer = fetch(site, [epic_key], ()).issues
        keys = {issue.issue_id: epic_key for issue in outer} | keys
        gone += [] if outer else [epic_key]
    gone_epics = {fingerprints({"parent": {"key": key}})["parent"] for key in gone}
    return Reading(issues, errors, keys, gone_epics, points_field)

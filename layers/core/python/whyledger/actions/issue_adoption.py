"""Starting from what is in Jira: an epic with its stories, one issue, a filter or a query."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any

from whyledger import limits
from whyledger.actions import artifacts
from whyledger.answers.publish_views import rendered
from whyledger.artifacts import store, versions
from whyledger.artifacts.changes import LockedArtifact
from whyledger.artifacts.store import ArtifactRow
from whyledger.atlassian import issue_read_skills as skills
from whyledger.atlassian import markers, urls
from whyledger.atlassian.issue_read_skills import FetchedIssue
from whyledger.atlassian.skills import SiteError
from whyledger.db.database import Tx
from whyledger.documents.backlog.issue_edits import with_stories
from whyledger.documents.backlog.issue_text import IssueText, section
from whyledger.documents.markdown import adf_originals
from whyledger.documents.markdown.adf_originals import Description
from whyledger.documents.outline import sole_kind
from whyledger.documents.prose import escaped
from whyledger.errors import Invalid
from whyledger.ledger.parts import shortened
from whyledger.ledger.project_ledger import Actor
from whyledger.publishing import issue_originals, publications, remote_issues, syncs, targets
from whyledger.publishing.fingerprints import fingerprints
from whyledger.publishing.publications import Row
from whyledger.publishing.pulls import Found
from whyledger.publishing.seen_issues import as_seen
from whyledger.publishing.writer_calls import Site

_FIELDS = ("description", "priority", "labels", "issuelinks")
_USUAL_PRIORITY = "Medium"
_MOST_ISSUES = 2 * limits.BACKLOG_STORIES

Texts = Sequence[tuple[FetchedIssue, Description]]


def find(
    site: Site,
    address: urls.IssueAddress | urls.Search | urls.Filter,
    artifact_type: str = "user_stories",
) -> Found:
    """A backlog; or, for a type that is published as one epic or task, that one issue."""
    points_fields = site.ask(skills.FIND_POINTS_FIELDS, skills.Nothing()).ids
    kind = sole_kind(artifact_type, "jira")
    title, issues = _issues(site, address, [*_FIELDS, *points_fields], with_children=not kind)
    used = Counter(x for issue in issues for x in points_fields if issue.fields[x] is not None)
    points_field = next(iter([name for name, _ in used.most_common()] + points_fields), None)
    if kind:
        texts = _sole(issues, kind, artifact_type)
        title, markdown = issues[0].fields["summary"], texts[0][1].markdown
    else:
        markdown, texts = _backlog(issues, points_field)
    project = Counter(issue.project for issue in issues).most_common()[0][0]
    target = targets.JiraTarget(project=project)
    destination = targets.destination(site.name, target)
    return Found(
        title=title[: limits.TITLE_CHARS],
        markdown=markdown,
        publish_target="jira",
        target_config=target.config(),
        destination=destination,
        external_ids=[issue.key for issue, _ in texts],
        attach=partial(_attach, texts=texts, destination=destination, points_field=points_field),
        url=texts[0][0].url,
        extend=partial(_extend, texts=texts, destination=destination, points_field=points_field),
    )


def _issues(
    site: Site,
    address: urls.IssueAddress | urls.Search | urls.Filter,
    field_ids: Sequence[str],
    *,
    with_children: bool,
) -> tuple[str, list[FetchedIssue]]:
    """What to call them, and the issues in the backlog's or the query's order."""
    if isinstance(address, urls.IssueAddress):
        issues = _fetched(site, [address.key], field_ids)
        if not issues:
            raise Invalid(
                f"url: Jira has no current issue {address.key} that this account can see.",
                code="no_such_issue",
            )
        if issues[0].level > 0 and with_children:
            children = _search(site, f"parent = {issues[0].issue_id} ORDER BY Rank ASC")
            issues += _fetched(site, children, field_ids)
        return issues[0].fields["summary"], issues
    if isinstance(address, urls.Filter):
        saved = site.ask(skills.READ_FILTER, skills.FilterQuery(filter_id=address.filter_id))
        title, jql = saved.name, saved.jql
    else:
        title, jql = f"Issues: {' '.join(address.jql.split())}", address.jql
    if not (issues := _fetched(site, _search(site, jql), field_ids)):
        raise Invalid("url: that query finds no issue that this account can see.", code="no_issues")
    return title, issues


def _search(site: Site, jql: str) -> list[str]:
    try:
        ids = site.ask(skills.SEARCH_ISSUES, skills.SearchQuery(jql=jql, most=_MOST_ISSUES)).ids
    except SiteError as error:
        if error.code != "refused":
            raise
        raise Invalid(
            f"url: that query cannot be run. {error.detail}", code="invalid_jql"
        ) from None
    if len(ids) > _MOST_ISSUES:
        raise _too_many()
    return ids


def _fetched(site: Site, names: Sequence[str], field_ids: Sequence[str]) -> list[FetchedIssue]:
    found = remote_issues.fetch(site, names, field_ids)
    if found.errors:
        raise Invalid(
            f"Jira could not give {len(found.errors)} of the issues, so none was brought in. "
            "Try again.",
            code="issues_unavailable",
        )
    places = {name: place for place, name in enumerate(names)}
    issues = (issue for issue in found.issues if not issue.archived)
    return sorted(issues, key=lambda issue: places.get(issue.issue_id, 0))


def _too_many() -> Invalid:
    return Invalid(
        f"url: a backlog holds at most {limits.BACKLOG_STORIES} stories and as many epics, and "
        "that finds more. Narrow it with a JQL query.",
        code="too_many_stories",
    )


def _sole(issues: Sequence[FetchedIssue], kind: str, artifact_type: str) -> Texts:
    issue = issues[0]
    if len(issues) > 1 or (issue.level > 0) != (kind == "epic"):
        raise Invalid(
            f"artifact_type: `{artifact_type}` is one {kind} in Jira, and that address names "
            "something else. Give `user_stories`."
        )
    found = adf_originals.read(issue.fields["description"])
    heading = f"# {escaped(' '.join(issue.fields['summary'].split()))}"
    found.originals = adf_originals.left_out(heading, found.markdown) | found.originals
    found.markdown = f"{heading}\n\n{found.markdown}".rstrip("\n") + "\n"
    return [(issue, found)]


def _backlog(issues: Sequence[FetchedIssue], points_field: str | None) -> tuple[str, Texts]:
    """The text, and each issue with its part of it: the epics first, as the reader lists them."""
    epics = [issue for issue in issues if issue.level > 0]
    groups: dict[str | None, list[FetchedIssue]] = {epic.issue_id: [] for epic in epics} | {
        None: []
    }
    for story in (issue for issue in issues if issue.level <= 0):
        groups[story.parent_id if story.parent_id in groups else None].append(story)
    stories = [story for group in groups.values() for story in group]
    if max(len(epics), len(stories)) > limits.BACKLOG_STORIES:
        raise _too_many()
    keys = {issue.key for issue in stories}
    texts = {x.issue_id: section(_text(x, points_field, keys)) for x in issues}
    parts = []
    for epic_id, group in groups.items():
        if epic_id:
            parts.append(texts[epic_id].markdown)
        elif group:
            parts.append("# Other stories" if epics else "## Stories")
        parts += (texts[story.issue_id].markdown for story in group)
    return "\n\n".join(parts) + "\n", [(x, texts[x.issue_id]) for x in [*epics, *stories]]


def _text(issue: FetchedIssue, points_field: str | None, keys: set[str]) -> IssueText:
    fields = issue.fields
    if issue.level > 0:
        return IssueText("epic", issue.key, fields["summary"], fields["description"])
    priority = (fields["priority"] or {}).get("name")
    blocks = (x for x in fields["issuelinks"] or [] if x["type"].get("name") == "Blocks")
    blockers = (link.get("inwardIssue", {}).get("key") for link in blocks)
    return IssueText(
        "story",
        issue.key,
        fields["summary"],
        fields["description"],
        points=fields.get(points_field or ""),
        priority=None if priority == _USUAL_PRIORITY else priority,
        labels=[each for each in fields["labels"] or [] if not each.startswith("whyledger-")],
        blocked_by=[key for key in blockers if key in keys],
    )


def _attach(
    tx: Tx, artifact: ArtifactRow, *, texts: Texts, destination: str, points_field: str | None
) -> None:
    items = rendered(tx, artifact).items
    if [item.kind == "epic" for item in items] != [issue.level > 0 for issue, _ in texts]:
        raise Invalid(
            "These issues do not read back as the same epics and stories, so they cannot be tied "
            "to this text. Bring them in as a source, or fewer at a time.",
            code="cannot_adopt",
        )
    by_item = dict(zip((item.item_id for item in items), texts, strict=True))
    _tie(tx, artifact, by_item, destination, points_field)
    publications.mark_live(tx, artifact)


def _extend(
    tx: Tx,
    actor: Actor,
    artifact: ArtifactRow,
    keys: Collection[str],
    *,
    texts: Texts,
    destination: str,
    points_field: str | None,
) -> bool:
    """Each story goes at the end of its epic. If this gives False, roll the transaction back."""
    published = syncs.published(tx, artifact)
    if not published or published.rows[0].destination != destination:
        return False
    rows, before = published.rows, rendered(tx, artifact).items
    epic_ids = {row.remote_id: row.item_id for row in rows if row.kind == "epic"}
    places = {item.item_id: index for index, item in enumerate(before)}
    new = [(issue, text) for issue, text in texts if issue.key in keys]
    if artifact.artifact_type != "user_stories" or not all(
        x.parent_id and epic_ids.get(x.parent_id) in places for x, _ in new
    ):
        return False
    new.sort(key=lambda each: places[epic_ids[each[0].parent_id]])
    stories = [(places[epic_ids[issue.parent_id]], text.markdown) for issue, text in new]
    content = with_stories(versions.get(tx, artifact, artifact.version).content, stories)
    summary = shortened(f"Brought in from Jira: {', '.join(keys)}", limits.SUMMARY_CHARS)
    artifact = artifacts.by_hand(tx, actor, artifact, artifact.title, content, summary)
    after, known = rendered(tx, artifact).items, {row.item_id for row in rows} | places.keys()
    added = [item for item in after if item.item_id not in known]
    is_read_back = [x.epic_item_id for x in added] == [epic_ids[x.parent_id] for x, _ in new]
    if not is_read_back or len(after) != len(before) + len(new):
        return False
    positions = {item.item_id: index for index, item in enumerate(after)}
    moved = (row.but(position=positions.get(row.item_id, row.position)) for row in rows)
    publications.save(tx, (row.with_added(set(row.added) - set(keys)) for row in moved))
    by_item = dict(zip((item.item_id for item in added), new, strict=True))
    _tie(tx, artifact, by_item, destination, published.points_field or points_field)
    publications.mark_adopted(tx, artifact, list(by_item))
    locked = LockedArtifact.by_pm(tx, actor, artifact.artifact_id)
    every = ",".join(filter(None, [artifact.external_id, *keys]))
    store.update(locked.change, locked.artifact, external_id=every)
    return True


def _tie(
    tx: Tx,
    artifact: ArtifactRow,
    texts: Mapping[str, tuple[FetchedIssue, Description]],
    destination: str,
    points_field: str | None,
) -> None:
    """Make each issue the publication of the item with that id."""
    issue_originals.keep(tx, artifact, {item_id: text for item_id, (_, text) in texts.items()})
    keys = {x.item_id: x.lasting_key for x in publications.at(tx, artifact, destination).values()}
    keys |= {item_id: issue.key for item_id, (issue, _) in texts.items()}
    rows, values, now = [], dict[str, Any](), datetime.now(UTC)
    for position, item in enumerate(rendered(tx, artifact).items):
        if item.item_id not in texts:
            continue
        issue = texts[item.item_id][0]
        names = {"summary", "description", "parent", "priority"}
        names |= {points_field} if points_field and item.kind == "story" else set()
        fields = {name: value for name, value in issue.fields.items() if name in names}
        row = Row(
            artifact_id=artifact.artifact_id,
            destination=destination,
            item_id=item.item_id,
            kind=item.kind,
            title=item.title,
            position=position,
            marker=markers.marker(artifact.artifact_id, item.item_id),
            state="published",
            external_id=issue.key,
            external_url=issue.url,
            remote_id=issue.issue_id,
        )
        parent = keys[item.epic_item_id] if item.epic_item_id else None
        if item.kind == "epic" or fields["parent"] is None:
            del fields["parent"]
        row = as_seen(row, item, parent, fields)
        rows.append(row.but(remote=remote_issues.remote_of(issue, "same", now)))
        ours = fingerprints({"summary": item.title, "description": item.body})
        theirs = fingerprints(fields)
        values |= {theirs[name]: fields[name] for name in ours if ours[name] != theirs[name]}
    issue_originals.keep_values(tx, artifact, values)
    publications.save(tx, rows)

"""Link an issue to what blocks it, to the issue that it follows up, and to its PRD."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from whyledger.atlassian import issue_skills
from whyledger.atlassian.issue_skills import IssueLink, LinkDeletion, NewLink
from whyledger.publishing import follow_ups
from whyledger.publishing.attempts import PublishedPrd
from whyledger.publishing.jira_writer import JiraWriter
from whyledger.publishing.publications import Row

if TYPE_CHECKING:
    from whyledger.publishing.items import Item

# A link is remembered as one of these words, a space, and the other issue's id or key.
_BLOCKED_BY, _BLOCKS, _FOLLOWS = "blocked_by", "blocks", "follows"
_FAILURE = "Not every link between issues could be changed."


def with_prd_link(jira: JiraWriter, row: Row, prd: PublishedPrd | None) -> Row:
    if prd is None or row.linked_to == prd.url:
        return row
    link = IssueLink(key=row.reference, url=prd.url, title=prd.title)
    done = jira.tried(issue_skills.LINK_ISSUE, link, "Not every issue could be linked to the PRD.")
    return jira.saved(row.but(linked_to=prd.url)) if done else row


def with_issue_links(jira: JiraWriter, row: Row, item: Item | None) -> Row:
    """Make the links that are newly stated, and delete our own that no longer are."""
    adopted = (jira.rows[x].reference for x in row.ticket.adopted_blockers if x in jira.rows)
    own_links = [*row.ticket.own_links, *(f"{_BLOCKED_BY} {each}" for each in adopted if each)]
    row = row.with_ticket(own_links=own_links, adopted_blockers=[])
    wanted, ticket = _wanted(jira, row, item), row.ticket
    if set(wanted) == set(ticket.links) and set(ticket.own_links) <= set(wanted):
        return row
    issue = jira.read(row.reference, ["issuelinks"])
    if issue is None:
        return row
    types = {_BLOCKED_BY: jira.link_types.blocks, _BLOCKS: jira.link_types.blocks}
    types[_FOLLOWS] = jira.link_types.relates
    there = {link["id"]: _names(jira, link, types) for link in issue.fields["issuelinks"] or []}
    own, done = set(ticket.own_links), []
    for link_id, names in there.items():
        if own & names and names.isdisjoint(wanted):
            gone = jira.tried(issue_skills.DELETE_LINK, LinkDeletion(link_id=link_id), _FAILURE)
            wanted += [] if gone else own & names
        elif own & names:
            own |= names
    for name in wanted:
        way, other = name.split()
        is_there = any(name in names for names in there.values())
        # Nothing blocks finished work, and a link that the team deleted is not made again.
        if is_there or name in ticket.links or (issue.done and way == _BLOCKED_BY):
            done.append(name)
        elif (type_id := types[way]) is None:
            kind = "Relates" if way == _FOLLOWS else "Blocks"
            jira.note(f"Issues were not linked: Jira has linking off, or no link type “{kind}”.")
        else:
            own.add(name)
            row = jira.saved(row.with_ticket(own_links=sorted(own)))
            source, target = (other, row.reference)[:: 1 if way == _BLOCKED_BY else -1]
            link = NewLink(type_id=type_id, source=source, target=target)
            failure = f"Not every link of {issue.key} could be made."
            done += [name] * jira.tried(issue_skills.ADD_LINK, link, failure)
    return jira.saved(row.with_ticket(links=done, own_links=sorted(own.intersection(wanted))))


def _wanted(jira: JiraWriter, row: Row, item: Item | None) -> list[str]:
    built = follow_ups.followed(row, jira.rows)
    wanted = [f"{_FOLLOWS} {built.reference}"] if built else []
    wanted = wanted or [name for name in row.ticket.links if name.startswith(_FOLLOWS)]
    if item:
        blockers = [jira.rows[item_id] for item_id in item.blocked_by]
        for blocker in blockers:  # it grows by the issues that a blocker follows up
            earlier = follow_ups.followed(blocker, jira.rows)
            if earlier and f"{_BLOCKED_BY} {earlier.reference}" in row.ticket.links:
                blockers.append(earlier)
        wanted += [f"{_BLOCKED_BY} {each.reference}" for each in blockers if each.reference]
        wanted += [f"{_BLOCKED_BY} {key}" for key in item.blocked_by_keys]
        wanted += [f"{_BLOCKS} {key}" for key in item.blocks_keys]
    return wanted


def _names(jira: JiraWriter, link: Any, types: dict[str, str | None]) -> set[str]:
    """Each name that one of Jira's links may be remembered by."""
    other = link.get("inwardIssue") or link["outwardIssue"]
    ways = (_BLOCKED_BY if "inwardIssue" in link else _BLOCKS, _FOLLOWS)
    keys = [row.lasting_key for row in jira.rows.values() if row.remote_id == other["id"]]
    return {
        f"{way} {name}"
        for way in ways
        if types[way] == link["type"]["id"]
        for name in (other["id"], other["key"], *keys)
    }

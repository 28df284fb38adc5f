"""A published ticket, the decisions behind it, and what has become of them since."""

from collections.abc import Sequence

from whyledger.answers.why import subjects
from whyledger.artifacts import basis, citations, store, versions
from whyledger.artifacts.store import ArtifactRow
from whyledger.artifacts.titles import Titled
from whyledger.db.database import Tx
from whyledger.documents.markdown.adf_reader import AdfReader
from whyledger.documents.markdown.writer import to_markdown
from whyledger.documents.outline import Outline
from whyledger.errors import Conflict, Invalid, NotFound
from whyledger.ledger import decisions
from whyledger.mcp.results import Decision, Ground, Newer, Ticket, Wording
from whyledger.projects.access import Access
from whyledger.publishing import follow_ups, lookup, publications
from whyledger.publishing.items import Item, render

MOST_DECISIONS = 20


def context(tx: Tx, accesses: Sequence[Access], key: str) -> Ticket:
    key, named = _published(tx, accesses, key)
    (access,) = (each for each in accesses if each.project_id == named.project_id)
    artifact = store.get(tx, access, named.artifact_id)
    row = lookup.row_of(tx, artifact, key)
    rows = publications.at(tx, artifact, row.destination)
    item_id = named.item_id or row.item_id
    items = _items(tx, artifact, named.version)
    item = items.get(item_id)
    wording = _wording(item) if item else Wording(title=row.title, story="", criteria=[])
    newer = _newer(tx, artifact, item_id, wording) if artifact.version > named.version else None
    stories = (rows.get(x.item_id) for x in items.values() if x.epic_item_id == item_id)
    grounds = _grounds(tx, artifact, named)
    return Ticket(
        **vars(wording),
        key=row.external_id or key,
        url=row.external_url,
        project_id=access.project_id,
        artifact_id=artifact.artifact_id,
        kind=row.kind,
        epic=item.epic if item else None,
        stories=[x.external_id for x in stories if x and x.external_id and x.state != "removed"],
        in_jira=row.remote,
        removed=row.state == "removed",
        follows=row.ticket.follows.key if row.ticket.follows else None,
        followed_by=next(
            (x.external_id for x in rows.values() if follow_ups.followed(x, rows) == row), None
        ),
        decisions=grounds[:MOST_DECISIONS],
        more_decisions=[each.ref for each in grounds[MOST_DECISIONS:]],
        changed_since=any(each.change != "none" for each in grounds),
        newer=newer,
    )


def _items(tx: Tx, artifact: ArtifactRow, number: int) -> dict[str, Item]:
    version = versions.get(tx, artifact, number)
    kind, stored = (artifact.artifact_type, artifact.publish_target), Outline(**version.outline)
    cited = citations.of_version(tx, artifact, number)
    items = render(*kind, version.title, version.content, stored, cited).items
    return {each.item_id: each for each in items}


def _wording(item: Item) -> Wording:
    """Read back from what Jira is sent, so that it holds nothing else of the document."""
    nodes = item.body["content"] if isinstance(item.body, dict) else []
    story = to_markdown(AdfReader().blocks(nodes))
    return Wording(title=item.title, story=story, criteria=item.criteria, points=item.points)


def _newer(tx: Tx, artifact: ArtifactRow, item_id: str, published: Wording) -> Newer | None:
    if artifact.status == "rejected":
        return None
    try:
        item = _items(tx, artifact, artifact.version).get(item_id)
    except Invalid:  # The PM has yet to make its stories unambiguous.
        return None
    if item is None or (wording := _wording(item)) == published:
        return None
    return Newer(**vars(wording), version=artifact.version, status=artifact.status)


def _published(tx: Tx, accesses: Sequence[Access], key: str) -> tuple[str, Titled]:
    keys = [each for each in subjects.external_ids(key) if not each.isdigit()]
    if not keys:
        raise Invalid("key: give a Jira key such as SHOP-12.")
    found = lookup.by_external_ids(tx, accesses, keys[-1:])
    if not found:
        raise NotFound(f"No project of yours has published or adopted {keys[-1]}. Try `why`.")
    if len(projects := {str(each.project_id) for each in found}) > 1:
        raise Conflict(f"Several projects have it; name one: {', '.join(sorted(projects))}.")
    return keys[-1], found[0]


def _grounds(tx: Tx, artifact: ArtifactRow, named: Titled) -> list[Ground]:
    """Those that have changed come first."""
    behind = subjects.behind(tx, artifact.access, named)
    ties = basis.of_version(tx, artifact, named.version)
    states = {each.decision_id: each for each in basis.states(tx, artifact.access, behind)}
    found = []
    for each in decisions.by_ids(tx, artifact.access, behind):
        key, tie = each.decision_id, ties[each.decision_id]
        if each.status == "active":
            earlier = basis.wording_of(tx, artifact.access, key, tie.decision_version)[0]
            instead, change = None, "none" if earlier == each.summary else "reworded"
        else:
            earlier, instead = None, decisions.successor(tx, artifact.access, key)
            change = "replaced" if instead else "withdrawn"
        found.append(
            Ground.of(
                each,
                certain=behind[key] == "sure",
                change=change,
                as_written=earlier if change == "reworded" else None,
                in_its_place=instead and Decision.of(instead),
                still_holds=change != "none" and not tie.is_stale(states[key]),
            )
        )
    return sorted(found, key=lambda each: each.change == "none")

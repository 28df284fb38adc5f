"""A published ticket, the decisions behind it, and what has become of them since."""

from collections.abc import Sequence
from uuid import UUID

from whyledger.answers.why import subjects
from whyledger.artifacts import basis, citations, store, versions
from whyledger.artifacts.basis import Tie
from whyledger.artifacts.store import ArtifactRow
from whyledger.artifacts.titles import Titled
from whyledger.db.database import Tx
from whyledger.errors import Conflict, Invalid, NotFound
from whyledger.ledger import decisions
from whyledger.mcp.results import Decision, Ground, Ticket
from whyledger.projects.access import Access
from whyledger.publishing import lookup, publications

MOST_DECISIONS = 20


def context(tx: Tx, accesses: Sequence[Access], key: str) -> Ticket:
    from whyledger.documents.outline import Outline, outline
    from whyledger.documents.private_parts import without_private
    from whyledger.publishing.items import render

    key, named = _published(tx, accesses, key)
    (access,) = (each for each in accesses if each.project_id == named.project_id)
    artifact = store.get(tx, access, named.artifact_id)
    row = next(each for each in publications.live(tx, [artifact]) if each.external_id == key)
    live = versions.get(tx, artifact, named.version)
    kind, stored = (artifact.artifact_type, artifact.publish_target), Outline(**live.outline)
    cited = citations.of_version(tx, artifact, live.version)
    items = render(*kind, live.title, live.content, stored, cited).items
    places = outline(*kind, live.title, without_private(live.content), stored, revised=True).places
    item_id = named.item_id or row.item_id
    item = next((each for each in items if each.item_id == item_id), None)
    grounds = _grounds(tx, artifact, named)
    return Ticket(
        key=key,
        url=row.external_url,
        project_id=access.project_id,
        artifact_id=artifact.artifact_id,
        kind=row.kind,
        title=item.title if item else row.title,
        epic=item and item.epic,
        points=item and item.points,
        in_jira=row.remote,
        story="\n".join(each.markdown for each in places if each.item_id == item_id),
        criteria=item.criteria if item else [],
        decisions=grounds[:MOST_DECISIONS],
        more_decisions=[each.ref for each in grounds[MOST_DECISIONS:]],
        changed_since=any(each.change != "none" for each in grounds),
        has_newer_version=artifact.version > live.version and artifact.status != "rejected",
    )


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
            earlier, instead = _earlier_summary(tx, artifact.access, key, tie), None
            change = "none" if earlier in (None, each.summary) else "reworded"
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


def _earlier_summary(tx: Tx, access: Access, decision_id: UUID, tie: Tie) -> str:
    return basis.wording_of(tx, access, decision_id, tie.decision_version)[0]

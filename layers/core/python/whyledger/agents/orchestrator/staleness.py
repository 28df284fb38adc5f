"""Say which documents, pages and issues rest on a decision, and offer to refresh them."""

from uuid import UUID

from whyledger.actions import artifacts
from whyledger.agents.orchestrator.options import Refresh
from whyledger.agents.orchestrator.replies import Reply, escaped, joined, offering, quoting
from whyledger.agents.orchestrator.syntax import shortened
from whyledger.agents.orchestrator.turn import Turn
from whyledger.answers import artifact_views
from whyledger.answers.artifact_views import Impact
from whyledger.artifacts import basis, store
from whyledger.artifacts.store import ArtifactFacts
from whyledger.delegation.briefs import ArtifactType
from whyledger.ledger import decisions
from whyledger.ledger.decisions import Decision
from whyledger.ledger.queue import Offer
from whyledger.publishing.publications import Publication

# A PRD and its stories often share a title.
_KINDS: dict[ArtifactType, str] = {
    "prd": "PRD",
    "technical_spec": "spec",
    "user_stories": "stories",
    "research_summary": "research",
    "epic": "epic",
    "general": "document",
}
_STATUSES = {
    "review": "in review",
    "revision_requested": "revising",
    "publish_failed": "publish failed",
}


def caused_by(turn: Turn, decision_id: UUID) -> Reply:
    """What has gone stale now that this decision has left force."""
    resting = artifact_views.impact(turn.tx, turn.user_id, decision_id)
    stale = [each for each in resting if each.stale]
    if not stale:
        return Reply()
    ref = decisions.get(turn.tx, turn.user_id, decision_id).ref
    return Reply(f"Now stale, because {ref} has changed:") + _listed(stale)


def resting_on(turn: Turn, decision: Decision) -> Reply:
    resting = artifact_views.impact(turn.tx, turn.user_id, decision.decision_id)
    if not resting:
        return Reply(f"No document, page or issue rests on {decision.ref}.")
    heading = quoting("Resting on **{}** ({}):", decision.ref, shortened(decision.summary, 120))
    return heading + _listed(resting)


def in_project(turn: Turn) -> Reply:
    """Every artifact that is behind the decisions."""
    ids = store.ids_in(turn.tx, turn.project_id)
    stale, newer = basis.stale(turn.tx, ids), basis.newer(turn.tx, ids)
    lines = []
    for artifact_id in ids:
        behind = [f"{each.ref} has changed" for each in stale[artifact_id]]
        behind += [f"{each.ref} is newer" for each in newer[artifact_id]]
        if behind:
            row = store.get(turn.tx, turn.user_id, artifact_id)
            line = quoting(
                "- “{}” ({}): {}", row.title, _KINDS[row.artifact_type], ", ".join(behind)
            )
            lines.append(line + _offers(row))
    if not lines:
        return Reply("Every document is up to date with the decisions.")
    return Reply("Behind the decisions:") + joined(lines, "\n")


def refresh(turn: Turn, action: Refresh) -> Reply:
    row = artifacts.refresh(
        turn.tx, turn.user_id, action.artifact_id, action.action, action.version
    )
    if action.action == "keep":
        return quoting("Noted that “{}” still holds.", row.title)
    return quoting(
        "Revising “{}”. Nothing is published until you approve the new version.", row.title
    )


def _listed(resting: list[Impact]) -> Reply:
    lines = []
    for each in resting:
        kind, status = _KINDS[each.artifact_type], _STATUSES.get(each.status, each.status)
        lines.append(quoting("- “{}” ({}, {}, version {})", each.title, kind, status, each.version))
        if each.sections:
            lines.append(quoting("  - Sections: {}", "; ".join(each.sections)))
        lines += [_published(item) for item in each.publications if item.external_id]
    return joined(lines, "\n") + joined(_offers(each) for each in resting if each.stale)


def _published(item: Publication) -> Reply:
    name = "Confluence page" if item.kind == "page" else f"Jira {item.kind} {item.external_id}"
    if not item.external_url:
        return quoting("  - {}: {}", name, item.title)
    line = Reply(f"  - {name}: {item.title} <{item.external_url}>")
    return line.shown_as(f"  - [{name}](<{item.external_url}>): {escaped(item.title)}")


def _offers(artifact: Impact | ArtifactFacts) -> Reply:
    name = f"“{shortened(artifact.title, 60)}” ({_KINDS[artifact.artifact_type]})"
    revise = Refresh(artifact_id=artifact.artifact_id, version=artifact.version, action="revise")
    keep = revise.model_copy(update={"action": "keep"})
    return offering([Offer(f"Refresh {name}", revise), Offer(f"{name} still holds", keep)])

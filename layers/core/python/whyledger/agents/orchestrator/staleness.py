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
from whyledger.artifacts.kinds import KINDS
from whyledger.artifacts.store import ArtifactFacts
from whyledger.ledger import decisions
from whyledger.ledger.decisions import Decision
from whyledger.ledger.queue import Offer
from whyledger.publishing.publications import Publication

_STATUSES = {
    "review": "in review",
    "revision_requested": "revising",
    "publish_failed": "publish failed",
}


def caused_by(turn: Turn, decision_id: UUID) -> Reply:
    """What has gone stale now that this decision has left force."""
    resting = artifact_views.impact(turn.tx, turn.access, decision_id)
    stale = [each for each in resting if each.stale]
    if not stale:
        return Reply()
    ref = decisions.get(turn.tx, turn.access, decision_id).ref
    return Reply(f"Now stale, because {ref} has changed:") + _listed(stale)


def resting_on(turn: Turn, decision: Decision) -> Reply:
    resting = artifact_views.impact(turn.tx, turn.access, decision.decision_id)
    if not resting:
        return Reply(f"No document, page or issue rests on {decision.ref}.")
    heading = quoting("Resting on **{}** ({}):", decision.ref, shortened(decision.summary, 120))
    return heading + _listed(resting)


def in_project(turn: Turn) -> Reply:
    """Every artifact that is behind the decisions."""
    rows = store.all_in(turn.tx, turn.access)
    stale, newer = basis.stale(turn.tx, rows), basis.newer(turn.tx, rows)
    lines = []
    for row in rows:
        behind = [f"{each.ref} has changed" for each in stale[row.artifact_id]]
        behind += [f"{each.ref} is newer" for each in newer[row.artifact_id]]
        if behind:
            line = quoting(
                "- “{}” ({}): {}", row.title, KINDS[row.artifact_type].word, ", ".join(behind)
            )
            lines.append(line + _offers(row))
    if not lines:
        return Reply("Every document is up to date with the decisions.")
    return Reply("Behind the decisions:") + joined(lines, "\n")


def refresh(turn: Turn, action: Refresh) -> Reply:
    row = artifacts.refresh(
        turn.tx, turn.actor(), action.artifact_id, action.action, action.version
    )
    if action.action == "keep":
        return quoting("Noted that “{}” still holds.", row.title)
    return quoting(
        "Revising “{}”. Nothing is published until you approve the new version.", row.title
    )


def _listed(resting: list[Impact]) -> Reply:
    lines = []
    for each in resting:
        kind, status = KINDS[each.artifact_type].word, _STATUSES.get(each.status, each.status)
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
    name = f"“{shortened(artifact.title, 60)}” ({KINDS[artifact.artifact_type].word})"
    revise = Refresh(artifact_id=artifact.artifact_id, version=artifact.version, action="revise")
    keep = revise.model_copy(update={"action": "keep"})
    return offering([Offer(f"Refresh {name}", revise), Offer(f"{name} still holds", keep)])

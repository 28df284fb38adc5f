"""All that is on record about a decision that was found."""

from whyledger.answers import artifact_views
from whyledger.answers.why.answer import Explained, Match, StillHolds
from whyledger.db.database import Tx
from whyledger.ledger import decision_log, decisions
from whyledger.ledger.decisions import Decision
from whyledger.projects.access import Access

_KEEPING = ("kept", "restored")


def explain(tx: Tx, access: Access, decision: Decision, match: Match = "sure") -> Explained:
    own, found = decision.decision_id, outline(tx, access, decision, match)
    if any(step.action in _KEEPING for step in decision_log.steps(tx, access, own)):
        steps = decision_log.log(tx, access, own)
        found.still_holds = [StillHolds(**vars(x)) for x in steps if x.action in _KEEPING]
    found.resting = artifact_views.impact(tx, access, own)
    return found


def outline(tx: Tx, access: Access, decision: Decision, match: Match) -> Explained:
    """Without its log, and without what rests on it."""
    family = decisions.history(tx, access, decision.decision_id)
    return Explained(
        **vars(decision),
        match=match,
        project=access.project,
        earlier=_replaced_by(decision, family),
        in_its_place=next((x for x in family if x.status == "active" and x != decision), None),
        still_holds=[],
        resting=[],
    )


def _replaced_by(decision: Decision, family: list[Decision]) -> list[Decision]:
    """At any remove, and through erased ones."""
    reached = [decision]
    for later in reached:
        reached += [
            each
            for each in reversed(family)
            if each.superseded_by == later.decision_id and each not in reached
        ]
    return [each for each in reached[1:] if each.status == "superseded"]

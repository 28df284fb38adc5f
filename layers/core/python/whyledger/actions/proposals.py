"""Confirming and dismissing proposed decisions."""

from uuid import UUID

from pydantic import Field

from whyledger.actions import decisions
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Invalid
from whyledger.ledger import sessions
from whyledger.ledger.decisions import Decision, Kind
from whyledger.ledger.project_ledger import Actor
from whyledger.limits import Summary, Text, Title
from whyledger.memory import proposals
from whyledger.memory.proposals import Proposal


class Confirmation(DeferredModel):
    """What is left out is taken as it was proposed."""

    session_id: UUID | None = Field(None, description="By default, it is in no session.")
    summary: Summary | None = None
    kind: Kind | None = None
    reasoning: Text | None = None
    scope: Title | None = None
    supersedes: UUID | None = None


def confirm(tx: Tx, user_id: str, proposal_id: UUID, edits: Confirmation) -> Decision:
    access = proposals.access_to(tx, user_id, proposal_id)
    proposal = proposals.lock_open(tx, access, proposal_id)
    if edits.session_id:
        session = sessions.lock(tx, user_id, edits.session_id)
        if session.project_id != proposal.project_id:
            raise Invalid(f"That session is not in the project {proposal.project}.")
        session.require_active()
    actor = Actor(access, edits.session_id)
    new = decisions.NewDecision.model_validate(
        proposal.model_dump(include={"summary", "kind", "reasoning"})
        | edits.model_dump(exclude={"session_id"}, exclude_none=True)
    )
    decision = decisions.record(tx, actor, new)
    proposals.settle(tx, proposal, decision.decision_id)
    return decision


def dismiss(tx: Tx, user_id: str, proposal_id: UUID) -> Proposal:
    access = proposals.access_to(tx, user_id, proposal_id)
    return proposals.settle(tx, proposals.lock_open(tx, access, proposal_id), None)
